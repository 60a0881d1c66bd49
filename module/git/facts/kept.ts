// Tells whether the changes of a branch or a stash live on elsewhere, under other commits or in the work tree.

import type { Abandonment } from "./types.ts";

/** Runs git in one repository, and gives its output, or undefined when it fails. */
export type Ask = (args: readonly string[], input?: string) => Promise<string | undefined>;

/** How many commits of a branch are compared, and with how many of the latest that touch the same files. */
const MOST_COMMITS = 300;
const MOST_FILES = 1000;
const DIFF = ["diff-tree", "-r", "-p", "--full-index", "--no-renames", "--ignore-submodules=none"];

/**
 * Two marks for each file in a diff: its new content, and its changed lines. Another diff that shares either has the
 * same change, whether or not others have changed the file meanwhile.
 */
function marksOf(diff: string): string[][] {
  return diff.split(/^diff --git /m).slice(1).map((file) => {
    const name = file.slice(0, file.indexOf("\n"));
    const content = /^index \w+\.\.(\w+)/m.exec(file)?.[1] ?? file.match(/^new mode .*/m);
    const hunks = file.indexOf("\n@@");
    const lines = hunks < 0 ? content : file.slice(hunks).match(/^[-+].*/gm)?.join("\n");
    return [`${name}\n${content}`, `${name}\n${lines}`];
  });
}

async function diffsOf(ask: Ask, commits: string, paths: readonly string[] = []): Promise<string | undefined> {
  return await ask(
    ["--literal-pathspecs", ...DIFF, "-U0", "--stdin", "--no-commit-id", "--", ...paths],
    `${commits}\n`,
  );
}

/** Whether the commits since `base` that `others` lead to make every change of one of the `diffs`. */
async function isInHistory(ask: Ask, diffs: readonly string[], base: string, others: string[]): Promise<boolean> {
  const paths = [...new Set([...diffs.join("\n").matchAll(/^diff --git a\/(.+) b\/\1$/gm)].map(([, path]) => path))];
  if (paths.length === 0 || paths.length > MOST_FILES) return false;
  const listing = ["rev-list", `-${MOST_COMMITS}`, "--no-merges", "--full-history", ...others, `^${base}`];
  const commits = await ask(["--literal-pathspecs", ...listing, "--", ...paths]);
  const kept = new Set(marksOf(commits && await diffsOf(ask, commits, paths) || "").flat());
  return diffs.map(marksOf).some((files) =>
    files.length > 0 && files.every((marks) => marks.some((mark) => kept.has(mark)))
  );
}

export async function isMerged(ask: Ask, { tips: [tip], refs }: Abandonment): Promise<boolean> {
  const others = [...[...refs, "refs/stash", "refs/remotes/*/HEAD"].map((ref) => `--exclude=${ref}`), "--glob=refs/*"];
  const listed = await ask(["rev-list", "--boundary", "--parents", tip, "--not", ...others, "--"]);
  if (!listed) return listed === "";
  const rows = listed.split("\n").map((row) => row.split(" "));
  const own = rows.filter(([id]) => !id.startsWith("-"));
  const boundary = rows.flatMap(([id]) => id.startsWith("-") ? id.slice(1) : []);
  const base = own.length <= MOST_COMMITS && await ask(["merge-base", tip, ...boundary]);
  if (!base) return false;
  // A squash keeps the branch's changes as a whole, and a rebase keeps them commit by commit.
  const isLinear = own.every((ids) => ids.length === 2);
  const diffs = await Promise.all([
    ask([...DIFF, "-U0", base, tip, "--"]),
    isLinear ? diffsOf(ask, own.map(([id]) => id).join("\n")) : undefined,
  ]);
  return await isInHistory(ask, diffs.map((diff) => diff ?? ""), base, others);
}

/** Whether the work tree, or a commit on the current branch, has the changes from `from` to `to`. */
async function isPresent(ask: Ask, from: readonly string[], to: string, base: string): Promise<boolean> {
  const diff = await ask([...DIFF, "--binary", "-U1", "--root", "--no-commit-id", ...from, to, "--"]);
  if (!diff) return diff === "";
  // Without `--unidiff-zero`, a change at the end of a file would have to be at its end still.
  const undone = await ask(["apply", "--reverse", "--check", "--unidiff-zero", "--whitespace=nowarn"], `${diff}\n`);
  return undone !== undefined || await isInHistory(ask, [diff], base, ["HEAD"]);
}

/** `ask` must run at the top of the work tree, since `git apply` passes over files outside its directory. */
export async function isApplied(ask: Ask, stash: string): Promise<boolean> {
  const ids = await ask(["rev-list", "-1", "--parents", "--end-of-options", stash, "--"]);
  const [files, base, index, untracked] = ids?.split(" ") ?? [];
  if (!index) return false;
  const [changed, staged] = await Promise.all(
    [files, index].map(async (id) => (await ask(["diff-tree", "-r", "--name-only", base, id]))?.split("\n") ?? []),
  );
  // What was staged and then taken back in the work tree is in the stash's index alone.
  const isStagedOnly = staged.some((path) => path !== "" && !changed.includes(path));
  return !isStagedOnly && await isPresent(ask, [base], files, base) &&
    (!untracked || await isPresent(ask, [], untracked, base));
}
