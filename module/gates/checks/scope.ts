// Which checks a change calls for, and which files each of them covers.
import { isWithin, resolve } from "../../core/paths.ts";
import { globMatcher } from "../../policy/globs.ts";
import type { Check } from "./keys.ts";
import type { PathChange } from "../../git/snapshot.ts";
import { hasPlaceholder } from "../../process/template.ts";

/** A check that has to pass. */
export interface Job {
  readonly check: Check;
  /** What `{files}` stands for, relative to the root; undefined when the command has no such placeholder. */
  readonly files?: readonly string[];
  /**
   * The commit that the check must see as HEAD, or "" for none, since it may read the diff from there. Without this it
   * sees the target's, and a pass with any HEAD will do.
   */
  readonly head?: string;
  /** The name of the check whose remaining commands this job runs, after an old failure has stopped it. */
  readonly restOf?: string;
}

/** The `activate` that runs before `check`. */
export function activateFor(check: Check, policy: { readonly activate?: string }): string | undefined {
  return check.skipsActivate ? undefined : policy.activate;
}

/** Content with the checks that it has to pass. */
export interface Target {
  readonly tree: string;
  /** The commit that holds the tree, or that it will sit on. */
  readonly head: string | undefined;
  /** The full name of the branch, for a push. Default: the current one. */
  readonly branch?: string;
  /** For a commit, the paths that it changes. */
  readonly commitPaths?: readonly string[];
  readonly jobs: readonly Job[];
}

/** Files that people read and tools do not. Plain `.txt` is left out: requirements, build files and fixtures use it. */
export const PROSE =
  /\.(?:md|markdown|rst|adoc)$|(?:^|\/)(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|NOTES|TODO)(?:\.txt)?$/i;

function matcher({ files }: Check): (path: string) => boolean {
  return files ? globMatcher(files) : () => true;
}

/** The checks that `changes` touch. One that takes `{files}` needs a file that exists: in its `files`, or else its `dir`. */
export function jobsFor(checks: readonly Check[], changes: readonly PathChange[]): Job[] {
  return checks.flatMap((check) => {
    const matches = matcher(check);
    const touched = changes.filter(({ path }) => matches(path));
    if (!hasPlaceholder(check.run, "files")) return touched.length > 0 ? [{ check }] : [];
    const files = touched.filter(({ kind }) => kind === "file").map(({ path }) => path)
      .filter((path) => check.files || isWithin(resolve("/", check.dir ?? ""), `/${path}`));
    return files.length > 0 ? [{ check, files }] : [];
  });
}

/** The paths among `differences` that `check` covers: those in its `files`, or without that key all but prose. */
export function coveredPaths(check: Check, differences: readonly PathChange[]): string[] {
  const matches = check.files ? matcher(check) : (path: string): boolean => !PROSE.test(path);
  return differences.filter(({ path, kind }) => kind === "submodule" || matches(path)).map(({ path }) => path);
}

/** Whether a pass outlives these changes. Settings and imports outside `files` can change a result; prose there cannot. */
export function survives(check: Check, changes: readonly PathChange[]): boolean {
  const matches = matcher(check);
  return changes.every(({ path }) => PROSE.test(path) && !matches(path));
}
