// The git commands behind each fact.
import { resolveSymlinks } from "../../process/alias.ts";
import type { Config } from "../config.ts";
import { findRepository } from "../repository.ts";
import { runGit, splitNul, tryGit } from "../run.ts";
import type { Abandonment, Change, Facts, Place, StoredRef } from "./types.ts";

const MOST_TEXT_BYTES = 128 * 1024;

function optionsAt({ gitDir, workTree }: Place): string[] {
  return [
    // A repository's own config must not get a program run by a mere question.
    ...["-c", "core.fsmonitor=false"],
    ...(gitDir ? [`--git-dir=${gitDir}`] : []),
    ...(workTree ? [`--work-tree=${workTree}`] : []),
  ];
}

function ask(place: Place, args: readonly string[], input?: string): Promise<string | undefined> {
  return tryGit(place.dir, [...optionsAt(place), ...args], { input });
}

function lines(output: string | undefined): string[] {
  return output ? output.split("\n") : [];
}

async function countCommits(place: Place, revisions: readonly string[]): Promise<number | undefined> {
  const output = await ask(place, ["rev-list", "--count", ...revisions, "--"]);
  return output === undefined ? undefined : Number(output);
}

/** A revision from a command line must never reach git as an option. */
function isRevision(text: string): boolean {
  return text !== "" && !text.startsWith("-");
}

async function realDirectory(dir: string): Promise<string> {
  return (await resolveSymlinks([dir]))[0];
}

async function kind(path: string): Promise<"file" | "directory" | "missing"> {
  const { code, stderr } = await runGit(path, ["version"]);
  if (stderr.includes("No such file")) return "missing";
  return code !== 0 && stderr.includes("Not a directory") ? "file" : "directory";
}

async function changes(place: Place, pathspecs: readonly string[] = []): Promise<Change[] | undefined> {
  const { readStatus } = await import("../status.ts");
  const [entries, listing] = await Promise.all([
    readStatus(place.dir, { pathspecs, gitOptions: optionsAt(place) }).catch(() => undefined),
    ask(place, ["ls-files", "-v", "-z", "--full-name", "--", ...(pathspecs.length > 0 ? pathspecs : [":/"])]),
  ]);
  // Status never looks at a file marked assume-unchanged, and people mark one in order to keep edits in it.
  const hidden = splitNul(listing ?? "").filter((record) => record.startsWith("h "))
    .map((record) => ({ path: record.slice(2), kind: "changed", staged: ".", unstaged: "M" }));
  return entries && [...entries, ...hidden].map(({ path, kind, staged, unstaged }) => ({
    path,
    untracked: kind === "untracked",
    staged: !".D".includes(staged),
    unstaged: !".D".includes(unstaged),
    gone: unstaged === "D" || (staged === "D" && unstaged === "."),
    conflicted: kind === "conflicted",
  }));
}

async function tracks(place: Place, pathspecs: readonly string[]): Promise<boolean> {
  return await ask(place, ["ls-files", "--error-unmatch", "--", ...pathspecs]) !== undefined;
}

async function ignores(place: Place, path: string): Promise<boolean> {
  return await ask(place, ["check-ignore", "-q", "--", path]) !== undefined;
}

async function listed(place: Place, args: readonly string[]): Promise<string[] | undefined> {
  const output = await ask(place, ["--literal-pathspecs", "ls-files", "-z", ...args]);
  return output === undefined ? undefined : splitNul(output);
}

async function text(path: string): Promise<string | undefined> {
  return await (await import("../worktree.ts")).readWorkFile("/", path, MOST_TEXT_BYTES).catch(() => undefined);
}

async function cleanable(place: Place, args: readonly string[]): Promise<string[] | undefined> {
  const output = await ask(place, ["clean", "--dry-run", ...args]);
  return output === undefined
    ? undefined
    : lines(output).flatMap((line) => line.match(/^Would remove (.*)/)?.[1] ?? []);
}

async function files(place: Place, revision: string): Promise<string[] | undefined> {
  if (!isRevision(revision)) return undefined;
  const output = await ask(place, ["ls-tree", "-r", "-z", "--name-only", "--full-tree", revision]);
  return output === undefined ? undefined : splitNul(output);
}

async function refName(place: Place, revision: string): Promise<string | undefined> {
  if (!isRevision(revision)) return undefined;
  return await ask(place, ["rev-parse", "--quiet", "--verify", "--symbolic-full-name", revision]);
}

async function abandoned(place: Place, { tips, refs, kept = [] }: Abandonment): Promise<number | undefined> {
  if (![...tips, ...kept].every(isRevision)) return undefined;
  // A stash holds its base commit only until it is popped, and a remote's HEAD only points at another ref.
  const going = [...refs, "refs/stash", "refs/remotes/*/HEAD"].map((ref) => `--exclude=${ref}`);
  return await countCommits(place, [...tips, "--not", ...going, "--glob=refs/*", ...kept]);
}

async function isMerged(place: Place, question: Abandonment): Promise<boolean> {
  const kept = await import("./kept.ts");
  const dir = (await findRepository(place.dir))?.root ?? place.dir;
  return question.tips.every(isRevision) &&
    await kept.isMerged((args, input) => ask({ ...place, dir }, args, input), question);
}

async function isApplied(place: Place, stash: string): Promise<boolean> {
  const kept = await import("./kept.ts");
  const dir = place.workTree ?? (await findRepository(place.dir))?.root;
  return dir !== undefined && await kept.isApplied((args, input) => ask({ ...place, dir }, args, input), stash);
}

function unpushed(place: Place): Promise<number | undefined> {
  return countCommits(place, ["--branches", "--glob=refs/stas[h]", "--not", "--remotes", "--tags"]);
}

async function worktrees(place: Place): Promise<string[]> {
  const output = await ask(place, ["worktree", "list", "--porcelain"]);
  return lines(output).flatMap((line) => line.match(/^worktree (.*)/)?.[1] ?? []);
}

async function submodules(place: Place): Promise<string[]> {
  const output = await ask(place, ["ls-files", "--stage", "-z", "--full-name", "--", ":/"]);
  return splitNul(output ?? "").flatMap((record) => record.match(/^160000 .*?\t(.*)/s)?.[1] ?? []);
}

async function config(place: Place): Promise<Config> {
  const settings = new Map<string, string[]>();
  for (const record of splitNul(await ask(place, ["config", "--list", "-z"]) ?? "")) {
    const [key, value = "true"] = record.split(/\n(.*)/s);
    settings.set(key, [...settings.get(key) ?? [], value]);
  }
  return settings;
}

async function refs(place: Place): Promise<Map<string, StoredRef> | undefined> {
  const format = "--format=%(refname) %(objectname) %(objecttype) %(*objectname) %(*objecttype) %(symref)";
  const output = await ask(place, ["for-each-ref", format]);
  if (output === undefined) return undefined;
  const found = new Map<string, StoredRef>();
  for (const [name, id, type, tagged, taggedType, target] of lines(output).map((row) => row.split(" "))) {
    const inner = taggedType === "commit" ? tagged : taggedType === "tag" && await commit(place, id);
    if (type === "commit") found.set(name, { commit: id, ...target && { target } });
    else if (inner) found.set(name, { commit: inner, tag: id });
  }
  return found;
}

async function head(place: Place): ReturnType<Facts["head"]> {
  const [commit, name] = lines(await ask(place, ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"]));
  if (commit) return { commit, branch: name.startsWith("refs/") ? name : undefined };
  const unborn = await ask(place, ["symbolic-ref", "HEAD"]);
  return unborn === undefined ? undefined : { branch: unborn };
}

function commit(place: Place, revision: string): Promise<string | undefined> {
  return ask(place, ["rev-parse", "--quiet", "--verify", "--end-of-options", `${revision}^{commit}`]);
}

async function rebasedBranch(place: Place): Promise<string | undefined> {
  const gitDir = await ask(place, ["rev-parse", "--absolute-git-dir"]);
  const { readWorkFile } = await import("../worktree.ts");
  for (const folder of gitDir ? ["rebase-merge", "rebase-apply"] : []) {
    const name = await readWorkFile("/", `${gitDir}/${folder}/head-name`);
    if (name?.startsWith("refs/")) return name.trim();
  }
}

async function defaultBranches(place: Place): Promise<Map<string, string>> {
  const output = await ask(place, ["for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD"]) ?? "";
  return new Map([...output.matchAll(/^refs\/remotes\/([^/]+)\/(.+)/gm)].map(([, remote, name]) => [remote, name]));
}

/** Facts that ask git every time. */
export const QUERIES: Facts = {
  repository: findRepository,
  realDirectory,
  kind,
  changes,
  tracks,
  ignores,
  listed,
  text,
  cleanable,
  files,
  refName,
  abandoned,
  isMerged,
  isApplied,
  unpushed,
  worktrees,
  submodules,
  config,
  refs,
  head,
  commit,
  rebasedBranch,
  defaultBranches,
};
