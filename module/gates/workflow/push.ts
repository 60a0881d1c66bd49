// Refuses a push while gates are open, or when it holds other content than they passed.
import { type Decision, NONE } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { Outgoing, PlannedCommit } from "../../git/outgoing.ts";
import { type FileChange, fileChanges, mergeChanges } from "../../git/changes.ts";
import { listSome, shellQuote } from "../../core/text.ts";
import { cause, damaged, refusal } from "./messages.ts";
import { record, refreshRun } from "./progress.ts";
import { expectPush } from "./pushed.ts";
import { demandAtEdit, demandAtPush, hasBegun, isDue, type Position } from "./position.ts";
import { runDueGates } from "./run_gates.ts";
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
  const beside = await runsBeside(context);
  const sent = position.run.changes.length > 0 || position.run.committed || position.run.earlier || beside.length > 0
    ? (await Promise.all(updates.map(({ base, tip }) => fileChanges(root, base, tip)))).flat()
    : [];
  position = adoptEarlierCommits(position, sent, context);
  position = await adoptOthersWork(
    position,
    pushes.every((push) => push.updates) && pushes.length > 0 ? sent : undefined,
    { beside, context },
  );
  const ran = await runDueGates(position, demandAtPush, context);
  position = ran.position;
  const demand = demandAtPush(position);
  if (demand) return await refusal(position, demand, { context: ran.context, rule: RULE, what: HELD });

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
  if (context.call && (hasBegun(position.run) || position.run.earlier)) expectPush(position.run, leaving, context);
  return NONE;
}

/** Branches are the whole clone's, so a push from here may carry work whose gates are open in another work tree. */
async function heldElsewhere(leaving: readonly Outgoing[], context: RepositoryContext): Promise<Decision | undefined> {
  const held = otherRuns(context).filter((position) =>
    position.run.root !== context.repository.root && position.run.changes.length > 0 && demandAtPush(position)
  );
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

/** The runs of the other sessions in this work tree that still owe a gate, brought up to date. */
async function runsBeside(context: RepositoryContext): Promise<Position[]> {
  const open: Position[] = [];
  for (const { run } of otherRuns(context)) {
    const session = run.side ?? run.sessions?.at(-1);
    if (run.root !== context.repository.root || session === undefined) continue;
    const current = await refreshRun({ ...context, session }, { byAgent: false });
    if (current.kind === "running" && current.run.changes.length > 0 && demandAtPush(current)) open.push(current);
  }
  return open;
}

/** Whoever pushes another session's unfinished work answers for it. Without `sent`, the push may hold all of it. */
async function adoptOthersWork(
  position: Position,
  sent: readonly FileChange[] | undefined,
  { beside, context }: { readonly beside: readonly Position[]; readonly context: RepositoryContext },
): Promise<Position> {
  const known = new Map(position.run.changes.map((change) => [change.path, change]));
  const taken = beside.flatMap(({ run }) => run.changes).filter(({ path, before }) =>
    known.get(path)?.before !== before && (sent?.some((each) => each.path === path) ?? true)
  );
  if (taken.length === 0) return position;
  const adopted = updateRun(
    context,
    position,
    ({ run }) => ({ ...run, finished: undefined, changes: mergeChanges(taken, run.changes) }),
  );
  const current = await refreshRun(context, { byAgent: true });
  return current.kind === "running" ? current : adopted;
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
  const { changes, earlier = [], committed, seen } = position.run;
  const parked = new Set(committed).difference(new Set([...earlier, ...changes].map(({ path }) => path)));
  const own = sent.filter(({ path }) => parked.has(path));
  return own.length > 0 ? record(context, position, { kind: "observed", seen, own, others: [] }) : position;
}

/** The files that the push sends in another version than the gates passed, as when a fix is not committed. */
function unseenPaths(position: Position, sent: readonly FileChange[]): string[] {
  const { earlier = [] } = position.run;
  const whole = { ...position, run: { ...position.run, changes: mergeChanges(earlier, position.run.changes) } };
  const gates = position.workflow.gates.filter((gate) => !gate.entry && !gate.optional && isDue(whole, gate));
  const changes = new Map(whole.run.changes.map((change) => [change.path, change]));
  const unseen = sent.filter(({ path, after }) => {
    const change = changes.get(path);
    const passed = [change?.before, change?.after, earlier.find((each) => each.path === path)?.after];
    return change && !passed.includes(after) && gates.some((gate) => gate.concerns(path));
  });
  return [...new Set(unseen.map(({ path }) => path))];
}
