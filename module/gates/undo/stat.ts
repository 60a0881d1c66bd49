// The type, mode and size of files in the work tree, which a hook may not look at itself.
import { shellQuote } from "../../core/text.ts";
import { runProjectCommand } from "../../process/alias.ts";

const SCRIPT = decodeURIComponent(new URL("./stat.sh", import.meta.url).pathname);
const PATHS_AT_ONCE = 10_000;
/** A name may hold line breaks, so a record ends only where the next begins. */
const RECORD = /([\da-f]+) (\d+) \.\/(.*?)\n(?=[\da-f]+ \d+ \.\/|$)/gis;

export interface FileInfo {
  readonly kind: "file" | "symlink" | "folder" | "unreadable" | "special";
  /** In octal, as git writes it, but with all of a file's permissions: "100600". */
  readonly mode: string;
  readonly bytes: number;
}

const KINDS: Readonly<Record<number, FileInfo["kind"]>> = { 0: "unreadable", 4: "folder", 8: "file", 10: "symlink" };

/** Paths are relative to `root`. Those that do not exist are left out. */
export async function statFiles(
  root: string,
  paths: readonly string[],
  deadline: number,
): Promise<Map<string, FileInfo>> {
  const found = new Map<string, FileInfo>();
  for (let at = 0; at < paths.length; at += PATHS_AT_ONCE) {
    const words = paths.slice(at, at + PATHS_AT_ONCE).map((path) => shellQuote(`./${path}`)).join(" ");
    const script = `. ${shellQuote(SCRIPT)} && describe_files ./. ${words} 2>/dev/null`;
    const { code, output } = await runProjectCommand(root, script, { deadline });
    for (const [, hex, bytes, path] of output.matchAll(RECORD)) {
      const bits = parseInt(hex, 16);
      const kind = KINDS[bits >> 12] ?? "special";
      found.set(path, { kind, mode: kind === "symlink" ? "120000" : bits.toString(8), bytes: Number(bytes) });
    }
    // The root is asked about too, so that a `stat` which fails cannot pass for files that are gone.
    if (code !== 0 || !found.delete(".")) throw new Error(`Cannot look at the files in "${root}" with stat`);
  }
  return found;
}
