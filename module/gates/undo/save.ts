// Copies new and changed files into the vault, and works out what has changed.
import { basename } from "../../core/paths.ts";
import { type RepositoryContext, requireHook } from "../../gate.ts";
import { ABSENT, type FileChange, type Version } from "../../git/changes.ts";
import { splitNul, tryGit } from "../../git/run.ts";
import { ifExists, makePrivateDir } from "../../marker/files.ts";
import { byPriority, coveredBy, crowdedFolders, disposableAmong } from "./choose.ts";
import { MOST_FILE_BYTES, MOST_NEW_FILES, MOST_WORK_TREE_BYTES } from "./limits.ts";
import { looseObjects, noteGrowth } from "./prune.ts";
import { type Differences, type LeftOut, type Skipped, UNSAVED } from "./snapshot.ts";
import { type FileInfo, statFiles } from "./stat.ts";
import type { Vault } from "./vault.ts";

/** More than this is slow work, and worth a look at which of the files git has already. */
const FEW_FILES = 100;
const FEW_BYTES = 4 * 1024 * 1024;

/** What the index cannot hold about a file: its whole mode, and the size of the vault's copy, if it has one. */
type Details = readonly [path: string, readonly [mode: string, copiedBytes: number]];

/** `known` is what the last snapshot left out. */
export async function save(
  vault: Vault,
  { touched, added, vanished, leftOut, known }: Differences & { readonly known: LeftOut },
  context: RepositoryContext,
  record: (changes: readonly FileChange[]) => void | Promise<void>,
): Promise<void> {
  const { root } = vault.repository;
  if (touched.length + added.length > FEW_FILES) requireHook(context);
  const skipped = new Map(leftOut.skipped);
  const disposable = await disposableAmong(root, added);
  const isDisposable = coveredBy(disposable);
  const fresh = added.filter((path) => !isDisposable(path));
  const present = touched.filter(({ after }) => after !== ABSENT).map(({ path }) => path);
  const infos = await savableFiles([...present, ...fresh], skipped, context);

  const index = draftIndex(vault);
  const update = async (flags: readonly string[], records: readonly string[]): Promise<void> => {
    if (records.length === 0) return;
    await vault.git(["update-index", "--replace", "-z", ...flags], { index, input: `${records.join("\0")}\0` });
  };
  const isMuch = infos.size > FEW_FILES || sum([...infos.values()].map(({ bytes }) => bytes)) > FEW_BYTES;
  if (isMuch) requireHook(context);
  const committed = isMuch ? await adoptCommitted(vault, index, infos) : new Set<string>();

  const details = new Map(vault.readNote<Details[]>("files"));
  const earlier = touched.map(({ path, before }) => ({
    path,
    before: before.replace(/^\d+/, (mode) => details.get(path)?.[0] ?? mode),
  }));
  for (const { path } of touched) details.delete(path);
  const uncommitted = [...infos.keys()].filter((path) => !committed.has(path));
  const room = MOST_WORK_TREE_BYTES - sum([...details.values()].map(([, bytes]) => bytes));
  const copied = fitting(uncommitted, { infos, fresh: new Set(fresh), room }, skipped);
  const kept = new Set([...committed, ...copied]);
  await update(["--force-remove", "--stdin"], touched.map(({ path }) => path).filter((path) => !kept.has(path)));
  await update(["--add", "--remove", "--stdin"], copied).catch((error) => {
    // On a full disk, git leaves the file that it was writing.
    for (const [id, path] of looseObjects(vault)) if (id.includes("tmp_obj")) Deno.removeSync(path);
    throw error;
  });

  const versions = new Map<string, Version>();
  for (const [path, id] of await blobsIn(vault, index, [...kept])) {
    const { mode, bytes } = infos.get(path)!;
    versions.set(path, `${mode} ${id}`);
    const isImplied = committed.has(path) && /^(?:100644|100755|120000)$/.test(mode);
    if (!isImplied) details.set(path, [mode, committed.has(path) ? 0 : bytes]);
  }
  // Git refuses a few names, such as ".GIT".
  for (const path of copied) if (!versions.has(path)) skipped.set(path, { why: "name" });

  const wasLeftOut = coveredBy([...known.disposable, ...known.skipped.map(([path]) => path)]);
  const wasSkipped = new Map(known.skipped);
  const now = (path: string): Version => versions.get(path) ?? (skipped.has(path) ? UNSAVED : ABSENT);
  const changes = [
    ...earlier.map(({ path, before }) => ({ path, before, after: now(path) })),
    // A file that was only left out until now has not been created, and an undo must not remove it.
    ...fresh.filter((path) => versions.has(path) && (!wasLeftOut(path) || wasSkipped.get(path)?.why === "large"))
      .map((path) => ({ path, before: wasLeftOut(path) ? UNSAVED : ABSENT, after: now(path) })),
    ...vanished.map((path) => ({ path, before: UNSAVED, after: ABSENT })),
  ].filter(({ before, after }) => before !== after);
  if (ifExists(() => Deno.lstatSync(vault.index))) await record(changes);

  // What git ignores may be different now.
  const since = changes.some(({ path }) => basename(path) === ".gitignore") && known.since > 0 ? 1 : leftOut.since;
  const next: LeftOut = { disposable: [...leftOut.disposable, ...disposable], skipped: [...skipped], since };
  // On a full disk the notes fail, and then the index must stay as it is.
  vault.writeNote("files", [...details]);
  vault.writeNote("left-out", next);
  if (!ifExists(() => Deno.lstatSync(index))) await vault.git(["read-tree", "--empty"], { index });
  Deno.renameSync(index, vault.index);
  await noteGrowth(vault, sum(copied.map((path) => infos.get(path)!.bytes)), context);
}

/** The files and symlinks among `paths` that can be saved. The others that exist are added to `skipped`. */
async function savableFiles(
  paths: readonly string[],
  skipped: Map<string, Skipped>,
  { repository, deadline }: RepositoryContext,
): Promise<Map<string, FileInfo>> {
  const plain: string[] = [];
  for (const path of paths) {
    if (path.endsWith("/")) skipped.set(path, { why: "repository" });
    else if (path.includes("\uFFFD")) skipped.set(path, { why: "name" });
    else plain.push(path);
  }
  const infos = await statFiles(repository.root, plain, deadline);
  for (const [path, { kind, bytes }] of infos) {
    if (kind === "unreadable") skipped.set(path, { why: "unreadable", bytes });
    else if (kind === "file" && bytes > MOST_FILE_BYTES) skipped.set(path, { why: "large", bytes });
    else if (kind === "file" || kind === "symlink") continue;
    infos.delete(path);
  }
  return infos;
}

/** A copy of the vault's index to work on. It keeps the index's time, by which git knows which entries to distrust. */
function draftIndex(vault: Vault): string {
  const draft = `${vault.index}.draft`;
  makePrivateDir(vault.treeDir);
  for (const path of [draft, `${draft}.lock`]) ifExists(() => Deno.removeSync(path));
  const mtime = ifExists(() => Deno.lstatSync(vault.index))?.mtime;
  if (mtime) {
    Deno.copyFileSync(vault.index, draft);
    Deno.utimeSync(draft, mtime, mtime);
  }
  return draft;
}

/** Adds to `index` the files that are byte for byte as in HEAD, without copying them, and gives their paths. */
async function adoptCommitted(vault: Vault, index: string, infos: ReadonlyMap<string, FileInfo>): Promise<Set<string>> {
  const tree = splitNul(await tryGit(vault.repository.root, ["ls-tree", "-r", "-z", "--full-tree", "HEAD"]) ?? "");
  const pathOf = (record: string): string => record.slice(record.indexOf("\t") + 1);
  const records = tree.filter((record) => /^\d+ blob /.test(record) && infos.has(pathOf(record)));
  const paths = new Set(records.map(pathOf));
  if (paths.size === 0) return paths;
  const input = `${records.join("\0")}\0`;
  await vault.git(["update-index", "--replace", "-z", "--index-info"], { index, input });
  await vault.git(["update-index", "-q", "--refresh"], { index });
  const differing = splitNul(await vault.git(["diff-files", "-z", "--name-only"], { index }))
    .filter((path) => paths.delete(path));
  if (differing.length > 0) {
    await vault.git(["update-index", "--force-remove", "-z", "--stdin"], { index, input: `${differing.join("\0")}\0` });
  }
  return paths;
}

interface Space {
  readonly infos: ReadonlyMap<string, FileInfo>;
  /** The files that no earlier snapshot had. */
  readonly fresh: ReadonlySet<string>;
  readonly room: number;
}

/** Those of `paths` that the limits allow. The others are added to `skipped`. */
function fitting(paths: readonly string[], { infos, fresh, room }: Space, skipped: Map<string, Skipped>): string[] {
  const crowded = crowdedFolders(paths.filter((path) => fresh.has(path)));
  for (const folder of crowded) skipped.set(folder, { why: "crowded", bytes: 0 });
  const isCrowded = coveredBy(crowded);
  let places = MOST_NEW_FILES;
  return byPriority(paths.filter((path) => !fresh.has(path) || !isCrowded(path)), infos).filter((path) => {
    const { bytes } = infos.get(path)!;
    const fits = bytes <= room && (!fresh.has(path) || places-- > 0);
    if (fits) room -= bytes;
    else skipped.set(path, { why: "no-room", bytes });
    return fits;
  });
}

/** The blob that `index` has for each of these paths. */
export async function blobsIn(vault: Vault, index: string, paths: readonly string[]): Promise<Map<string, string>> {
  if (paths.length === 0) return new Map();
  const wanted = new Set(paths);
  const listed = await vault.git(["ls-files", "-z", "--stage", "--", ...paths.length > FEW_FILES ? [] : paths], {
    index,
  });
  const entries = splitNul(listed).map((record) => [record.slice(record.indexOf("\t") + 1), record.split(" ")[1]]);
  return new Map(entries.filter(([path]) => wanted.has(path)) as [string, string][]);
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
