// pre-commit and lefthook choose files by regular expressions, and a policy by patterns.

const MOST_ALTERNATIVES = 50;

/** The patterns that match what `regex` finds in a path. Undefined unless it is made of plain text, groups and `.*`. */
export function regexToGlobs(regex: string): string[] | undefined {
  const source = regex.trimStart().startsWith("(?x)") ? regex.replace(/\(\?x\)|\s+#.*|\s+/g, "") : regex.trim();
  const globs = alternatives(source)?.map(toGlob);
  return globs?.every((glob) => glob !== undefined) ? [...new Set(globs.flat())] : undefined;
}

/** The texts without groups, `|` or `?` that `source` stands for. */
function alternatives(source: string): string[] | undefined {
  const done = new Set<string>();
  const waiting = new Set([`(${source})`]);
  for (const text of waiting) {
    if (waiting.size > MOST_ALTERNATIVES * 10 || done.size > MOST_ALTERNATIVES) return undefined;
    const found = /(?<!\\)\((?:\?:)?(?!\?)((?:[^()\\]|\\.)*)\)(?![*+{])(\?)?/.exec(text) ??
      /(?<!\\)(\w)(\?)/.exec(text);
    if (!found) done.add(text);
    else {
      const [before, after] = [text.slice(0, found.index), text.slice(found.index + found[0].length)];
      for (const choice of [...found[1].split("|"), ...found[2] ? [""] : []]) waiting.add(before + choice + after);
    }
  }
  return [...done];
}

function toGlob(text: string): string[] | undefined {
  const [, start, body, end] = /^(\^?)(.*?)(\$?)$/s.exec(text)!;
  if (!/^(?:[\w/ @-]|\\[./-]|\.[*+]?)+$/.test(body)) return undefined;
  // A bare dot is nearly always meant as one.
  const parts = `${start ? "" : ".*"}${body}${end ? "" : ".*"}`.split(/(?:(?<!\\)\.[*+])+/)
    .map((part) => part.replaceAll("\\", ""));
  // Each `.*` stands either for a part of one name, or for any number of folders.
  let globs = [parts[0]];
  for (const [at, part] of parts.slice(1).entries()) {
    const isLast = at === parts.length - 2;
    globs = globs.flatMap((head) => {
      const inFolder = head === "" || head.endsWith("/");
      if (isLast && part === "") return inFolder ? [`${head}**`] : [`${head}*`, `${head}*/**`];
      return inFolder ? [`${head}**/*${part}`] : [`${head}*${part}`, `${head}*/**/*${part}`];
    });
  }
  return globs.map((glob) => /^\*\*\/[^/]+$/.test(glob) ? glob.slice(3) : glob.includes("/") ? glob : `/${glob}`);
}
