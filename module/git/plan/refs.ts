import { configKey } from "../../shell/git.ts";
import type { Invocation } from "../../shell/types.ts";
import type { Config } from "../config.ts";
import type { Facts, Place, StoredRef } from "../facts/types.ts";
import { git, tryGit } from "../run.ts";

export interface Ref extends Omit<StoredRef, "commit"> {
  /** Undefined when an earlier command moves the ref to an unknown commit. */
  readonly commit: string | undefined;
}

/** Where git looks for a short name, in order. */
const PREFIXES = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"];

/** A clone's refs and configuration, as the line has left them so far. Each is read only when it is first needed. */
export class Refs {
  /** Set once any ref may have moved. */
  unknown = false;
  readonly #moved = new Map<string, Ref | null>();
  readonly #settings = new Map<string, readonly string[]>();

  /** Without a `place` the clone cannot be read, so only what the line itself sets is known. */
  constructor(readonly facts: Facts, readonly place: Place | undefined) {}

  /** Whether git can list the clone's refs. */
  async isReadable(): Promise<boolean> {
    return await this.#stored() !== undefined;
  }

  /** By full name. */
  async all(): Promise<Map<string, Ref>> {
    const refs = new Map<string, Ref>(await this.#stored());
    for (const [name, ref] of this.#moved) {
      if (ref) refs.set(name, ref);
      else refs.delete(name);
    }
    return refs;
  }

  /** The ref that a short name stands for. */
  async find(short: string): Promise<(Ref & { readonly name: string }) | undefined> {
    const stored = await this.#stored();
    for (const name of PREFIXES.map((prefix) => prefix + short)) {
      const ref = this.#moved.has(name) ? this.#moved.get(name) : stored?.get(name);
      if (ref) return { name, ...ref };
    }
  }

  /** With null, removes the ref. */
  move(name: string, ref: Ref | null): void {
    this.#moved.set(name, ref);
  }

  /** With an invocation, its `-c` settings come last. */
  async config(invocation?: Invocation): Promise<Config> {
    const config = new Map([...this.place ? await this.facts.config(this.place) : [], ...this.#settings]);
    const args = invocation?.args.map(({ text }) => text) ?? [];
    // The analyser keeps only the last value of a key, but `remote.NAME.push` takes several.
    const given = args.filter((_, at) => args[at - 1] === "-c").map((pair) => pair.split(/=(.*)/s));
    for (const [key, last] of invocation?.git?.config ?? []) {
      const earlier = given.flatMap(([name, value]) => configKey(name) === key && value ? value : []);
      config.set(key, [...config.get(key) ?? [], ...earlier.filter((value) => value !== last), last]);
    }
    return new Map([...config].filter(([, values]) => values.length > 0));
  }

  /** Without values, removes the key. */
  configure(key: string, ...values: string[]): void {
    this.#settings.set(key, values);
  }

  /** Renames a section such as `branch.topic`, or without `to` removes it. */
  async moveSection(from: string, to?: string): Promise<void> {
    for (const [key, values] of await this.config()) {
      if (key.slice(0, key.lastIndexOf(".")) !== from) continue;
      this.configure(key);
      if (to) this.configure(to + key.slice(from.length), ...values);
    }
  }

  #stored(): Promise<ReadonlyMap<string, StoredRef> | undefined> {
    return this.place ? this.facts.refs(this.place) : Promise.resolve(undefined);
  }
}

/** The commit that a revision names now, before the line runs. */
export function commitNamed(dir: string, revision: string): Promise<string | undefined> {
  return tryGit(dir, ["rev-parse", "--quiet", "--verify", "--end-of-options", `${revision}^{commit}`]);
}

/** `commitNamed` for many revisions, in one process. */
export async function commitsNamed(dir: string, revisions: readonly string[]): Promise<(string | undefined)[]> {
  const input = revisions.map((revision) => `${revision}^{commit}\n`).join("");
  const rows = (await git(dir, ["cat-file", "--batch-check=%(objectname)"], { input })).split("\n");
  return revisions.map((_, at) => /^[0-9a-f]+$/.exec(rows[at])?.[0]);
}
