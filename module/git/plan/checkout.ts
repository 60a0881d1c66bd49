// The state of one work tree while a line is played.
import { ifExists } from "../../marker/files.ts";
import type { Word } from "../../shell/types.ts";
import type { Repository } from "../repository.ts";
import { git, tryGit } from "../run.ts";
import { commitNamed, type Refs } from "./refs.ts";
import { ScratchIndex } from "./scratch_index.ts";

export interface Checkout {
  readonly repository: Repository;
  readonly refs: Refs;
  readonly index: ScratchIndex;
  /** The full name of the current branch; undefined when HEAD is detached. */
  branch: string | undefined;
  /** The commit that the index rests on. It stays behind when HEAD moves in a way that is not played. */
  base: string | undefined;
  /** Where HEAD is; undefined when it is unborn or `headLost`. */
  head: string | undefined;
  headLost: boolean;
  indexLost: boolean;
  /** The other parents of a merge in progress. */
  merging: readonly string[];
  /** Files that `git rm` will have deleted, though they are still on disk now. */
  deleted: readonly string[];
  /** Whether the line takes in other commits, by a pull, a merge or a rebase. */
  integrates: boolean;
  /** The remotes that it names for that. */
  readonly pulled: Set<string>;
}

/** `indexPath` is where its scratch index goes. */
export async function openCheckout(repository: Repository, refs: Refs, indexPath: string): Promise<Checkout> {
  const { gitDir } = repository;
  const named = await tryGit(gitDir, ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"]);
  const [head, name] = named?.split("\n") ?? [undefined, await git(gitDir, ["symbolic-ref", "HEAD"])];
  return {
    repository,
    refs,
    index: new ScratchIndex(repository, indexPath, `${gitDir}/index`),
    branch: name?.startsWith("refs/") ? name : undefined,
    base: head,
    head,
    headLost: false,
    indexLost: false,
    merging: mergeHeads(repository),
    deleted: [],
    integrates: false,
    pulled: new Set(),
  };
}

export function mergeHeads({ gitDir }: Repository): string[] {
  return ifExists(() => Deno.readTextFileSync(`${gitDir}/MERGE_HEAD`))?.match(/\S+/g) ?? [];
}

/** Moves HEAD, and its branch with it. Undefined is somewhere unknown. */
export function moveHead(checkout: Checkout, commit: string | undefined): void {
  checkout.head = commit;
  checkout.headLost = commit === undefined;
  if (checkout.branch) checkout.refs.move(checkout.branch, { commit });
}

/** The commit that a revision will name at this point of the line; undefined when it names none, or is unknowable. */
export async function revision(checkout: Checkout, word: Word): Promise<string | undefined> {
  if (!word.known || checkout.refs.lost) return undefined;
  const [, name, steps] = /^([^~^]*)(.*)$/s.exec(word.text)!;
  const ref = name === "HEAD" || name === "@" ? { commit: checkout.head } : await checkout.refs.find(name);
  if (ref && (ref.commit === undefined || steps === "")) return ref.commit;
  return commitNamed(checkout.repository.gitDir, (ref?.commit ?? name) + steps);
}
