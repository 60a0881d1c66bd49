// Remembers what is at a path, so that a setup that fails can put it back.
import { Buffer } from "node:buffer";
import { dirname } from "../../core/paths.ts";
import { ifExists, namesIn } from "../../marker/files.ts";
import { removeAll } from "./tree.ts";

/** Reads the file, link or folder at `path` into memory, and returns the function that restores it, or its absence. */
export function restorePoint(path: string): () => void {
  const info = lstat(path);
  if (!info) return absence(path);
  const mode = info.mode! & 0o7777;
  if (info.isDirectory) {
    const children = new Map(namesIn(path).map((name) => [name, restorePoint(`${path}/${name}`)]));
    return () => {
      if (!lstat(path)?.isDirectory) removeAll(path);
      Deno.mkdirSync(path, { recursive: true, mode });
      for (const name of namesIn(path)) if (!children.has(name)) removeAll(`${path}/${name}`);
      for (const restore of children.values()) restore();
      if (lstat(path)?.mode !== info.mode) Deno.chmodSync(path, mode);
    };
  }
  if (!info.isFile && !info.isSymlink) return () => {};
  const content = contentOf(path, info);
  return () => {
    const now = lstat(path);
    if (now?.mode === info.mode && content.equals(contentOf(path, now))) return;
    // A rename replaces the file at once, and works while it is being run.
    const draft = `${path}.${Deno.pid}.tmp`;
    if (info.isSymlink) Deno.symlinkSync(content.toString(), draft);
    else {
      Deno.writeFileSync(draft, content, { mode });
      Deno.chmodSync(draft, mode);
    }
    if (now?.isDirectory) removeAll(path);
    Deno.renameSync(draft, path);
  };
}

/** Folders above `path` that are missing now are removed with it, unless they have gained other files. */
function absence(path: string): () => void {
  const missing: string[] = [];
  for (let dir = dirname(path); !lstat(dir); dir = dirname(dir)) missing.push(dir);
  return () => {
    if (lstat(path)) removeAll(path);
    for (const dir of missing) if (lstat(dir) && namesIn(dir).length === 0) Deno.removeSync(dir);
  };
}

function contentOf(path: string, info: Deno.FileInfo): Buffer {
  return info.isSymlink ? Buffer.from(Deno.readLinkSync(path)) : Buffer.from(Deno.readFileSync(path));
}

function lstat(path: string): Deno.FileInfo | undefined {
  return ifExists(() => Deno.lstatSync(path));
}
