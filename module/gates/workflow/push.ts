// Refuses a push while gates are open, or when it holds other content than they passed.
import { type Decision, NONE } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { Outgoing, PlannedCommit } from "../../git/outgoing.ts";
import { type FileChange, fileChanges } from "../../git/changes.ts";
import { listSome, shellQuote } from "../../core/text.ts";
import { cause, damaged, refusal } from "./messages.ts";
import { record, refreshRun } from "./progress.ts";
import { expectPush } from "./pushed.ts";
import { demandAtEdit, demandAtPush, hasBegun, isDue, type Position } from "./position.ts";
import { otherRuns, updateRun } from "./state.ts";

const RULE = "workflow.push";
const HELD = "the push is held";

export async function checkPushHeld(outgoing: readonly Outgoing[], context: RepositoryContext): Promise<Decision> {
  if (context.host === "git" && context.session === "") return NONE;
  const leaving = outgoing.filter(leaves);
  const commits = outgoing.filter((each) => each.kind === "commit");
  const current = await refreshRun(context, { byAgent: context.session !== "", check: leaving.length > 0, late: true });
  const elsewhere = leaving.length > 0 ? await heldElsewhere(leaving, context) : undefined;
  if (elsewhere) return elsewhere;
  if (current.kind === "idle") return NONE;
  if (current.kind === "damaged") return leaving.length > 0 ? damaged(context) : NONE;
  let position = await noteCommits(current, commits, context);
  if (leaving.length === 0) return NONE;

  const { root } = context.repository;
  const pushes = leaving.filter((each) => each.kind === "push");
  const updates = pushes.flatMap((push) => push.updates ?? []);
  const sent = position.run.changes.length > 0 || position.run.committed
    ? (await Promise.all(updates.map(({ base, tip }) => fileChanges(root, base, tip)))).flat()
    : [];
  position = adoptEarlierCommits(position, sent, context);
  const demand = demandAtPush(position);
  if (demand) return await refusal(position, demand, { context, rule: RULE, what: HELD });

  if (commits.some(({ tree }) => !tree) && gatesLaterChanges(position)) {
    const reason = `${HELD}: an earlier command on the line may change what it holds, which the gates have not seen`;
    return { kind: "deny", rule: RULE, reason, next: "Run the push as a command of its own." };
  }
  // When only running the line would tell what leaves, it is most likely HEAD.
  const { head, tree } = position.run.seen;
  const guess = pushes.some((push) => !push.updates) && (commits.at(-1)?.tree ?? head);
  const unseen = unseenPaths(position, [...sent, ...guess ? await fileChanges(root, tree, guess) : []]);
  if (unseen.length > 0) {
    const reason = `${HELD}: it holds another version of ${listSome(unseen)} than the one that the gates passed`;
    return { kind: "deny", rule: RULE, reason, next: "Commit the files as they are now, then push." };
  }
  if (context.call && hasBegun(position.run)) expectPush(position.run, leaving, context);
  return NONE;
}

/** Branches are the whole clone's, so a push from here may carry work whose gates are open in another work tree. */
async function heldElsewhere(leaving: readonly Outgoing[], context: RepositoryContext): Promise<Decision | undefined> {
  const held = otherRuns(context).filter((position) => position.run.changes.length > 0 && demandAtPush(position));
  if (held.length === 0) return undefined;
  const updates = leaving.flatMap((each) => each.kind === "push" && each.updates || []);
  const sent = await Promise.all(updates.map(({ base, tip }) => fileChanges(context.repository.root, base, tip)));
  const versions = new Set(sent.flat().map(({ path, after }) => `${after} ${path}`));
  for (const position of held) {
    const { changes, committed, root = "" } = position.run;
    const paths = changes.filter(({ path, after }) => committed?.includes(path) && versions.has(`${after} ${path}`))
      .map(({ path }) => path);
    if (paths.length === 0) continue;
    const why = cause(position, demandAtPush(position)!);
    return {
      kind: "deny",
      rule: RULE,
      reason: `${HELD}: it holds ${listSome(paths)} from the work tree "${root}", where ${why}`,
      next: `Finish the gates there: \`harness -C ${shellQuote(root)} status\` names the next step. ` +
        "If that work tree is gone, tell the user.",
    };
  }
}

/** Whether it sends this work tree's commits to a remote. */
function leaves(outgoing: Outgoing): boolean {
  if (outgoing.kind === "pr") return outgoing.verb === "create" || outgoing.selector === undefined;
  return outgoing.kind === "push" && outgoing.updates?.length !== 0;
}

/** Whether a further change could hold the push. */
function gatesLaterChanges(position: Position): boolean {
  const { readOnly, gates } = position.workflow;
  return readOnly || demandAtEdit(position) !== undefined || gates.some(({ entry, optional }) => !entry && !optional);
}

/** Notes which of the agent's changes it commits. A commit of the user's own edits makes them no more the agent's. */
async function noteCommits(
  position: Position,
  commits: readonly PlannedCommit[],
  context: RepositoryContext,
): Promise<Position> {
  const { root } = context.repository;
  const changed = new Set(position.run.changes.map(({ path }) => path));
  const paths = commits.flatMap(({ written = [] }) => written);
  for (const { parent, likelyTree } of changed.size > 0 ? commits : []) {
    paths.push(
      ...(await fileChanges(root, parent, likelyTree)).map(({ path }) => path).filter((path) => changed.has(path)),
    );
  }
  if (paths.length === 0) return position;
  return updateRun(
    context,
    position,
    ({ run }) => ({ ...run, committed: [...new Set([...run.committed ?? [], ...paths])] }),
  );
}

/** Adds to the run the agent's commits that this push sends from a branch which is no longer checked out. */
function adoptEarlierCommits(position: Position, sent: readonly FileChange[], context: RepositoryContext): Position {
  const { changes, committed, seen } = position.run;
  const parked = new Set(committed).difference(new Set(changes.map(({ path }) => path)));
  const own = sent.filter(({ path }) => parked.has(path));
  return own.length > 0 ? record(context, position, { kind: "observed", seen, own, others: [] }) : position;
}

/** The files that the push sends in another version than the gates passed, as when a fix is not committed. */
function unseenPaths(position: Position, sent: readonly FileChange[]): string[] {
  const gates = position.workflow.gates.filter((gate) => !gate.entry && !gate.optional && isDue(position, gate));
  const changes = new Map(position.run.changes.map((change) => [change.path, change]));
  const unseen = sent.filter(({ path, after }) => {
    const change = changes.get(path);
    return change && after !== change.after && after !== change.before && gates.some((gate) => gate.concerns(path));
  });
  return [...new Set(unseen.map(({ path }) => path))];
}
