/** A pattern from the policy file, compiled when the policy is, so that no hook loads a glob library. */
export interface Glob {
  readonly pattern: string;
  readonly regex: string;
}

/** Tests paths, relative to the repository's root. A path must match some pattern, and none that starts with `!`. */
export function globMatcher(globs: readonly Glob[]): (path: string) => boolean {
  const included = anyOf(globs.filter((glob) => !glob.pattern.startsWith("!")));
  const excluded = anyOf(globs.filter((glob) => glob.pattern.startsWith("!")));
  if (!included) return (path) => excluded !== undefined && !excluded.test(path);
  return (path) => included.test(path) && !excluded?.test(path);
}

function anyOf(globs: readonly Glob[]): RegExp | undefined {
  return globs.length === 0 ? undefined : new RegExp(globs.map((glob) => glob.regex).join("|"), "s");
}
