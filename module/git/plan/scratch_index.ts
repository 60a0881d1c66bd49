import { ifExists } from "../../marker/files.ts";
import { useOwnObjects } from "../objects.ts";
import type { Repository } from "../repository.ts";
import { runGit } from "../run.ts";
import type { Finished } from "../../process/spawn.ts";

/** A scratch index must not fire the user's hooks, nor leave a shared index behind. */
const QUIET = ["-c", "core.hooksPath=/dev/null", "-c", "core.splitIndex=false"];

export interface IndexOptions {
  /** Where relative paths start. Default: the root. */
  readonly dir?: string;
  readonly input?: string;
}

/** An index of our own, in which files can be staged without touching the user's. */
export class ScratchIndex {
  #source: string | undefined;

  /** It starts as a copy of the index at `source`, or empty. The copy is made at first use. */
  constructor(readonly repository: Repository, readonly path: string, source?: string) {
    this.#source = source;
    useOwnObjects(repository);
  }

  run(args: readonly string[], { dir, input }: IndexOptions = {}): Promise<Finished> {
    const source = this.#source;
    this.#source = undefined;
    if (source) {
      ifExists(() => {
        // Git distrusts entries that are as new as the index itself, so the copy must not look newer.
        const { mtime } = Deno.statSync(source);
        Deno.copyFileSync(source, this.path);
        Deno.utimeSync(this.path, mtime!, mtime!);
      });
    }
    const { root, gitDir } = this.repository;
    const env = { GIT_INDEX_FILE: this.path, GIT_DIR: gitDir, GIT_WORK_TREE: root };
    return runGit(dir ?? root, [...QUIET, ...args], { env, input });
  }

  /** Runs a command that takes pathspecs, of any number. With none it runs without. */
  runOn(args: readonly string[], pathspecs: readonly string[], dir?: string): Promise<Finished> {
    if (pathspecs.length === 0) return this.run(args, { dir });
    const input = pathspecs.map((each) => `${each}\0`).join("");
    return this.run([...args, "--pathspec-from-file=-", "--pathspec-file-nul"], { dir, input });
  }

  /** Undefined while the index has conflicts. */
  async writeTree(): Promise<string | undefined> {
    const { code, stdout, stderr } = await this.run(["write-tree"]);
    if (code === 0) return stdout.trim();
    if (stderr.includes("unmerged")) return undefined;
    throw new Error(`Cannot read the index of "${this.repository.root}": ${stderr.trim()}`);
  }
}
