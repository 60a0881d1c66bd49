// Keeps a store from growing without end.
import { ifExists, namesIn } from "./files.ts";
import { ageMs, type MarkerKind } from "./marker.ts";
import type { Store } from "./store.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const KEEP_MS = 30 * DAY_MS;
/** The most that our git objects may take. */
const OBJECT_BYTES = 512 * 1024 * 1024;
/** How often their size is measured. An object that is newer than this may be in use, and stays. */
const OBJECT_INTERVAL_MS = 10 * 60 * 1000;
const PRUNED: MarkerKind<null> = { name: "pruned" };

/** Removes old markers, files and git objects once a day, and holds the objects to their limit. It never creates a store. */
export function prune(store: Store): void {
  const names = namesIn(store.dir);
  if (names.length > 0 && isDue(store, "last", DAY_MS)) {
    for (const folder of ["markers", "files", "locks"]) removeOldFiles(`${store.dir}/${folder}`);
    for (const name of namesIn(`${store.dir}/scratch`)) removeIfOlder(`${store.dir}/scratch/${name}`, DAY_MS);
  }
  if (names.includes("objects") && isDue(store, "objects", OBJECT_INTERVAL_MS)) pruneObjects(`${store.dir}/objects`);
}

function isDue(store: Store, task: string, intervalMs: number): boolean {
  const last = store.read(PRUNED, task);
  if (last && ageMs(last) < intervalMs) return false;
  store.write(PRUNED, task, { data: null });
  return true;
}

/** The largest go first. Trees are small, and they alone tell which files have changed. */
function pruneObjects(dir: string): void {
  const files = filesBelow(dir).filter(({ path }) => !path.endsWith(".idx")).sort((a, b) => a.bytes - b.bytes);
  let total = 0;
  for (const { path, bytes, age } of files) {
    const isKept = age < OBJECT_INTERVAL_MS || (age < KEEP_MS && total + bytes <= OBJECT_BYTES);
    if (isKept) total += bytes;
    else for (const each of new Set([path.replace(/\.pack$/, ".idx"), path])) ifExists(() => Deno.removeSync(each));
  }
}

function filesBelow(dir: string): { readonly path: string; readonly bytes: number; readonly age: number }[] {
  return namesIn(dir).flatMap((name) => {
    const path = `${dir}/${name}`;
    const info = ifExists(() => Deno.lstatSync(path));
    if (!info) return [];
    return info.isDirectory ? filesBelow(path) : { path, bytes: info.size, age: Date.now() - Number(info.mtime) };
  });
}

function removeOldFiles(dir: string): void {
  for (const entry of ifExists(() => [...Deno.readDirSync(dir)]) ?? []) {
    const path = `${dir}/${entry.name}`;
    if (entry.isDirectory && namesIn(path).length > 0) removeOldFiles(path);
    else removeIfOlder(path, KEEP_MS);
  }
}

function removeIfOlder(path: string, ms: number): void {
  ifExists(() => {
    if (Date.now() - Number(Deno.lstatSync(path).mtime) > ms) Deno.removeSync(path, { recursive: true });
  });
}
