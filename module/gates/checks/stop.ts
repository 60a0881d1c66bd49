// Runs the `on: [stop]` checks on what the agent changed in its turn, and sends it back when one fails.
import { type Decision, NONE } from "../../core/decision.ts";
import type { EventOf } from "../../core/event.ts";
import { digest } from "../../core/text.ts";
import type { RepositoryContext } from "../../gate.ts";
import { attributeChanges, type Writes } from "../../git/attribution.ts";
import { emptyTree, type FileChange, followChanges, mergeChanges } from "../../git/changes.ts";
import { sharedSnapshot, type Snapshot, toPathChange } from "../../git/snapshot.ts";
import { otherAuthors, unfinishedWrites } from "../../git/turns.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { worktreeId } from "../../policy/state.ts";
import type { Result } from "./execute.ts";
import { takePause } from "./pause.ts";
import { accounts, failedBefore, failuresIn, leaveAlone, named, withVerdict } from "./report.ts";
import { runChecks } from "./run.ts";
import { jobsFor, PROSE } from "./scope.ts";
import { holdBackStarts, noteStart } from "./start.ts";
import { checksOn } from "./targets.ts";

const MOST_WITHOUT_PROGRESS = 5;
/** Codex has no bound of its own, and an agent can fail in new ways for ever. */
const MOST_IN_A_TURN = 20;
/** Timings, clock times and addresses differ between two runs that fail in the same way. */
const NOISE = /\d+\.\d+|\d+ ?[mµn]?s\b|\d+:\d\d:\d\d|0x[\da-f]+/g;

interface Turn {
  /** As from `Date.now()`. */
  readonly began: number;
  /** The commit and the tree of the last snapshot. */
  readonly head?: string;
  readonly tree: string;
  /** What the agent had changed up to that snapshot. */
  readonly changes?: readonly FileChange[];
  /** Set while the checks wait for a subagent, whose writes go on after the stop. */
  readonly deferred?: boolean;
  /** Set while `changes` have yet to pass, after a failure or an interruption. */
  readonly owed?: boolean;
  /** Each time that the agent was sent back: the content, and a hash of how it failed. */
  readonly blocks: readonly { readonly tree: string; readonly failure: string }[];
}

const TURN: MarkerKind<Turn> = { name: "check-turn" };

function turnId({ session, repository }: RepositoryContext): string {
  return `${session}-${worktreeId(repository)}`;
}

export async function decideTurn(event: EventOf<"prompt" | "stop">, context: RepositoryContext): Promise<Decision[]> {
  if (event.kind === "stop") return [await checkAtStop(event, context)];
  await noteTurnStart(event, context);
  return [];
}

/** A turn that was cut short leaves its changes to the next one. */
async function noteTurnStart(event: EventOf<"prompt">, context: RepositoryContext): Promise<void> {
  if (event.agent) return;
  const { store, repository, session } = context;
  const now = await sharedSnapshot(context);
  const last = store.read(TURN, turnId(context))?.data;
  const writes = last?.deferred || await unfinishedWrites(store, repository, session);
  const isUnfinished = last?.owed || writes === true || writes.length > 0;
  const changes = last && isUnfinished ? await changesUpTo(now, last, writes, context) : [];
  store.write(TURN, turnId(context), { data: { ...startingAt(now), changes, owed: changes.length > 0 } });
  // The engine begins a turn in another work tree with a prompt that has no text.
  if (changes.length === 0) noteStart(now, context, event.text !== "");
  takePause(context);
}

function startingAt({ head, tree, at }: Snapshot): Turn {
  return { head, tree, began: at, blocks: [] };
}

/** All that the agent has changed in the turn, committed or not. */
async function changesUpTo(
  now: Snapshot,
  { head, tree, began, changes = [] }: Turn,
  writes: Writes,
  context: RepositoryContext,
): Promise<readonly FileChange[]> {
  const known = { seen: { head, tree, at: began }, changes };
  const { own, others, leftOnBranch } = await attributeChanges(context.repository, known, { now, writes });
  const authors = await otherAuthors(own.map(({ path }) => path), context);
  const { mine = [], theirs = [] } = Object.groupBy(own, ({ path }) => authors.has(path) ? "theirs" : "mine");
  return mergeChanges(followChanges(changes, [...others, ...leftOnBranch, ...theirs]), mine);
}

async function checkAtStop(event: EventOf<"stop">, context: RepositoryContext): Promise<Decision> {
  const now = await sharedSnapshot(context);
  const save = (data: Turn): unknown => context.store.write(TURN, turnId(context), { data });
  // Without a record of the turn's start, all that is uncommitted counts.
  const last = context.store.read(TURN, turnId(context))?.data ??
    { ...startingAt(now), tree: now.head ?? await emptyTree(context.repository.root) };
  const changes = await changesUpTo(now, last, true, context);
  const jobs = jobsFor(checksOn("stop", context), changes.map(toPathChange));
  const isWaiting = event.running.length > 0;
  const turn = {
    ...last,
    head: now.head,
    tree: now.tree,
    changes,
    owed: false,
    deferred: isWaiting && jobs.length > 0,
  };
  save(turn);
  if (jobs.length === 0 || isWaiting) {
    if (changes.some(({ path }) => !PROSE.test(path))) await holdBackStarts([], now, context);
    return NONE;
  }

  const target = { ...now, jobs };
  let results = await runChecks(target, context, { snapshot: now });
  if (withVerdict("rejected", results).length > 0) {
    results = await (await import("./blame.ts")).withBlame(results, { target, moment: "stop", snapshot: now }, context);
  }
  const [{ old, own: failed }, stuck] = [failuresIn(results), withVerdict("could-not-run", results)];
  const accepting = failed.length > 0
    ? []
    : jobs.filter(({ check }) => !stuck.some(({ job }) => (job.restOf ?? job.check.name) === check.name));
  await holdBackStarts(accepting.map(({ check }) => check), now, context);
  if (failed.length === 0) {
    const notice = [
      ...old.length > 0 ? [`harness: ${failedBefore(old)}.\n${accounts(old.map(brief))}`] : [],
      ...stuck.length > 0 ? [`harness: this turn's changes are unchecked.\n${accounts(stuck.map(brief))}`] : [],
    ].join("\n");
    return notice ? { kind: "none", notice } : NONE;
  }
  if (takePause(context)) {
    save({ ...turn, owed: true });
    return { kind: "none", notice: `harness: the agent has paused for you, with ${named(failed)} still failing.` };
  }

  const failure = await digest(...failed.map(({ job, output }) => job.check.name + output?.replace(NOISE, "")));
  const blocks = [...turn.blocks, { tree: now.tree, failure }];
  if (blocks.length > MOST_IN_A_TURN || sinceProgress(blocks) > MOST_WITHOUT_PROGRESS) {
    save(startingAt(now));
    const lead = `harness: the agent was sent back ${turn.blocks.length} times, and the turn ends with ${
      named(failed)
    }`;
    return { kind: "none", notice: `${lead} still failing.\n${accounts(failed.map(brief))}` };
  }
  save({ ...turn, owed: true, blocks });
  const next = `${accounts(failed)}\n\n${leaveAlone(old)}Fix the cause before you end the turn.`;
  return { kind: "deny", rule: "check.failed", reason: `${named(failed)} failed`, next };
}

function brief(result: Result): Result {
  return { ...result, output: undefined };
}

/** How often the agent has been sent back since it last made progress. Progress is new content that fails in a way not seen before. */
function sinceProgress(blocks: Turn["blocks"]): number {
  const last = blocks.findLastIndex((block, at) =>
    blocks.slice(0, at).every(({ tree, failure }) => tree !== block.tree && failure !== block.failure)
  );
  return blocks.length - last;
}
