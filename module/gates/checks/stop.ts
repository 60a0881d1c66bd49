// The checks at the end of a turn that changed files.
import { worktreeId } from "../../policy/state.ts";
import { type Decision, NONE } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import { git, splitNul } from "../../git/run.ts";
import { changedPaths, type PathChange, pathChanges, type Snapshot, snapshotWorkTree } from "../../git/snapshot.ts";
import type { EventOf } from "../../core/event.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { digest } from "../../core/text.ts";
import type { Result } from "./execute.ts";
import { accounts, named, withVerdict } from "./report.ts";
import { runChecks } from "./run.ts";
import { jobsFor } from "./scope.ts";
import { checksOn } from "./targets.ts";

const MOST_WITHOUT_PROGRESS = 5;
/** Codex has no bound of its own, and an agent can fail in new ways for ever. */
const MOST_IN_A_TURN = 20;
/** Timings, clock times and addresses differ between two runs that fail in the same way. */
const NOISE = /\d+\.\d+|\d+ ?[mµn]?s\b|\d+:\d\d:\d\d|0x[\da-f]+/g;

interface Turn {
  readonly head?: string;
  /** The work tree as the turn found it. */
  readonly tree?: string;
  /** When it began, as from `Date.now()`. */
  readonly began: number;
  /** Set while its checks wait for a subagent, so that a new prompt does not write its changes off. */
  readonly deferred?: boolean;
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

async function noteTurnStart(event: EventOf<"prompt">, context: RepositoryContext): Promise<void> {
  if (event.agent || context.store.read(TURN, turnId(context))?.data.deferred) return;
  const { head, tree } = await snapshotWorkTree(context);
  context.store.write(TURN, turnId(context), { data: { head, tree, began: Date.now(), blocks: [] } });
}

async function checkAtStop(event: EventOf<"stop">, context: RepositoryContext): Promise<Decision> {
  const now = await snapshotWorkTree(context);
  const fresh: Turn = { head: now.head, tree: now.tree, began: Date.now(), blocks: [] };
  // Without a record of the turn's start, all that is uncommitted counts.
  const turn = context.store.read(TURN, turnId(context))?.data ?? { ...fresh, tree: now.head };
  const save = (data: Turn): unknown => context.store.write(TURN, turnId(context), { data });
  const jobs = jobsFor(checksOn("stop", context), await changesOf(turn, now, context));
  if (event.running.length > 0 || turn.deferred) {
    save({ ...turn, deferred: event.running.length > 0 && jobs.length > 0 });
  }
  if (jobs.length === 0 || event.running.length > 0) return NONE;

  const results = await runChecks({ ...now, jobs }, context, { snapshot: now });
  const [failed, stuck] = [withVerdict("rejected", results), withVerdict("could-not-run", results)];
  if (failed.length === 0) {
    if (stuck.length === 0) return NONE;
    return { kind: "none", notice: `harness: this turn's changes are unchecked.\n${accounts(stuck.map(brief))}` };
  }

  const failure = await digest(...failed.map(({ job, output }) => job.check.name + output?.replace(NOISE, "")));
  const blocks = [...turn.blocks, { tree: now.tree, failure }];
  if (blocks.length > MOST_IN_A_TURN || sinceProgress(blocks) > MOST_WITHOUT_PROGRESS) {
    save(fresh);
    const lead = `harness: the agent was sent back ${turn.blocks.length} times, and the turn ends with ${
      named(failed)
    }`;
    return { kind: "none", notice: `${lead} still failing. \`harness check\` shows why.` };
  }
  save({ ...turn, deferred: false, blocks });
  const next = `${
    accounts(failed)
  }\n\nFix the cause before you end the turn. If your changes are not the cause, say so.`;
  return { kind: "deny", rule: "check.failed", reason: `${named(failed)} failed`, next };
}

function brief(result: Result): Result {
  return { ...result, output: undefined };
}

/** The blocks from the last progress on. Progress is new content that fails in a way not seen before. */
function sinceProgress(blocks: Turn["blocks"]): number {
  const last = blocks.findLastIndex((block, at) =>
    blocks.slice(0, at).every(({ tree, failure }) => tree !== block.tree && failure !== block.failure)
  );
  return blocks.length - last;
}

/** What the turn changed, committed or not. What came with a pull or another branch is not its work. */
async function changesOf(
  turn: Turn,
  now: Snapshot,
  { repository: { root } }: RepositoryContext,
): Promise<PathChange[]> {
  const changes = await pathChanges(root, turn.tree, now.tree);
  if (turn.head === now.head || !turn.head || !now.head) return changes;
  const since = `--max-age=${Math.floor(turn.began / 1000)}`;
  const flags = ["-z", "--format=", "--name-only", "--no-renames", "--no-show-signature", "--cc", since];
  const [uncommitted, committed] = await Promise.all([
    changedPaths(root, now.head, now.tree),
    git(root, ["log", ...flags, `${turn.head}..${now.head}`, "--"]),
  ]);
  const own = new Set([...uncommitted, ...splitNul(committed)]);
  return changes.filter(({ path }) => own.has(path));
}
