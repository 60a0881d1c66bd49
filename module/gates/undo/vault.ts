// The private git dir that holds the saved files of a clone, with an index for each work tree. Its own settings and
// attributes make git take each file byte for byte, whatever filters and line endings the project asks for.
import { tryParse } from "../../core/json.ts";
import type { Repository } from "../../git/repository.ts";
import { git, spawnGit } from "../../git/run.ts";
import { ifExists, makePrivateDir, writeAtomically } from "../../marker/files.ts";
import type { Store } from "../../marker/store.ts";
import { worktreeId } from "../../policy/state.ts";

const ATTRIBUTES = "* -text !eol !filter -ident !working-tree-encoding\n";
/** These override the user's global settings. */
const SETTINGS = `[core]
autocrlf = false
safecrlf = false
fsmonitor = false
hooksPath = /dev/null
ignoreStat = false
checkStat = default
trustctime = true
preloadIndex = true
protectNTFS = false
sparseCheckout = false
splitIndex = false
untrackedCache = false
bigFileThreshold = 512m
looseCompression = 1
`;

export interface VaultOptions {
  readonly input?: string;
  /** Another index than the work tree's. */
  readonly index?: string;
}

export class Vault {
  readonly dir: string;
  /** The folder for this work tree's index and notes. */
  readonly treeDir: string;
  readonly index: string;

  constructor(readonly store: Store, readonly repository: Repository) {
    this.dir = `${store.dir}/undo`;
    this.treeDir = `${this.dir}/trees/${worktreeId(repository)}`;
    this.index = `${this.treeDir}/index`;
  }

  get exists(): boolean {
    return ifExists(() => Deno.lstatSync(`${this.dir}/info/attributes`)) !== undefined;
  }

  /** Runs `work` while no other process writes to the vault. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    return this.store.exclusively("undo", work);
  }

  /** Sets the vault up, or finishes what a killed hook began. */
  async create(): Promise<void> {
    const format = await git(this.repository.root, ["rev-parse", "--show-object-format"]);
    // This also makes a store of an earlier release private.
    this.store.locked(() => makePrivateDir(this.dir));
    for (const name of ["config", "config.lock", "HEAD.lock"]) ifExists(() => Deno.removeSync(`${this.dir}/${name}`));
    const env = { GIT_DIR: this.dir };
    await git(this.dir, ["init", "-q", "--bare", "--template=", "--shared=false", `--object-format=${format}`], {
      env,
    });
    Deno.writeTextFileSync(`${this.dir}/config`, SETTINGS, { append: true });
    writeAtomically(`${this.dir}/info/attributes`, ATTRIBUTES);
  }

  /** Runs git on the work tree, with the vault in place of the user's git dir. What it writes is always a new copy. */
  git(args: readonly string[], { input, index = this.index }: VaultOptions = {}): Promise<string> {
    const { root } = this.repository;
    const env = { GIT_DIR: this.dir, GIT_WORK_TREE: root, GIT_INDEX_FILE: index, GIT_LITERAL_PATHSPECS: "1" };
    return git(root, args, { input, env });
  }

  /** The content of each blob that the vault or the user's git has. */
  async blobs(ids: readonly string[]): Promise<Map<string, Uint8Array>> {
    const objects = `"${`${this.repository.commonDir}/objects`.replace(/["\\]/g, "\\$&")}"`;
    const env = { GIT_DIR: this.dir, GIT_ALTERNATE_OBJECT_DIRECTORIES: objects };
    const { stdout } = await spawnGit(this.dir, ["cat-file", "--batch"], { env, input: `${ids.join("\n")}\n` })
      .output();
    const blobs = new Map<string, Uint8Array>();
    for (let at = 0, end = stdout.indexOf(10); end >= 0; end = stdout.indexOf(10, at)) {
      const [id, type, size] = new TextDecoder().decode(stdout.subarray(at, end)).split(" ");
      at = type === "blob" ? end + Number(size) + 2 : end + 1;
      if (at > stdout.length) break;
      if (type === "blob") blobs.set(id, stdout.subarray(end + 1, at - 1));
    }
    return blobs;
  }

  /** One of this work tree's JSON files. A damaged one counts as absent. */
  readNote<Note>(name: string): Note | undefined {
    return tryParse(ifExists(() => Deno.readTextFileSync(`${this.treeDir}/${name}.json`)) ?? "") as Note | undefined;
  }

  writeNote(name: string, note: unknown): void {
    writeAtomically(`${this.treeDir}/${name}.json`, JSON.stringify(note));
  }
}
