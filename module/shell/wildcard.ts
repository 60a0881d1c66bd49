// Wildcards as the shell and `find` read them. A regular expression could backtrack for minutes on `*a*a*a*…`.

function matchesSet(set: string, character: string): boolean {
  if (set.includes("[:")) return true;
  const negated = /^[!^]/.test(set);
  const ranges = [...set.slice(negated ? 1 : 0).matchAll(/(.)(?:-(.))?/gs)];
  return ranges.some(([, from, to = from]) => from <= character && character <= to) !== negated;
}

/** Whether all of `text` matches. `*` and `?` match any character, slashes too. */
export function matchesWildcard(pattern: string, text: string): boolean {
  if (!/[*?[]/.test(pattern)) return pattern === text;
  const tokens = pattern.match(/\[[!^]?(?:\[:\w+:\]|[^\]]){1,64}\]|[^]/g) ?? [];
  let token = 0;
  let star = -1;
  let resume = 0;
  for (let at = 0; at < text.length;) {
    const next: string | undefined = tokens[token];
    if (next === "*") {
      star = ++token;
      resume = at;
    } else if (next === "?" || next === text[at] || (next?.length > 1 && matchesSet(next.slice(1, -1), text[at]))) {
      token++;
      at++;
    } else if (star < 0) {
      return false;
    } else {
      token = star;
      at = ++resume;
    }
  }
  return tokens.slice(token).every((rest) => rest === "*");
}

/** Whether the shell would match one part of a path, where a leading dot must be spelt out. */
export function matchesName(pattern: string, name: string): boolean {
  return (!name.startsWith(".") || pattern.startsWith(".")) && matchesWildcard(pattern, name);
}
