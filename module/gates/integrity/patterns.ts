// Which of a repository's files a tool's path, glob or regular expression names.
import { resolve } from "../../core/paths.ts";
import { languageOf, mayHoldTests } from "./languages.ts";
import type { Tool } from "./tools.ts";

/** The `paths` that `pattern` names, or that lie in a folder that it names. `dir` is absolute, with the root as "/". */
export function filesNamed(pattern: string, dir: string, paths: readonly string[]): string[] {
  const glob = resolve(dir, pattern.replace(/^<rootDir>\/?|^\/|::.*/g, "").replace(/(^|\/)\.\.\.$/, "$1.")).slice(1);
  const parts: Readonly<Record<string, string>> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
  const source = glob.replace(/(?:\*\*\/)+/g, "**/").replace(
    /\{([^{}]*)\}|\*\*\/?|\W/g,
    (part, choices?: string) =>
      choices === undefined ? parts[part] ?? `\\${part}` : `(?:${choices.split(",").map(RegExp.escape).join("|")})`,
  );
  const regex = new RegExp(glob === "" ? "" : `^${source}(?:/|$)`);
  return paths.filter((path) => regex.test(path));
}

/** Whether an ignore list's entry could name one of `paths`, read as a glob at any depth or as a regular expression. */
export function namesAnyFile(pattern: string, dir: string, paths: readonly string[]): boolean {
  const glob = pattern.replace(/\.\*/g, /[\\^$]/.test(pattern) ? "**" : ".*").replace(/^\(?\^|\$\)?$|\\|<rootDir>/g, "")
    .replace(/^\.?\//, "");
  return [`**/${glob}`, ...pattern.includes("\\") ? [`**/*${glob}*`] : []].some((each) =>
    filesNamed(each, dir, paths).length > 0
  );
}

/** The files that the `old` patterns name and the `next` do not, of the types that matter to the tool. */
export function filesDropped(
  old: readonly string[],
  next: readonly string[],
  { job }: Tool,
): string[] {
  const matters = job === "test" ? mayHoldTests : languageOf;
  const kept = new Set(next);
  const typeOf = (path: string): string => path.slice(path.lastIndexOf("."));
  const types = new Set(next.map(typeOf));
  return [...new Set(old)].filter((path) =>
    !kept.has(path) && matters(path) && (types.size === 0 || types.has(typeOf(path)))
  );
}
