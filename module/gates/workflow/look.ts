// The work tree as it is now. A snapshot takes several git calls in a row, so it is only made when something has moved.
import type { RepositoryContext } from "../../gate.ts";
import { git, spawnGit, splitNul } from "../../git/run.ts";
import { finish } from "../../process/spawn.ts";
import { after } from "../../core/timer.ts";
import { fingerprint, type Seen } from "./run.ts";

/** Past either limit a snapshot is the quicker way, since it does not read large files. */
const MOST_HASHED = 200;
const HASH_MS = 120;

const STATUS = [
  "status",
  "--porcelain=v2",
  "-z",
  "--branch",
  "--no-ahead-behind",
  "--no-renames",
  "--untracked-files=all",
  "--ignore-submodules=untracked",
];

/** Gives `before` itself when nothing has moved since. */
export async function look(context: RepositoryContext, before?: Seen): Promise<Seen> {
  const { root } = context.repository;
  const at = Date.now();
  const known = before?.glance?.dirty ?? [];
  const [status, knownHashes] = await Promise.all([git(root, STATUS).then(splitNul), hashesOf(root, known)]);
  const head = status.find((record) => record.startsWith("# branch.oid "))?.match(/[0-9a-f]{40,}$/)?.[0];
  const records = status.filter((record) => !record.startsWith("#") && !record.endsWith("/"));
  const dirty = records.flatMap(pathOnDisk);
  const hashes = dirty.join("\0") === known.join("\0") ? knownHashes : await hashesOf(root, dirty);
  const glance = hashes === undefined
    ? undefined
    : { dirty, fingerprint: fingerprint([head, hashes, ...records].join("\0")) };
  if (glance && glance.fingerprint === before?.glance?.fingerprint) return before;
  if (head && records.length === 0) return { head, tree: head, at, glance };
  const snapshot = await (await import("../../git/snapshot.ts")).snapshotWorkTree(context);
  return { head: snapshot.head, tree: snapshot.tree, at, glance };
}

/** The file of a status record, unless the record itself says what it holds: nothing, or what the index has. */
function pathOnDisk(record: string): string | string[] {
  const fields = record.split(" ");
  if (fields[0] === "1" && ".D".includes(fields[1][1])) return [];
  return fields.slice(fields[0] === "?" ? 1 : fields[0] === "u" ? 10 : 8).join(" ");
}

/** Undefined when they cannot be had quickly, or one is no plain file. */
async function hashesOf(root: string, paths: readonly string[]): Promise<string | undefined> {
  if (paths.length === 0) return "";
  if (paths.length > MOST_HASHED) return undefined;
  const child = spawnGit(root, ["hash-object", "--no-filters", "--", ...paths]);
  using _limit = after(HASH_MS, () => Promise.try(() => child.kill()).catch(() => {}));
  const { code, stdout } = await finish(child);
  return code === 0 ? stdout : undefined;
}
