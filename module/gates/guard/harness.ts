// Keeps an agent from loosening its own gates through the shell.

import { basename } from "../../core/paths.ts";
import { excerpt } from "../../core/text.ts";
import { writtenPaths } from "../../shell/effects.ts";
import { targetOf } from "../../shell/target.ts";
import type { Word } from "../../shell/types.ts";
import { HARNESS_RULES } from "./command_rules.ts";
import { protectionOf } from "./edit.ts";
import { reach } from "./filesystem/target.ts";
import { judgeByTable } from "./table.ts";
import type { Call, Finding } from "./types.ts";

/** The arguments that Harness would get from a call of deno, if it is Harness that runs. */
async function throughDeno({ args, cwd, context }: Call): Promise<readonly Word[] | undefined> {
  const { facts, pluginRoot } = context;
  const script = args.findIndex(({ text }) => /(?:^|\/)module\/cli\/main\.ts$/.test(text));
  const task = args[0]?.text === "task" ? args.findIndex(({ text }) => text === "setup") : -1;
  const hook = args.find(({ text }) => pluginRoot !== undefined && text.startsWith(`${pluginRoot}/hooks/`));
  if (hook && args[0].text === "run") return [{ text: "hook", known: true }];
  if (script < 0 && task < 0) return undefined;
  // Many projects have a task named setup, so the folder must be a copy of Harness.
  const option = args.findIndex(({ text }) => /^(?:--cwd|--config|-c)$/.test(text));
  const named = script >= 0 ? args[script] : option >= 0 ? args[option + 1] : undefined;
  const root = (named ? targetOf(named, cwd)?.base : cwd)?.replace(/\/(?:module\/cli\/main\.ts|deno\.jsonc?)$/, "");
  const isHarness = root === undefined || root === pluginRoot || /harness/i.test(basename(root)) ||
    await facts.kind(`${root}/bin/harness`) === "file";
  if (!isHarness || /^(?:check|lint|fmt|doc|info|cache|test)$/.test(args[0].text)) return undefined;
  return script >= 0 ? args.slice(script + 1) : args.slice(task);
}

/** The protected files that a folder may hold, or a glob may match. */
const INSIDE = ["settings.json", "settings.local.json", "hooks.json", "config.toml"];

async function judgeWrite(word: Word, call: Call): Promise<Finding[]> {
  const { context, program } = call;
  const target = targetOf(word, call.cwd);
  if (!target) return [];
  const paths = [[target.base, ...target.glob].join("/")];
  const takesFolder = /^(?:rm|rimraf|trash)$/.test(program) || program === "mv" && word !== call.args.at(-1);
  if (takesFolder || target.glob.length > 0) {
    paths.push(...INSIDE.map((name) => `${target.base}/${name}`).filter((path) => reach(target, path)));
  }
  const policy = `${context.project}/harness.yaml`;
  if (word.glob && reach(target, policy) === "itself" && await context.facts.kind(policy) === "file") {
    paths.push(policy);
  }
  return paths.flatMap((path) => {
    const rule = protectionOf(path, context);
    return rule ? { rule, effect: `${rule.summary}, ${excerpt(path, 200)}` } : [];
  });
}

const USER_ONLY = HARNESS_RULES[0];
/** A prompt that consists of such a command is the user's yes. */
const APPROVAL =
  /^(?:--?[\w-]+=)?[\s`!$/]*harness[ :]+(?:-C .+ )?(?:override|trust|undo|review +dismiss|gate +(?:reset|approve)|flow +done)\b/;

/** Whether the call starts an agent's session with a prompt that only the user may type. */
function promptsAsUser({ program, args, stdin }: Call): boolean {
  return /^(?:claude(?:-code)?|codex|copilot|gemini(?:-cli)?)$/.test(program) &&
    [...args, ...stdin ? [stdin] : []].some(({ text }) => APPROVAL.test(text.slice(0, 5000)));
}

export async function judge(call: Call): Promise<Finding[]> {
  if (call.remote) return [];
  const args = call.program === "deno" ? await throughDeno(call) : undefined;
  const called = args ? { program: "harness", args } : call;
  const needsTerminal = called.args.some(({ text }) => /^(?:init|setup|hook|git-hook)$/.test(text));
  const findings = judgeByTable(called, HARNESS_RULES).map((finding) =>
    needsTerminal && finding.rule === USER_ONLY
      ? { ...finding, next: "Ask the user to run it in their own terminal." }
      : finding
  );
  if (promptsAsUser(call)) {
    findings.push({ rule: USER_ONLY, effect: "give another session a prompt that counts as the user's yes" });
  }
  for (const word of writtenPaths(call)) findings.push(...await judgeWrite(word, call));
  return findings;
}
