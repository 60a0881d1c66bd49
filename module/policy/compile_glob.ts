import picomatch from "picomatch";
import type { Glob } from "./globs.ts";

/** As in .gitignore, a pattern without a slash matches at any depth, and one that names a folder matches all in it. */
export function compileGlob(pattern: string): Glob {
  const body = pattern.replace(/^!/, "").replace(/\/+$/, "");
  const anchored = body.includes("/") ? body.replace(/^\.?\//, "") : `**/${body}`;
  // Parentheses are ordinary in paths such as src/(auth)/page.ts, but a group to picomatch.
  const escaped = anchored.replace(/(?<![\\@!?*+])\(([^()|]*)\)/g, "\\($1\\)");
  const forms = escaped.endsWith("*") ? [escaped] : [escaped, `${escaped}/**`];
  const sources = forms.map((form): string => picomatch.makeRe(form, { dot: true, nonegate: true }).source);
  return { pattern, regex: sources.join("|") };
}
