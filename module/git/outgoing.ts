import type { Repository } from "./repository.ts";

/** A commit that a line will make. */
export interface PlannedCommit {
  readonly kind: "commit";
  readonly repository: Repository;
  /** The commit that it will sit on; undefined for a root commit. */
  readonly parent: string | undefined;
  /** The tree that it will hold, already in the object store; undefined when an earlier command makes it unknowable. */
  readonly tree: string | undefined;
  /** The best guess at `tree`: what it would be if those earlier commands changed nothing. */
  readonly likelyTree: string;
  /** Parts that only running the line would reveal stand as their source text. */
  readonly message: string;
  /** When `tree` is unknowable: the files that earlier commands plainly write, relative to the root. */
  readonly written?: readonly string[];
  /** Set when `message` is not the whole of it. */
  readonly messageUnknown?: boolean;
  /** The other parents of a merge. */
  readonly merged?: readonly string[];
  /** Files, folders and wildcards that the line itself rewrites first, so `likelyTree` says nothing about them. */
  readonly rewritten?: readonly string[];
}

/** One ref that a push or a pull request will move. */
export interface RefUpdate {
  /** The name on the other side, such as "refs/heads/topic". */
  readonly ref: string;
  /** The commit that leaves. For one that the line has yet to make, a stand-in with the same tree, parent and message. */
  readonly tip: string;
  /** The commits of `tip` that the remote is not known to have, newest first. */
  readonly commits: readonly string[];
  /** The newest commit of `tip` that the remote has; undefined when it has none. */
  readonly base: string | undefined;
}

/** A push that a line will make. Dry runs and deletions are none. */
export interface PlannedPush {
  readonly kind: "push";
  readonly repository: Repository;
  /** A remote's name, or a URL. */
  readonly remote: string;
  /** Only refs with something new; undefined when an earlier command or an unknown word makes them unknowable. */
  readonly updates: readonly RefUpdate[] | undefined;
  /** The ids of the annotated tags that leave, whether or not their commits are new. */
  readonly tags?: readonly string[];
  /** Set when the line first takes in the remote's commits: `updates` then has the new work, but not the tree that leaves. */
  readonly afterPull?: boolean;
}

/** A `gh pr create`, `ready` or `merge`. */
export interface PlannedPullRequest {
  readonly kind: "pr";
  readonly repository: Repository;
  readonly verb: "create" | "ready" | "merge";
  /** The number, URL or branch that names the pull request, or the `--head` of a new one. */
  readonly selector?: string;
  /** `--base` */
  readonly base?: string;
  /** `--repo` */
  readonly repo?: string;
  /** What HEAD will be by then; undefined when that is unknowable. */
  readonly head: string | undefined;
}

/** What the gates on content judge, whether an agent's command, a git hook or CI brings it. */
export type Outgoing = PlannedCommit | PlannedPush | PlannedPullRequest;
