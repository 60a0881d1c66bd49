// Handles the commands that concern review but are no commit or push: `harness review`, and merges that skip it.
import type { Decision } from "../../core/decision.ts";
import type { Context } from "../../gate.ts";
import { resolve } from "../../core/paths.ts";
import { parseOptions } from "../../shell/options.ts";
import type { Invocation, Line } from "../../shell/types.ts";
import { pullRequestIn, type Wanted } from "./settings.ts";
import { asksToSkip, SKIP_BY_AGENT } from "./skip.ts";

export function checkSkips(line: Line): Decision[] {
  return line.invocations.some((each) => !each.remote && writesSkip(each)) ? [SKIP_BY_AGENT] : [];
}

export async function serveReviews(line: Line, home: Context): Promise<Decision[]> {
  const decisions: Decision[] = [];
  for (const invocation of line.invocations.filter(({ remote }) => !remote)) {
    const asked = reviewAskedBy(invocation);
    const repository = asked && await home.findRepository(asked.dir);
    if (!asked || !repository || repository.commonDir !== home.repository?.commonDir) continue;
    decisions.push(await (await import("./run.ts")).serveReview(asked, await home.at(repository)));
  }
  return decisions;
}

/** Whether the command puts `[skip-review]` in a commit that raises no commit event. */
function writesSkip({ git, stdin }: Invocation): boolean {
  if (git?.command !== "merge" && git?.command !== "commit-tree") return false;
  return [...git.args, stdin].some((word) => word && asksToSkip(word.text));
}

/** The review that a `harness review` asks for. Undefined where it needs no reviewer: a dismissal, help or a usage error. */
function reviewAskedBy({ program, args, cwd }: Invocation): Wanted & { dir: string } | undefined {
  if (program !== "harness" || cwd === undefined || args.some(({ known }) => !known)) return undefined;
  const options = parseOptions(args, "C|directory= pr= uncommitted json", { exact: true });
  const plain = options.given.every(({ name }) => ["C", "pr", "uncommitted", "json"].includes(name));
  if (!plain || options.operands.map(({ text }) => text).join(" ") !== "review") return undefined;
  const pr = pullRequestIn(options.value("pr")?.text ?? "");
  const uncommitted = options.has("uncommitted");
  if (options.has("pr") && (!pr || uncommitted)) return undefined;
  return { dir: resolve(cwd, options.value("C")?.text ?? "."), pr, uncommitted };
}
