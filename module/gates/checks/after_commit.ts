// In `format && git commit -a`, nobody knows the commit's content beforehand. The gate checks its best guess, and what
// was really committed is checked here once the line has run, so that the agent hears of a failure before the push.
import { worktreeId } from "../../policy/state.ts";
import { combine, type Decision, isObjection, NONE } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { Repository } from "../../git/repository.ts";
import { tryGit } from "../../git/run.ts";
import { expectAfter, noteAfter } from "../../marker/after.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { judge } from "./outgoing.ts";
import { runChecks } from "./run.ts";
import { commitTarget } from "./targets.ts";

/** For each work tree, where its HEAD was before the line; "" on an unborn branch. */
const HEADS: MarkerKind<Record<string, { readonly repository: Repository; readonly head: string }>> = { name: "check" };

export async function checkAfterCommit({ repository, store, call }: RepositoryContext): Promise<void> {
  if (call === "") return;
  const head = await tryGit(repository.root, ["rev-parse", "--verify", "HEAD"]) ?? "";
  expectAfter(store, call, HEADS, { ...noteAfter(store, call, HEADS), [worktreeId(repository)]: { repository, head } });
}

export async function checkCommitted(context: RepositoryContext): Promise<Decision> {
  const decisions = [];
  for (const { repository, head } of Object.values(noteAfter(context.store, context.call, HEADS) ?? {})) {
    decisions.push(await checkHead(head, await context.at(repository)));
  }
  return combine(decisions);
}

async function checkHead(before: string, context: RepositoryContext): Promise<Decision> {
  const { root } = context.repository;
  const [head, tree, parent] =
    (await tryGit(root, ["log", "-1", "--no-show-signature", "--format=%H %T %P"]))?.split(" ") ?? [];
  if (head === undefined || head === before) return NONE;
  // The line may have made several commits, or amended one.
  const base = await tryGit(root, ["merge-base", before, head]) ?? (before && parent || undefined);
  const target = await commitTarget({ parent: base, likelyTree: tree }, context);
  // The call has ended, so nothing here may pass for a question that the user has answered.
  const decision = await judge(await runChecks(target, context), { target, moment: "commit" }, {
    ...context,
    call: "",
  });
  if (!isObjection(decision)) return NONE;
  const lead = `harness: the commit ${head.slice(0, 8)} was made, but ${decision.reason}.`;
  const outlook = decision.kind === "deny"
    ? "It cannot be pushed until its checks pass."
    : "A push of it will ask the user.";
  return { kind: "context", text: `${lead} ${outlook}\n${decision.next}` };
}
