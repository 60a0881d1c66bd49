// A commit whose content only shows once the line runs is scanned when the line has ended.
import { type Decision, describe, NONE } from "../../core/decision.ts";
import type { Context } from "../../gate.ts";
import { findRepository } from "../../git/repository.ts";
import { git, runGit } from "../../git/run.ts";
import { expectAfter, noteAfter } from "../../marker/after.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { leaksInCommits } from "./changes.ts";
import { TooLarge } from "./patch.ts";
import { ADVICE, refuseLeaks, TOO_LARGE } from "./refusal.ts";

/** For each work tree, the commits that HEAD and the branches were on before the line. */
const TIPS: MarkerKind<Readonly<Record<string, readonly string[]>>> = { name: "secrets" };

/** Has `checkNewCommits` scan this work tree once the tool call has ended. */
export async function scanAfterCommand(root: string, context: Context): Promise<void> {
  const { stdout } = await runGit(root, ["rev-parse", "--revs-only", "--branches", "HEAD"]);
  const note = { ...noteAfter(context.store, context.call, TIPS), [root]: stdout.match(/\w+/g) ?? [] };
  expectAfter(context.store, context.call, TIPS, note);
}

/** Tells the agent of secrets in the commits that the tool call really made, whether or not it failed. */
export async function checkNewCommits(context: Context): Promise<Decision> {
  const texts: string[] = [];
  for (const [root, tips] of Object.entries(noteAfter(context.store, context.call, TIPS) ?? {})) {
    const repository = await findRepository(root);
    if (!repository) continue;
    const input = ["HEAD", ...tips.map((tip) => `^${tip}`), ""].join("\n");
    const made = await git(root, ["rev-list", "--ignore-missing", "--branches", "--stdin", "--not", "--remotes"], {
      input,
    });
    try {
      const leaks = await leaksInCommits(repository, made.match(/\w+/g) ?? [], context);
      if (leaks.length === 0) continue;
      const wording = {
        rule: "secrets.committed",
        lead: "that command committed",
        advice: `Do not push. ${ADVICE.history}`,
      };
      await context.log({ gate: "secrets", outcome: "refused", name: wording.rule, detail: leaks[0].kind });
      texts.push(describe(await refuseLeaks(leaks, wording, context)));
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
      texts.push(describe(TOO_LARGE));
    }
  }
  return texts.length > 0 ? { kind: "context", text: texts.join("\n\n") } : NONE;
}
