// What the line has done to files so far.
import { basename, dirname, isWithin } from "../../core/paths.ts";
import { writtenPaths } from "../../shell/effects.ts";
import type { Invocation } from "../../shell/types.ts";
import { pathNamed, printedText } from "./file_text.ts";

const KEEPS_CONTENT = /^(?:chmod|chown|chgrp|touch|mkdir|tar|unzip|rsync|find)$/;

export class WrittenFiles {
  /** Set once any file may have changed. */
  anywhere = false;
  /** Absolute paths that are plainly written or removed. A wildcard counts as its folder. */
  readonly paths: string[] = [];
  /** The written paths that may lose content, with their wildcards kept. */
  readonly rewritten: string[] = [];
  /** Folders that `mkdir` makes. They are kept apart from `paths`, since git ignores an empty folder. */
  readonly folders: string[] = [];
  /** Patterns that the line adds to the .gitignore of each folder. */
  readonly ignored: { readonly dir: string; readonly pattern: string }[] = [];

  /** Records the paths that a program writes. One that names none may write anywhere. */
  note(invocation: Invocation): void {
    if (writtenPaths({ ...invocation, redirects: [] }).length === 0) this.anywhere = true;
    this.notePaths(invocation);
  }

  /** Records only the paths that the invocation names. */
  notePaths(invocation: Invocation): void {
    for (const word of writtenPaths(invocation)) {
      const path = pathNamed(word, invocation.cwd);
      if (path === undefined) {
        this.anywhere = true;
        continue;
      }
      if (invocation.program === "mkdir") this.folders.push(path);
      else this.paths.push(word.glob ? fixedPart(path) : path);
      const appends = invocation.redirects.some(({ mode, target }) => mode === "append" && target === word);
      if (!appends && !KEEPS_CONTENT.test(invocation.program)) this.rewritten.push(path);
      if (basename(path) !== ".gitignore") continue;
      const patterns = printedText(invocation)?.text.match(/^[^#\s].*/gm) ?? [];
      this.ignored.push(...patterns.map((pattern) => ({ dir: dirname(path), pattern })));
    }
  }

  /** Whether anything at or below these absolute paths may have changed. */
  touches(paths: readonly string[]): boolean {
    return this.anywhere ||
      this.paths.some((written) => paths.some((path) => isWithin(path, written) || isWithin(written, path)));
  }
}

/** The folder above a path's first wildcard, or the path when it has none. */
export function fixedPart(path: string): string {
  const at = path.search(/[*?[]/);
  return at < 0 ? path : dirname(path.slice(0, at));
}
