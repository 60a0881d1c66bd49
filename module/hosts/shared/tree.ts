// A folder's files, held in memory so that they can be compared before anything is written.
import { Buffer } from "node:buffer";
import { ifExists, namesIn } from "../../marker/files.ts";
import { dirname } from "../../core/paths.ts";

export interface TreeFile {
  readonly bytes: Uint8Array;
  readonly executable: boolean;
}

/** By relative path. */
export type Tree = Map<string, TreeFile>;

export function textFile(text: string): TreeFile {
  return { bytes: new TextEncoder().encode(text), executable: false };
}

export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** The files below `dir`. A folder that `keep` refuses is not entered. */
export function readTree(dir: string, keep: (path: string) => boolean = () => true): Tree {
  const tree: Tree = new Map();
  const pending = namesIn(dir);
  for (const path of pending) {
    const info = keep(path) ? ifExists(() => Deno.statSync(`${dir}/${path}`)) : undefined;
    if (info?.isDirectory) pending.push(...namesIn(`${dir}/${path}`).map((name) => `${path}/${name}`));
    if (info?.isFile) {
      tree.set(path, { bytes: Deno.readFileSync(`${dir}/${path}`), executable: !!(info.mode! & 0o100) });
    }
  }
  return tree;
}

/** Whether `dir` holds exactly these files. */
export function holdsTree(dir: string, tree: Tree): boolean {
  const found = readTree(dir);
  return found.size === tree.size && tree.entries().every(([path, { bytes, executable }]) => {
    const other = found.get(path);
    return other?.executable === executable && Buffer.compare(other.bytes, bytes) === 0;
  });
}

/** Replaces `dir`. A running session sees the old files or the new, and a failure keeps the old. */
export function writeTree(dir: string, tree: Tree): void {
  const [draft, old] = [`${dir}.new`, `${dir}.old`];
  [draft, old].forEach(removeAll);
  for (const [path, { bytes, executable }] of tree) {
    Deno.mkdirSync(dirname(`${draft}/${path}`), { recursive: true });
    Deno.writeFileSync(`${draft}/${path}`, bytes, { mode: executable ? 0o755 : 0o644 });
  }
  ifExists(() => Deno.renameSync(dir, old));
  Deno.renameSync(draft, dir);
  removeAll(old);
}

export function removeAll(path: string): void {
  ifExists(() => Deno.removeSync(path, { recursive: true }));
}
