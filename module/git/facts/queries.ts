import type { Abandonment, Change, Facts, Place } from "./types.ts";
import { resolveSymlinks } from "../../process/alias.ts";
import { findRepository } from "../repository.ts";
import { runGit, splitNul, tryGit } from "../run.ts";

function ask(place: Place, args: readonly string[]): Promise<string | undefined> {
  return tryGit(place.dir, [
    // A repository's own config must not get a program run by a mere question.
    ...["-c", "core.fsmonitor=false"],
    ...(place.gitDir ? [`--git-dir=${place.gitDir}`] : []),
    ...(place.workTree ? [`--work-tree=${place.workTree}`] : []),
    ...args,
  ]);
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
  const flags = ["--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"];
  const [output, listing] = await Promise.all([
    ask(place, ["status", ...flags, "--", ...pathspecs]),
    ask(place, ["ls-files", "-v", "-z", "--full-name", "--", ...(pathspecs.length > 0 ? pathspecs : [":/"])]),
  ]);
  if (output === undefined) return undefined;
  // Status never looks at a file marked assume-unchanged, and people mark one in order to keep edits in it.
  const hidden = splitNul(listing ?? "").flatMap((record) => record.startsWith("h ") ? ` M ${record.slice(2)}` : []);
  return [...splitNul(output), ...hidden].map((record) => {
    const [index, tree] = record;
    return {
      path: record.slice(3).replace(/\/$/, ""),
      untracked: index === "?",
      staged: !" ?D".includes(index),
      unstaged: !" ?D".includes(tree),
      gone: tree === "D" || (index === "D" && tree === " "),
      conflicted: /U|AA|DD/.test(index + tree),
    };
  });
}

async function tracks(place: Place, pathspecs: readonly string[]): Promise<boolean> {
  return await ask(place, ["ls-files", "--error-unmatch", "--", ...pathspecs]) !== undefined;
}

async function ignores(place: Place, path: string): Promise<boolean> {
  return await ask(place, ["check-ignore", "-q", "--", path]) !== undefined;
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

async function config(place: Place): Promise<Map<string, string[]>> {
  const settings = new Map<string, string[]>();
  for (const record of splitNul(await ask(place, ["config", "--list", "-z"]) ?? "")) {
    const [key, value = "true"] = record.split("\n");
    settings.set(key, [...settings.get(key) ?? [], value]);
  }
  return settings;
}

/** Facts that ask git every time. */
export const QUERIES: Facts = {
  repository: findRepository,
  realDirectory,
  kind,
  changes,
  tracks,
  ignores,
  cleanable,
  files,
  refName,
  abandoned,
  unpushed,
  worktrees,
  submodules,
  config,
};
