// What has changed in the work tree since the last look, and whose doing it is. All of it comes from git.
import { POLICY_FILE } from "../../policy/policy.ts";
import { git, splitNul, tryGit } from "../../git/run.ts";
import { fileChanges } from "../../git/changes.ts";
import type { Run, Seen } from "./run.ts";
import type { RunEvent } from "./sequencer.ts";

/** In the reflog. A rebase only continues after a conflict was resolved by hand. */
const WRITES_A_COMMIT = /^(?:(?:commit|cherry-pick|revert|am)\b|[^:]*\(continue\))/;

type Observation = Extract<RunEvent, { kind: "observed" }>;

/** Unless `byAgent`, every change is someone else's. */
export async function observe(
  run: Run,
  seen: Seen,
  { root, byAgent }: { readonly root: string; readonly byAgent: boolean },
): Promise<Observation> {
  const before = run.seen;
  if (seen.tree === before.tree || (!byAgent && run.changes.length === 0)) {
    return { kind: "observed", seen, own: [], others: [] };
  }

  // Git may have collected a tree that no commit holds.
  const all = await fileChanges(root, before.tree, seen.tree)
    .catch(() => fileChanges(root, before.head, seen.tree))
    .catch(() => fileChanges(root, seen.head, seen.tree));
  const changes = all.filter(({ path }) => path !== POLICY_FILE);
  const moved = changes.length > 0 && seen.head !== undefined && seen.head !== before.head;
  const [arrived, parked, rewound] = moved
    ? await Promise.all([
      arrivedPaths(root, before, seen),
      leftBranch(root, before, seen),
      wentBack(root, before, seen),
    ])
    : [new Set<string>(), false, false];
  // An agent that drops its own commits has changed what the gates saw.
  if (byAgent && rewound && !parked) { for (const { path } of run.changes) arrived.delete(path); }
  return {
    kind: "observed",
    seen,
    own: changes.filter(({ path }) => byAgent && !arrived.has(path)),
    // Work that stays behind on a branch can still be pushed, so the run goes on owing its gates.
    others: changes.filter(({ path }) => arrived.has(path) ? !parked : !byAgent),
  };
}

/** The paths that only changed because HEAD moved to commits made elsewhere or earlier: a pull, a merge, a switch. */
async function arrivedPaths(root: string, before: Seen, now: Seen): Promise<Set<string>> {
  const [moved, written, dirty] = await Promise.all([
    fileChanges(root, before.head, now.head!).catch(() => []),
    pathsCommittedSince(root, before, now.head!),
    fileChanges(root, now.head, now.tree),
  ]);
  const own = new Set([...written, ...dirty.map(({ path }) => path)]);
  return new Set(moved.map(({ path }) => path).filter((path) => !own.has(path)));
}

/** The files of the commits that were written in this clone since `before`. */
async function pathsCommittedSince(root: string, before: Seen, head: string): Promise<string[]> {
  const since = Math.floor(before.at / 1000);
  const range = ["--ignore-missing", head, "--not", ...before.head ? [before.head] : []];
  const lines = async (args: readonly string[]): Promise<string[][]> =>
    (await tryGit(root, args) ?? "").split("\n").filter(Boolean).map((line) => line.split(" "));
  const [added, unshared, reflog] = await Promise.all([
    lines(["rev-list", ...range, "--"]),
    lines([
      "rev-list",
      "--no-merges",
      "--no-commit-header",
      "--format=%H %at",
      ...range,
      "--remotes",
      "FETCH_HEAD",
      "--",
    ]),
    lines(["log", "--no-show-signature", "-g", `--since=@${since - 1}`, "--format=%H %gs", "HEAD", "--"]),
  ]);
  // A rebase keeps the author's date. The reflog adds what was amended, or has been pushed already.
  const written = new Set([
    ...unshared.filter(([, authored]) => Number(authored) >= since),
    ...reflog.filter(([, ...action]) => WRITES_A_COMMIT.test(action.join(" "))),
  ].map(([commit]) => commit));
  const input = added.flat().filter((commit) => written.has(commit)).map((commit) => `${commit}\n`).join("");
  const flags = ["--stdin", "-r", "-c", "-z", "--root", "--name-only", "--no-commit-id", "--no-renames"];
  return input ? splitNul(await git(root, ["diff-tree", ...flags], { input })) : [];
}

/** Whether the commit that was checked out lives on in a branch that HEAD does not contain. */
async function leftBranch(root: string, before: Seen, now: Seen): Promise<boolean> {
  if (before.head === undefined) return false;
  const args = ["for-each-ref", "--count=1", `--points-at=${before.head}`, `--no-merged=${now.head}`, "refs/heads"];
  return Boolean(await tryGit(root, args));
}

async function wentBack(root: string, before: Seen, now: Seen): Promise<boolean> {
  if (before.head === undefined) return false;
  return await tryGit(root, ["merge-base", "--is-ancestor", now.head!, before.head]) !== undefined;
}
