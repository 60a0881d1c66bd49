// A copy of the user's files, from which `init` undoes whatever a check does to them.
import { cpSync } from "node:fs";
import { dirname } from "../../core/paths.ts";
import { isDisposable, isIrreplaceable } from "../../core/disposable.ts";
import { MOST_FILE_BYTES, MOST_NEW_FILES, MOST_WORK_TREE_BYTES } from "../../gates/undo/limits.ts";
import { git, splitNul } from "../../git/run.ts";
import { lstat } from "../../marker/files.ts";
import { listFiles } from "./detect.ts";

/** A larger file is copied only if git cannot give it back. */
const LARGE_BYTES = 1024 * 1024;

interface Saved {
  /** Changes whenever the file is written. */
  stamp: string;
  /** For a file that was not copied, the repository whose index has it. */
  readonly repository?: string;
  /** Set for an ignored file that may be a tool's own. It is put back, but does not count as damage. */
  readonly isMinor?: boolean;
}

export interface Damage {
  /** The files that were changed or removed, and are back as they were. */
  readonly changed: readonly string[];
  /** The files that appeared, and were moved away. */
  readonly added: readonly string[];
}

export class Backup {
  readonly #saved = new Map<string, Saved>();

  private constructor(readonly root: string, readonly folder: string) {}

  /** Copies into `folder` the files that git does not ignore, also in submodules, and the ignored ones that no tool makes. */
  static async take(root: string, folder: string): Promise<Backup> {
    const backup = new Backup(root, folder);
    for (const { path, repository } of await backup.#list(root)) {
      const info = lstat(path);
      if (!info) continue;
      const isInGit = info.size > LARGE_BYTES && await isUnchanged(path, repository);
      if (!isInGit) copy(path, backup.#inside(folder, path));
      backup.#saved.set(path, { stamp: stampOf(info), repository: isInGit ? repository : undefined });
    }
    await backup.#saveIgnored();
    return backup;
  }

  /** Within the limits of `harness undo`, and with files such as .env or a database first. */
  async #saveIgnored(): Promise<void> {
    const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", ":(exclude,glob)**/node_modules/**"];
    const names = splitNul(await git(this.root, args)).filter((name) => !isDisposable(name))
      .sort((a, b) => Number(isIrreplaceable(b)) - Number(isIrreplaceable(a))).slice(0, MOST_NEW_FILES);
    let room = MOST_WORK_TREE_BYTES;
    for (const name of names) {
      const path = `${this.root}/${name}`;
      const info = lstat(path);
      if (!info?.isFile || info.size > Math.min(MOST_FILE_BYTES, room)) continue;
      room -= info.size;
      copy(path, this.#inside(this.folder, path));
      this.#saved.set(path, { stamp: stampOf(info), isMinor: !isIrreplaceable(name) });
    }
  }

  /** Puts the work tree back. What stood there moves to `aside`, since the user may have been editing meanwhile. */
  async restore(aside: string): Promise<Damage> {
    const changed: string[] = [];
    for (const [path, saved] of this.#saved) {
      if (stampOf(lstat(path)) === saved.stamp) continue;
      const { repository } = saved;
      const original = this.#inside(this.folder, path);
      if (!(repository ? await isUnchanged(path, repository) : isSame(path, original))) {
        if (!saved.isMinor) changed.push(path);
        this.#clearWay(path, aside);
        if (repository) await git(repository, ["checkout-index", "--force", "--", path]);
        else copy(original, path);
      }
      saved.stamp = stampOf(lstat(path));
    }
    // Listed only now, when each .gitignore is the user's again.
    const added = (await this.#list(this.root)).map(({ path }) => path)
      .filter((path) => !this.#saved.has(path) && lstat(path));
    for (const path of added) this.#clearWay(path, aside);
    const shown = (path: string): string => path.slice(this.root.length + 1);
    return { changed: changed.map(shown), added: added.map(shown) };
  }

  /** Moves away what is at `path`, or what stands where one of its folders should be. */
  #clearWay(path: string, aside: string): void {
    const above = [];
    for (let dir = dirname(path); dir !== this.root; dir = dirname(dir)) above.unshift(dir);
    const obstacle = above.find((dir) => lstat(dir)?.isDirectory === false) ?? path;
    if (!lstat(obstacle)) return;
    copy(obstacle, this.#inside(aside, obstacle));
    Deno.removeSync(obstacle, { recursive: true });
  }

  #inside(folder: string, path: string): string {
    return folder + path.slice(this.root.length);
  }

  async #list(repository: string): Promise<{ path: string; repository: string }[]> {
    const found = [];
    for (const name of await listFiles(repository)) {
      const path = `${repository}/${name.replace(/\/$/, "")}`;
      const info = lstat(path);
      if (info?.isFile || info?.isSymlink) found.push({ path, repository });
      else if (lstat(`${path}/.git`)) found.push(...await this.#list(path));
    }
    return found;
  }
}

function stampOf(info: Deno.FileInfo | undefined): string {
  return [info?.ino, info?.mode, info?.size, info?.mtime?.getTime(), info?.ctime?.getTime()].join();
}

/** Whether the index holds the file as it is on disk. */
async function isUnchanged(path: string, repository: string): Promise<boolean> {
  const args = ["--literal-pathspecs", "ls-files", "-z", "-v", "--cached", "--modified", "--", path];
  return splitNul(await git(repository, args)).map((line) => line[0]).join() === "H";
}

function isSame(path: string, original: string): boolean {
  const [now, before] = [lstat(path), Deno.lstatSync(original)];
  if (now?.mode !== before.mode || now.size !== before.size) return false;
  if (now.isSymlink) return Deno.readLinkSync(path) === Deno.readLinkSync(original);
  const bytes = Deno.readFileSync(original);
  return Deno.readFileSync(path).every((byte, at) => byte === bytes[at]);
}

function copy(from: string, to: string): void {
  cpSync(from, to, { recursive: true, verbatimSymlinks: true });
}
