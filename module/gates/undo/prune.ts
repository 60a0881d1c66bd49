// Holds the vault to its limits of size and age.
import { type RepositoryContext, requireHook } from "../../gate.ts";
import { blobOf } from "../../git/changes.ts";
import { ifExists, namesIn } from "../../marker/files.ts";
import { ageMs, type MarkerKind } from "../../marker/marker.ts";
import { ENTRY, readHistory } from "./history.ts";
import { KEEP_DAYS, MOST_ENTRIES, MOST_TOTAL_BYTES } from "./limits.ts";
import { Vault } from "./vault.ts";

const KEEP_MS = KEEP_DAYS * 24 * 60 * 60 * 1000;
const INTERVAL_MS = 60 * 60 * 1000;
/** Pruning leaves this much free, and runs again once as much has been written. */
const HEADROOM_BYTES = MOST_TOTAL_BYTES / 8;

/** When the vault was last pruned, and how much has been copied into it since. */
const GROWTH: MarkerKind<{ readonly since: number; readonly bytes: number }> = { name: "undo-growth" };

/** Prunes when it is time. The caller holds the vault's lock. */
export async function noteGrowth(vault: Vault, added: number, context: RepositoryContext): Promise<void> {
  const { since, bytes } = vault.store.read(GROWTH, "vault")?.data ?? { since: Date.now(), bytes: 0 };
  vault.store.write(GROWTH, "vault", { data: { since, bytes: bytes + added } });
  if (bytes + added < HEADROOM_BYTES && Date.now() - since < INTERVAL_MS) return;
  requireHook(context);
  await prune(vault);
}

export async function pruneAtStart({ store, repository }: RepositoryContext): Promise<void> {
  const vault = new Vault(store, repository);
  const isDue = (): boolean => Date.now() - (store.read(GROWTH, "vault")?.data.since ?? 0) > INTERVAL_MS;
  if (vault.exists && isDue()) await vault.exclusively(() => prune(vault));
}

/** The oldest entries go first. The newest stays whatever its size, and so does what the work trees in use hold now. */
export async function prune(vault: Vault, mostBytes: number = MOST_TOTAL_BYTES - HEADROOM_BYTES): Promise<void> {
  const { store, dir } = vault;
  const unused = new Map(looseObjects(vault).map(([id, path]) => [id, { path, bytes: Deno.lstatSync(path).size }]));
  let total = 0;
  function keep(ids: Iterable<string>): void {
    for (const id of ids) {
      total += unused.get(id)?.bytes ?? 0;
      unused.delete(id);
    }
  }

  for (const tree of namesIn(`${dir}/trees`).map((name) => `${dir}/trees/${name}`)) {
    const age = Date.now() - Number(ifExists(() => Deno.lstatSync(tree))?.mtime);
    if (age > KEEP_MS) Deno.removeSync(tree, { recursive: true });
    else {
      const listed = await vault.git(["ls-files", "--stage"], { index: `${tree}/index` });
      keep(listed.split("\n").map((record) => record.split(" ")[1]));
    }
  }
  for (const [rank, entry] of readHistory(store).entries()) {
    // An undo needs only the old versions, and records the ones that it replaces in an entry of its own.
    const ids = new Set(entry.data.changes.flatMap(({ before }) => blobOf(before) ?? []));
    const bytes = [...ids].reduce((all, id) => all + (unused.get(id)?.bytes ?? 0), 0);
    const fits = rank === 0 || rank < MOST_ENTRIES && total + bytes <= mostBytes;
    if (fits && ageMs(entry) < KEEP_MS) keep(ids);
    else {
      store.remove(ENTRY, entry.subject);
      mostBytes = -1;
    }
  }
  for (const { path } of unused.values()) Deno.removeSync(path);
  store.write(GROWTH, "vault", { data: { since: Date.now(), bytes: 0 } });
}

/** Every file among the vault's objects, by the id that its path spells. */
export function looseObjects({ dir }: Vault): [id: string, path: string][] {
  return namesIn(`${dir}/objects`).filter((name) => name.length === 2).flatMap((folder) =>
    namesIn(`${dir}/objects/${folder}`).map((
      name,
    ): [string, string] => [folder + name, `${dir}/objects/${folder}/${name}`])
  );
}
