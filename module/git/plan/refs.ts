import type { Repository } from "../repository.ts";
import { git, splitNul, tryGit } from "../run.ts";

export interface Ref {
  /** Undefined when an earlier command moves it to somewhere unknown. */
  readonly commit: string | undefined;
  /** The id of an annotated tag. */
  readonly tag?: string;
}

/** A clone's refs and configuration, as the line has left them so far. Each is read only when it is first needed. */
export class Refs {
  /** Set once any ref may have moved. */
  lost = false;
  readonly #dir: string;
  readonly #moved = new Map<string, Ref | null>();
  readonly #settings = new Map<string, string[]>();
  #stored?: Promise<Map<string, Ref>>;
  #config?: Promise<Map<string, string[]>>;

  constructor(repository: Repository) {
    this.#dir = repository.gitDir;
  }

  /** By full name. */
  async all(): Promise<Map<string, Ref>> {
    const refs = new Map(await (this.#stored ??= readRefs(this.#dir)));
    for (const [name, ref] of this.#moved) {
      if (ref) refs.set(name, ref);
      else refs.delete(name);
    }
    return refs;
  }

  /** The ref that a short name stands for, in git's order of preference. */
  async find(short: string): Promise<(Ref & { readonly name: string }) | undefined> {
    const refs = await this.all();
    const name = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"].map((prefix) => prefix + short)
      .find((each) => refs.has(each));
    return name === undefined ? undefined : { name, ...refs.get(name)! };
  }

  /** With null, removes it. */
  move(name: string, ref: Ref | null): void {
    this.#moved.set(name, ref);
  }

  /** Every value of each key, whose section and name are in lower case. */
  async config(): Promise<Map<string, string[]>> {
    return new Map([...await (this.#config ??= readConfig(this.#dir)), ...this.#settings]);
  }

  configure(key: string, value: string): void {
    this.#settings.set(key, [value]);
  }
}

async function readRefs(dir: string): Promise<Map<string, Ref>> {
  const format = "--format=%(refname) %(objectname) %(objecttype) %(*objectname) %(*objecttype)";
  const refs = new Map<string, Ref>();
  for (const row of (await git(dir, ["for-each-ref", format])).split("\n")) {
    const [name, id, type, target, targetType] = row.split(" ");
    if (type === "commit") refs.set(name, { commit: id });
    else if (targetType === "commit") refs.set(name, { commit: target, tag: id });
    else if (targetType === "tag") refs.set(name, { commit: await commitNamed(dir, id), tag: id });
  }
  return refs;
}

async function readConfig(dir: string): Promise<Map<string, string[]>> {
  const config = new Map<string, string[]>();
  for (const record of splitNul(await git(dir, ["config", "--list", "-z"]))) {
    const [key, value = "true"] = record.split("\n", 2);
    config.getOrInsert(key, []).push(value);
  }
  return config;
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
