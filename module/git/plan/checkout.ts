// The state of one work tree while a line is simulated.
import { ifExists } from "../../marker/files.ts";
import type { Repository } from "../repository.ts";
import { type HeadState, readHead } from "./head.ts";
import type { Refs } from "./refs.ts";
import { ScratchIndex } from "./scratch_index.ts";

export interface Checkout extends HeadState {
  readonly repository: Repository;
  readonly index: ScratchIndex;
  indexUnknown: boolean;
  /** The other parents of a merge in progress. */
  merging: readonly string[];
  /** Files that `git rm` will have deleted, though they are still on disk now. */
  deleted: readonly string[];
  /** Whether the line takes in other commits, by a pull, a merge or a rebase. */
  integrates: boolean;
  /** The remotes that those commits come from, where the line names them. */
  readonly pulled: Set<string>;
}

/** `indexPath` is where its scratch index goes. */
export async function openCheckout(repository: Repository, refs: Refs, indexPath: string): Promise<Checkout> {
  const head = await readHead(refs, { dir: repository.gitDir });
  if (head.headUnknown) throw new Error(`Cannot read HEAD in "${repository.root}"`);
  return {
    ...head,
    repository,
    index: new ScratchIndex(repository, indexPath, `${repository.gitDir}/index`),
    indexUnknown: false,
    merging: mergeHeads(repository),
    deleted: [],
    integrates: false,
    pulled: new Set(),
  };
}

export function mergeHeads({ gitDir }: Repository): string[] {
  return ifExists(() => Deno.readTextFileSync(`${gitDir}/MERGE_HEAD`))?.match(/\S+/g) ?? [];
}
