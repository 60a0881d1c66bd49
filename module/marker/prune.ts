import { ifExists, namesIn } from "./files.ts";
import { ageMs, type MarkerKind } from "./marker.ts";
import type { Store } from "./store.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const KEEP_MS = 30 * DAY_MS;
const PRUNED: MarkerKind<null> = { name: "pruned" };

/** Removes old markers, files and leftovers, at most once a day. It never creates a store. */
export function prune(store: Store): void {
  if (namesIn(store.dir).length === 0) return;
  const last = store.read(PRUNED, "last");
  if (last && ageMs(last) < DAY_MS) return;
  store.write(PRUNED, "last", { data: null });
  for (const folder of ["markers", "files", "locks"]) removeOldFiles(`${store.dir}/${folder}`);
  for (const name of namesIn(`${store.dir}/scratch`)) removeIfOlder(`${store.dir}/scratch/${name}`, DAY_MS);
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
