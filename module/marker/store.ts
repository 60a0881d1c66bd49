import { messageOf } from "../core/text.ts";
import { aboutToWait } from "../core/timer.ts";
import { ifExists, makePrivateDir, namesIn, openLock, writeAtomically } from "./files.ts";
import { type Draft, type Marker, MARKER_VERSION, type MarkerKind, parseMarker } from "./marker.ts";

/**
 * The markers of one clone, in `<git common dir>/harness`.
 *
 * ```ts
 * import assert from "assert";
 *
 * const store = new Store(Deno.makeTempDirSync(), "example");
 * const VISITS = { name: "visits", data: 0 };
 * store.update(VISITS, "home", (old) => ({ data: (old?.data ?? 0) + 1 }));
 * assert.equal(store.read(VISITS, "home")?.data, 1);
 * Deno.removeSync(store.dir, { recursive: true });
 * ```
 */
export class Store {
  /** What could not be read or written, for the user to hear of. */
  readonly problems: Set<string> = new Set();
  #holdsLock = false;
  #isPrivate = false;

  /** `by` signs every marker that this store writes. */
  constructor(readonly dir: string, readonly by: string) {}

  /** An unreadable marker counts as absent, and is added to `problems`. */
  read<Data>(kind: MarkerKind<Data>, subject: string): Marker<Data> | undefined {
    const path = this.#path(kind, subject);
    try {
      return ifExists(() => parseMarker(kind, Deno.readTextFileSync(path)));
    } catch (error) {
      this.problems.add(`Cannot read the marker "${path}", so it counts as absent: ${messageOf(error)}`);
      return undefined;
    }
  }

  /** Whether the marker has a file, readable or not. */
  has(kind: MarkerKind<unknown>, subject: string): boolean {
    return ifExists(() => Deno.lstatSync(this.#path(kind, subject))) !== undefined;
  }

  list<Data>(kind: MarkerKind<Data>): Marker<Data>[] {
    return namesIn(this.#folder(kind)).filter((name) => name.endsWith(".json"))
      .flatMap((name) => this.read(kind, decodeURIComponent(name.slice(0, -".json".length))) ?? []);
  }

  write<Data>(kind: MarkerKind<Data>, subject: string, { outcome = "noted", data }: Draft<Data>): Marker<Data> {
    const at = new Date().toISOString();
    const marker = { version: MARKER_VERSION, kind: kind.name, subject, outcome, by: this.by, at, data };
    this.#makePrivate();
    writeAtomically(this.#path(kind, subject), `${JSON.stringify(marker)}\n`);
    return marker;
  }

  /** Reads, changes and writes under the lock. When `change` gives undefined, the marker stays as it is. */
  update<Data>(
    kind: MarkerKind<Data>,
    subject: string,
    change: (current: Marker<Data> | undefined) => Draft<Data> | undefined,
  ): Marker<Data> | undefined {
    return this.locked(() => {
      const current = this.read(kind, subject);
      const draft = change(current);
      return draft ? this.write(kind, subject, draft) : current;
    });
  }

  /** Whether there was one to remove. Of several processes that try at once, one gets true. */
  remove(kind: MarkerKind<unknown>, subject: string): boolean {
    return ifExists(() => Deno.removeSync(this.#path(kind, subject)) ?? true) ?? false;
  }

  /** Runs a short, synchronous `action` while no other process updates this store. */
  locked<T>(action: () => T): T {
    if (this.#holdsLock) return action();
    this.#makePrivate();
    using lock = openLock(`${this.dir}/lock`);
    lock.lockSync(true);
    this.#holdsLock = true;
    try {
      return action();
    } finally {
      this.#holdsLock = false;
    }
  }

  /** Runs long work that only one process at a time should do under this `name`; the others wait their turn. */
  async exclusively<T>(name: string, work: () => Promise<T>): Promise<T> {
    using lock = openLock(`${this.dir}/locks/${encodeURIComponent(name)}`);
    aboutToWait();
    await lock.lock(true);
    return await work();
  }

  /** Keeps a text such as a check's output or a reviewer's report at the relative path `name`, and gives its path. */
  writeFile(name: string, text: string): string {
    this.#makePrivate();
    writeAtomically(this.filePath(name), text);
    return this.filePath(name);
  }

  readFile(name: string): string | undefined {
    return ifExists(() => Deno.readTextFileSync(this.filePath(name)));
  }

  filePath(name: string): string {
    return `${this.dir}/files/${name}`;
  }

  /** False in a host's sandbox, which keeps the git dir read-only. A hook runs outside it, so for a hook this throws. */
  isWritable(): boolean {
    try {
      return this.locked(() => true);
    } catch (error) {
      if (Deno.permissions.querySync({ name: "write" }).state !== "granted") throw error;
      return false;
    }
  }

  /** A fresh folder, in the store if that is writable. Hold it with `using`; pruning takes what a crash leaves. */
  scratch(): { readonly path: string } & Disposable {
    const dir = this.isWritable() ? `${this.dir}/scratch` : undefined;
    if (dir) makePrivateDir(dir);
    const path = Deno.makeTempDirSync({ dir, prefix: "harness-" });
    return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
  }

  /** For a write whose failure must not change a verdict: the failure is added to `problems`. */
  attempt<T>(what: string, action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      this.problems.add(`Cannot ${what} in "${this.dir}": ${messageOf(error)}`);
      return undefined;
    }
  }

  /** The store holds commands, output and copies of untracked files, so no other user may read it. */
  #makePrivate(): void {
    if (this.#isPrivate) return;
    makePrivateDir(this.dir);
    // A store that exists keeps its mode. Some file systems have no modes, and refuse the change.
    try {
      if (Deno.statSync(this.dir).mode! & 0o077) Deno.chmodSync(this.dir, 0o700);
    } catch { /* The write that follows reports a store that cannot be used. */ }
    this.#isPrivate = true;
  }

  #folder(kind: MarkerKind<unknown>): string {
    return `${this.dir}/${kind.permanent ? "kept" : "markers"}/${kind.name}`;
  }

  #path(kind: MarkerKind<unknown>, subject: string): string {
    return `${this.#folder(kind)}/${encodeURIComponent(subject)}.json`;
  }
}
