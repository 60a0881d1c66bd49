// Slash-separated paths, as git and the shell write them. `node:path` would add 8 ms to every hook.

/** The absolute, normalised form of `path`, which may be relative to the absolute `base`. */
export function resolve(base: string, path: string): string {
  const parts: string[] = [];
  for (const part of (path.startsWith("/") ? path : `${base}/${path}`).split("/")) {
    if (part === "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return `/${parts.join("/")}`;
}

/** Whether `path` is `dir` or lies below it. Both are normalised. */
export function isWithin(dir: string, path: string): boolean {
  return dir === "/" || path === dir || path.startsWith(`${dir}/`);
}

/** The part of `path` below `dir`, or "." for `dir` itself. `path` must lie within `dir`. */
export function relative(dir: string, path: string): string {
  return path.slice(dir === "/" ? 1 : dir.length + 1) || ".";
}

/** The folder of a normalised path; "." for a bare name. */
export function dirname(path: string): string {
  const slash = path.lastIndexOf("/");
  return slash < 0 ? "." : path.slice(0, slash) || "/";
}

export function basename(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The usual temporary directories of Linux, macOS and Git Bash. */
const TEMP =
  /^(?:(?:\/private)?(?:\/tmp|\/var\/tmp|\/var\/folders\/[^/]+\/[^/]+\/T)|\/dev\/shm|\/[a-z]\/Users\/[^/]+\/AppData\/Local\/Temp)(?=\/|$)/;

/** The usual temporary directory that holds `path`, on whatever machine. */
export function usualTempRoot(path: string): string | undefined {
  return TEMP.exec(path)?.[0];
}
