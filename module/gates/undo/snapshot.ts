// Brings the vault up to date with a work tree. The vault's index remembers each file's size and times, so a snapshot
// of an unchanged work tree reads no file and writes nothing.
import { isWithin, relative } from "../../core/paths.ts";
import type { RepositoryContext } from "../../gate.ts";
import { type FileChange, parseRaw, type Version } from "../../git/changes.ts";
import { splitNul } from "../../git/run.ts";
import type { FileInfo } from "./stat.ts";
import type { Vault } from "./vault.ts";

/** The version of a file that exists, and whose content the vault does not have. */
export const UNSAVED: Version = "unsaved";

/** How long it is taken for granted that what was left out should stay out. */
const RECHECK_MS = 24 * 60 * 60 * 1000;
const NEVER_LISTED = ["node_modules/", "__pycache__/"];

export interface Skipped {
  readonly why: "large" | "crowded" | "no-room" | "unreadable" | "name" | "repository";
  /** Its size then. A file is tried again when that changes. It is absent where `stat` has nothing to tell. */
  readonly bytes?: number;
}

/** What the snapshots of a work tree leave out. A folder's path ends in a slash. */
export interface LeftOut {
  /** Ignored build output and caches. */
  readonly disposable: readonly string[];
  /** What should be saved, and cannot be. */
  readonly skipped: readonly (readonly [path: string, Skipped])[];
  /** When both lists were last made from nothing, as from `Date.now()`. */
  readonly since: number;
}

/** How the work tree differs from the vault's index. */
export interface Differences {
  /** Files of the index that are gone, or whose size or times have changed. */
  readonly touched: readonly FileChange[];
  /** Paths that the index lacks, and that are not known to be left out. */
  readonly added: readonly string[];
  /** Skipped paths that no longer exist. */
  readonly vanished: readonly string[];
  /** The part of `LeftOut` that still holds. */
  readonly leftOut: LeftOut;
}

export function leftOutOf(vault: Vault): LeftOut {
  return vault.readNote<LeftOut>("left-out") ?? { disposable: [], skipped: [], since: 0 };
}

export async function touchedFiles(vault: Vault): Promise<FileChange[]> {
  return parseRaw(await vault.git(["diff-files", "-z", "--raw", "--no-renames"]));
}

/**
 * Saves what has changed since the last snapshot. `record` gets the changes before the index forgets the old versions,
 * so a hook that dies loses none. The caller holds the vault's lock.
 */
export async function takeSnapshot(
  vault: Vault,
  context: RepositoryContext,
  record: (changes: readonly FileChange[]) => void | Promise<void>,
): Promise<void> {
  if (!vault.exists) await vault.create();
  const known = leftOutOf(vault);
  const isDue = Date.now() - known.since > RECHECK_MS;
  const found = await compare(vault, isDue ? { disposable: [], skipped: [], since: Date.now() } : known, context);
  if (isDue || found.touched.length + found.added.length + found.vanished.length > 0) {
    await (await import("./save.ts")).save(vault, { ...found, known }, context, record);
  }
}

async function compare(vault: Vault, known: LeftOut, { deadline }: RepositoryContext): Promise<Differences> {
  const { root, commonDir } = vault.repository;
  const crowded = known.skipped.filter(([, { why }]) => why === "crowded").map(([path]) => path);
  const folders = [...known.disposable.filter((path) => path.endsWith("/")), ...crowded];
  if (isWithin(root, commonDir)) folders.push(`${relative(root, commonDir)}/`);
  const patterns = [...NEVER_LISTED, ...folders.map((path) => `/${path.replace(/[\\*?[]/g, "\\$&")}`)];
  const measured = known.skipped.filter(([, { bytes }]) => bytes !== undefined).map(([path]) => path);
  const [touched, others, infos] = await Promise.all([
    touchedFiles(vault),
    vault.git(["ls-files", "-z", "--others", ...patterns.map((pattern) => `--exclude=${pattern}`)]),
    measured.length > 0
      ? import("./stat.ts").then(({ statFiles }) => statFiles(root, measured, deadline))
      : new Map<string, FileInfo>(),
  ]);
  const listed = new Set(splitNul(others));
  const skipped = known.skipped.filter(([path, { why, bytes }]) =>
    why === "crowded" ? infos.has(path) : listed.has(path) && infos.get(path)?.bytes === bytes
  );
  const disposable = known.disposable.filter((path) => path.endsWith("/") || listed.has(path));
  for (const path of [...disposable, ...skipped.map(([path]) => path)]) listed.delete(path);
  const vanished = measured.filter((path) => !infos.has(path));
  return { touched, added: [...listed], vanished, leftOut: { ...known, disposable, skipped } };
}
