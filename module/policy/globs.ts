/** A pattern from the policy file. It is compiled with the policy, so that no hook loads a glob library. */
export interface Glob {
  readonly pattern: string;
  readonly regex: string;
}

/**
 * Tests paths, relative to the repository's root. A path must match a pattern without `!`, and none with it. So a list
 * of only negations matches nothing.
 */
export function globMatcher(globs: readonly Glob[]): (path: string) => boolean {
  return matcher(globs, "s");
}

export function anyCaseMatcher(globs: readonly Glob[]): (path: string) => boolean {
  return matcher(globs, "si");
}

function matcher(globs: readonly Glob[], flags: string): (path: string) => boolean {
  const included = anyOf(globs.filter((glob) => !isNegation(glob.pattern)), flags);
  const excluded = anyOf(globs.filter((glob) => isNegation(glob.pattern)), flags);
  return (path) => included !== undefined && included.test(path) && !excluded?.test(path);
}

export function isNegation(pattern: string): boolean {
  return pattern.startsWith("!");
}

export function hasOnlyNegations(globs: readonly Glob[]): boolean {
  return globs.length > 0 && globs.every(({ pattern }) => isNegation(pattern));
}

/** Matches what either list does. The negations of one leave out nothing that the other matches. */
export function eitherOf(...lists: readonly (readonly Glob[])[]): Glob[] {
  return lists.flatMap((globs) => {
    const excluded = anyOf(globs.filter((glob) => isNegation(glob.pattern)))?.source;
    return globs.filter((glob) => !isNegation(glob.pattern))
      .map((glob) => excluded ? { ...glob, regex: `^(?!${excluded})(?:${glob.regex})` } : glob);
  });
}

function anyOf(globs: readonly Glob[], flags?: string): RegExp | undefined {
  return globs.length === 0 ? undefined : new RegExp(globs.map((glob) => glob.regex).join("|"), flags);
}

/** A compiled value as the file would give it, with each glob turned back into its pattern. */
export function withPatterns(value: unknown): unknown {
  const revive = (_key: string, each: Partial<Glob> | null): unknown =>
    typeof each?.regex === "string" ? each.pattern : each;
  return value === undefined ? undefined : JSON.parse(JSON.stringify(value), revive);
}
