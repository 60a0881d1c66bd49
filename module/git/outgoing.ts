import type { Repository } from "./repository.ts";

/** A commit that a line will make. */
export interface PlannedCommit {
  readonly kind: "commit";
  readonly repository: Repository;
  /** The commit that it will sit on; undefined for a root commit. */
  readonly parent: string | undefined;
  /** The tree that it will hold, already written as an object; undefined when an earlier command makes it unknown. */
  readonly tree: string | undefined;
  /** The best guess at `tree`: what it would be if those earlier commands changed nothing. */
  readonly likelyTree: string;
  /** Parts that only running the line would reveal stand as their source text. */
  readonly message: string;
  /** When `tree` is unknown: the files that earlier commands plainly write, relative to the root. */
  readonly written?: readonly string[];
  /** Set when `message` holds only part of the message. */
  readonly messageUnknown?: boolean;
  /** In git's pre-commit hook: the tree that was staged before the project's own hook ran. */
  readonly stagedTree?: string;
  /** Set when the line may write files after the commit. */
  readonly writesAfter?: boolean;
  /** The other parents of a merge. */
  readonly merged?: readonly string[];
  /** Files, folders and wildcards that the line itself rewrites first, so `likelyTree` says nothing about them. */
  readonly rewritten?: readonly string[];
}

/** A ref on the remote, and the commit that it is to get. */
export interface Target {
  /** The name on the remote, such as "refs/heads/topic". */
  readonly ref: string;
  /** For a commit that the line has yet to make, a stand-in with the same tree, parent and message. */
  readonly tip: string;
}

/** A pushed tip that brings new commits, and that no other pushed tip contains. */
export interface RefUpdate extends Target {
  /** The ancestors of `tip` that the remote has, less those that another of them contains. Newest first. */
  readonly bases: readonly string[];
  /** The first of `bases`; undefined when the remote has nothing of this history. */
  readonly base: string | undefined;
}

/** What a remote is about to get. Its size is in step with the history, however many refs share that history. */
export interface Transfer {
  /** The tips to check and review. Undefined when an earlier command or an unknown word hides what is sent. */
  readonly updates: readonly RefUpdate[] | undefined;
  /** Every commit that the remote is not known to have, once, newest first. */
  readonly commits: readonly string[];
}

/** A push that a line will make. Dry runs and deletions are none. */
export interface PlannedPush extends Transfer {
  readonly kind: "push";
  readonly repository: Repository;
  /** A remote's name, or a URL. */
  readonly remote: string;
  /** Every ref that the push sets, with or without new commits. */
  readonly targets: readonly Target[];
  /** The ids of the annotated tags that leave, whether or not their commits are new. */
  readonly tags?: readonly string[];
  /** Set when the line first takes in the remote's commits: `updates` then has the new work, but not the tree that leaves. */
  readonly afterPull?: boolean;
  /** For `git subtree push`: further commits, of which only the message and the changes in `folder` leave. */
  readonly subtree?: { readonly folder: string; readonly commits: readonly string[] };
}

/** A pull request that is opened, marked ready or merged. Only `gh pr create` without `--head` transfers commits. */
export interface PlannedPullRequest extends Transfer {
  readonly kind: "pr";
  readonly repository: Repository;
  readonly verb: "create" | "ready" | "merge";
  /** The number, URL or branch that names the pull request, or the `--head` of a new one. */
  readonly selector?: string;
  /** Set when `selector` is GraphQL's id for the pull request. */
  readonly byNodeId?: boolean;
  /** The title and text of a new one. Parts that only running the line would reveal stand as their source text. */
  readonly description?: string;
  /** `--base` */
  readonly base?: string;
  /** `--repo`, or the `GH_REPO` that the line sets. */
  readonly repo?: string;
  /** Set when only running the line would tell the value of `selector`, `base` or `repo`. */
  readonly nameUnknown?: boolean;
  /** What HEAD will be by then; undefined when that is unknown. */
  readonly head: string | undefined;
}

/** What the gates on content judge, whether an agent's command, a git hook or CI brings it. */
export type Outgoing = PlannedCommit | PlannedPush | PlannedPullRequest;
