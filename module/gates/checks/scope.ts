// Which checks a change calls for, and which files can sway each of them.
import { globMatcher } from "../../policy/globs.ts";
import type { Check } from "./keys.ts";
import type { PathChange } from "../../git/snapshot.ts";
import { hasPlaceholder } from "../../process/template.ts";

/** A check that has to pass. */
export interface Job {
  readonly check: Check;
  /** What `{files}` stands for; undefined when the command has no such placeholder. */
  readonly files?: readonly string[];
}

/** Content with the checks that it has to pass. */
export interface Target {
  readonly tree: string;
  /** The commit that holds the tree, or that it will sit on. */
  readonly head: string | undefined;
  readonly jobs: readonly Job[];
}

/** Plain `.txt` is left out: requirements, build files and fixtures use it. */
const PROSE =
  /\.(?:md|markdown|rst|adoc)$|(?:^|\/)(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|NOTES|TODO)(?:\.txt)?$/i;

function matcher({ files }: Check): (path: string) => boolean {
  return files ? globMatcher(files) : () => true;
}

/** The checks that `changes` touch. One that takes `{files}` needs a file that still exists. */
export function jobsFor(checks: readonly Check[], changes: readonly PathChange[]): Job[] {
  return checks.flatMap((check) => {
    const matches = matcher(check);
    const touched = changes.filter(({ path }) => matches(path));
    if (!hasPlaceholder(check.run, "files")) return touched.length > 0 ? [{ check }] : [];
    const files = touched.filter(({ kind }) => kind === "file").map(({ path }) => path);
    return files.length > 0 ? [{ check, files }] : [];
  });
}

/** The differences that keep one tree from standing in for another in a run of `check`. */
export function materialTo(check: Check, differences: readonly PathChange[]): string[] {
  const matches = check.files ? matcher(check) : (path: string): boolean => !PROSE.test(path);
  return differences.filter(({ path, kind }) => kind === "submodule" || matches(path)).map(({ path }) => path);
}

/** Whether a pass outlives these changes. Settings and imports outside `files` can sway a check; prose there cannot. */
export function survives(check: Check, changes: readonly PathChange[]): boolean {
  const matches = matcher(check);
  return changes.every(({ path }) => PROSE.test(path) && !matches(path));
}
