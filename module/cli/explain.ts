import { guardContext } from "../gates/guard/mod.ts";
import { combine, type Decision, describe, isObjection } from "../core/decision.ts";
import { readLine } from "../engine/line.ts";
import { checkDenied } from "../gates/permissions/rules.ts";
import { guardLine, judgeLine } from "../gates/guard/guard.ts";
import { maskSecrets } from "../scan/mask.ts";
import { pushes } from "../shell/place.ts";
import type { Invocation } from "../shell/types.ts";
import { spellRedirect } from "../shell/word.ts";
import { excerpt, printable, shellQuote } from "../core/text.ts";
import { cliContext } from "./context.ts";
import { paint } from "./terminal.ts";
import { type Call, EXIT, type ExitCode, type Verb } from "../core/verb.ts";

export const verb: Verb = {
  usage: ["'COMMAND'"],
  about: "Shows what a shell command would run, and which of the guard's rules decides and why. It runs nothing.",
  examples: ["harness explain 'git reset --hard'", "harness explain 'cd /tmp && rm -rf build' --json"],
  operands: [1, 1],
  run,
};

async function run(call: Call): Promise<ExitCode> {
  const context = await cliContext(call);
  const guard = guardContext(context);
  const line = await readLine({ command: call.operands[0], cwd: call.cwd }, context);
  const judgements = await judgeLine(line, guard);
  const decision = combine([
    await guardLine(line, guard),
    await checkDenied(line, context.policy.permissions.deny, context.home),
  ]);
  const invocations = line.invocations.map((invocation) => ({
    command: maskSecrets(spell(invocation)),
    cwd: invocation.remote ? `another ${invocation.remote}` : invocation.cwd ?? "an unknown folder",
    via: invocation.via,
    rules: judgements.filter((each) => each.invocation === invocation).map(({ objection }) => objection.rule),
  }));

  const rows = invocations.map(({ command, cwd, via, rules }) => {
    const place = cwd === call.cwd ? "" : paint("dim", `  in ${printable(cwd)}`);
    const broken = rules.length > 0 ? paint("red", `  <- ${rules.join(", ")}`) : "";
    return `${"  ".repeat(via.length + 1)}${printable(excerpt(command, 160))}${place}${broken}`;
  });
  const sends = line.invocations.some((each) => each.git?.command === "commit" || pushes(each));
  const text = [
    rows.length > 0 ? `Would run:\n${rows.join("\n")}` : "Would run nothing.",
    verdictOf(decision),
    ...sends ? ["A commit or push also meets the gates on its content; `harness status` shows those."] : [],
  ];
  const objection = isObjection(decision) ? { rule: decision.rule, reason: maskSecrets(decision.reason) } : undefined;
  call.report({ verdict: objection ? decision.kind : "pass", ...objection, invocations }, text.join("\n\n"));
  return EXIT.ok;
}

function spell({ program, name, args, redirects }: Invocation): string {
  const words = args.map(({ text, known, glob }) => known && !glob ? shellQuote(text) : text);
  return [name?.text ?? program, ...words, ...redirects.map(spellRedirect)].join(" ").trim();
}

function verdictOf(decision: Decision): string {
  if (!isObjection(decision)) return `${paint("green", "pass")}: no rule objects.`;
  const verdict = decision.kind === "deny" ? paint("red", "deny") : paint("yellow", "confirm");
  return printable(maskSecrets(describe(decision))).replace("harness", verdict);
}
