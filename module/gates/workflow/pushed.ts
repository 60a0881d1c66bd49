// Ends a run whose gates have all passed, once its push has reached the remote.
import { type Decision, NONE } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { Outgoing } from "../../git/outgoing.ts";
import type { Repository } from "../../git/repository.ts";
import { git, tryGit } from "../../git/run.ts";
import { expectAfter, noteAfter } from "../../marker/after.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { fileChanges } from "../../git/changes.ts";
import type { Run } from "./run.ts";
import { demandAtStop, type Position } from "./position.ts";
import { readRun } from "./state.ts";

const ASK_REMOTE_MS = 15_000;

/** A push that was let through. */
interface ExpectedPush {
  readonly run: string;
  readonly repository: Repository;
  /** These may be stand-ins for commits that the line has yet to make, so only their trees can be compared. */
  readonly tips: readonly string[];
  readonly remotes: readonly string[];
}

const EXPECTED_PUSH: MarkerKind<ExpectedPush> = { name: "workflow-push" };

export function expectPush(
  run: Run,
  leaving: readonly Outgoing[],
  { store, call, repository }: RepositoryContext,
): void {
  const tips = leaving.flatMap((each) => each.kind === "push" && each.updates?.map(({ tip }) => tip) || "HEAD");
  const remotes = leaving.flatMap((each) => each.kind === "push" ? each.remote : []);
  expectAfter(store, call, EXPECTED_PUSH, { run: run.id, repository, tips, remotes });
}

/** Ends the run if the push that `expectPush` noted has arrived. Neither host says whether a command succeeded. */
export async function afterPush(home: RepositoryContext): Promise<Decision> {
  const expected = noteAfter(home.store, home.call, EXPECTED_PUSH);
  if (!expected) return NONE;
  const context = await home.at(expected.repository);
  const current = readRun(context);
  if (current.kind !== "running" || current.run.id !== expected.run || demandAtStop(current)) return NONE;
  if (!await hasArrived(expected)) return NONE;
  await (await import("./lifecycle.ts")).endRun(context, "pushed");
  return { kind: "context", text: `harness: the push has ended this run of the workflow "${current.workflow.name}".` };
}

async function hasArrived({ repository: { root }, tips, remotes }: ExpectedPush): Promise<boolean> {
  const [trees, tracked] = await Promise.all([
    treesOf(root, tips),
    git(root, ["for-each-ref", "--format=%(tree)", "refs/remotes"]),
  ]);
  if (trees.some((tree) => tracked.includes(tree))) return true;
  // No tracking branch moves after a push to a URL, or in a clone of a single branch.
  const { runLimited } = await import("../../process/limited.ts");
  for (const remote of remotes) {
    const options = { env: { GIT_TERMINAL_PROMPT: "0" }, deadline: Date.now() + ASK_REMOTE_MS };
    const listing = await runLimited("git", ["-C", root, "ls-remote", "--heads", "--", remote], options);
    const there = typeof listing === "object" ? await treesOf(root, listing.stdout.match(/^[0-9a-f]+/gm) ?? []) : [];
    if (trees.some((tree) => there.includes(tree))) return true;
  }
  return false;
}

/** The trees of those of the commits that this clone has. */
async function treesOf(root: string, commits: readonly string[]): Promise<string[]> {
  const input = commits.map((commit) => `${commit}^{tree}\n`).join("");
  const found = await git(root, ["cat-file", "--batch-check=%(objectname)"], {
    input,
    env: { GIT_NO_LAZY_FETCH: "1" },
  });
  return found.match(/^[0-9a-f]+$/gm) ?? [];
}

/** Ends a run whose gates have all passed and whose changes a remote has, as after the user's own push. */
export async function endIfPushed(position: Position, context: RepositoryContext): Promise<void> {
  const { root } = context.repository;
  const { seen, changes } = position.run;
  if (!seen.head || demandAtStop(position)) return;
  if (await tryGit(root, ["rev-list", "-1", seen.head, "--not", "--remotes", "--"]) !== "") return;
  const uncommitted = new Set((await fileChanges(root, seen.head, seen.tree)).map(({ path }) => path));
  if (changes.some(({ path }) => uncommitted.has(path))) return;
  await (await import("./lifecycle.ts")).endRun(context, "pushed");
}
