import type { Project } from "../project.ts";

/** Something that the team runs, which may hold checks and formatters. */
export interface Step {
  /** Names it for the user, such as `the script "lint"`. */
  readonly label: string;
  /** Shell, in which `{files}` may stand for the changed files. */
  readonly run: string;
  readonly project: Project;
  readonly env?: Readonly<Record<string, string>>;
  /** The patterns, from the repository's root, of the files that it is for. */
  readonly files?: readonly string[];
  /** Set for a git hook's step. It is a check even if it runs no tool that `init` knows. */
  readonly hook?: "commit" | "push";
  /** Set for a step of a CI workflow. */
  readonly inCi?: boolean;
  /** Why no part of it may be adopted. */
  readonly unusable?: string;
  /** Why its tests cannot run on a developer's machine. */
  readonly needs?: string;
  /** The build that has to come before its tests. */
  readonly build?: string;
  /** Set when `run` is adopted as it is. This is then the command that it amounts to. */
  readonly standsFor?: string;
  /** Set for a language's usual command, which serves only where the team has none of its kind. */
  readonly isFallback?: boolean;
}

/** A folder's path as the start of a pattern. */
export function patternPrefix({ prefix }: Project): string {
  return prefix.replace(/[*?[\]{}!\\]/g, "\\$&");
}

/** `pattern`, which is given as in a .gitignore in `project`, from the repository's root. */
export function fromRoot(pattern: string, project: Project): string {
  const [, not, body] = /^(!?)(?:\.\/)?(.*)/s.exec(pattern)!;
  if (project.prefix === "") return not + body;
  return not + patternPrefix(project) + (body.includes("/") || body === "**" ? body.replace(/^\//, "") : `**/${body}`);
}

/** The patterns for the files of both lists. What one of them excludes, the other may include. */
export function joinPatterns(first: readonly string[], second: readonly string[]): string[] {
  const all = [...new Set([...first, ...second])];
  const kept = all.filter((each) => !(each.startsWith("!") && all.includes(each.slice(1))));
  return kept.includes("**") ? kept.filter((each) => each === "**" || each.startsWith("!")) : kept;
}
