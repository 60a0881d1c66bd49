// The policy in force in a work tree. The store keeps the text that was trusted, and caches what it compiles to.
import { basename } from "../core/paths.ts";
import type { Repository } from "../git/repository.ts";
import type { MarkerKind } from "../marker/marker.ts";
import type { Store } from "../marker/store.ts";
import type { PolicyKeys } from "./keys.ts";
import type { Policy } from "./policy.ts";

export interface PolicyState {
  /**
   * - `active`: the file, or its absence, is what holds.
   * - `untrusted`: nobody has trusted this clone, so only the file's restrictions hold.
   * - `waiting`: the file does more than tighten, so the trusted copy holds, with the file's restrictions.
   * - `broken`: the file has errors, so the last good policy holds.
   */
  readonly status: "active" | "untrusted" | "waiting" | "broken";
  /** The file's text when this was worked out; null when there was no file. */
  readonly source: string | null;
  readonly policy: Policy;
  /** The last policy that a person trusted, or that only tightened one. */
  readonly trusted?: Policy;
  /** The text of `trusted`. */
  readonly trustedSource?: string;
  /** For a broken file, the last version without errors, whose restrictions still hold. */
  readonly lastGoodSource?: string;
  /** The errors of the file, or the changes that wait. An active file can have errors that are newer than its trust. */
  readonly details: readonly string[];
  /** Set when anything but a switch of branches brought back an earlier trusted version: what that loosens. */
  readonly loosened?: readonly string[];
  /** The `Compiler.release` that worked all this out from the texts. 0.1.0 stored none, and no `trustedSource`. */
  readonly release?: string;
  /** Whether the user has been told of this status. */
  readonly told?: boolean;
}

/** How this release compiles a policy. */
export interface Compiler {
  /** Changes whenever the same text could compile, or be judged, differently. */
  readonly release: string;
  /** What holds with no file. */
  readonly defaults: Policy;
  /** Loads the keys of all gates, which is slow. */
  keys(): Promise<PolicyKeys>;
}

/** One for each work tree. hooks/locate.sh compares its file's age with the policy file's. */
export const POLICY_STATE: MarkerKind<PolicyState> = { name: "policy", permanent: true };

/**
 * What a hook's command line saw: that the clone never had a policy file, that there is none now, or that the file is
 * older than its stored state.
 */
export type PolicyFreshness = "never" | "none" | "unchanged" | "unknown";

/** Names a work tree among those of its clone. */
export function worktreeId(repository: Repository): string {
  return repository.gitDir === repository.commonDir ? "main" : `linked-${basename(repository.gitDir)}`;
}

export function noPolicy({ defaults, release }: Compiler): PolicyState {
  return { status: "active", source: null, policy: defaults, details: [], release };
}

/** Whether this release can use what `state` has cached. */
export function isCurrent(state: Pick<PolicyState, "release" | "policy">, { release, defaults }: Compiler): boolean {
  return state.release === release && Object.keys(defaults).every((key) => key in state.policy);
}

/** The policy in force. Unless `freshness` shows that the stored state is current, the file is read and compared. */
export async function loadPolicy(
  repository: Repository | undefined,
  store: Store,
  freshness: PolicyFreshness,
  compiler: Compiler,
): Promise<PolicyState> {
  if (!repository || freshness === "never") return noPolicy(compiler);
  const state = store.read(POLICY_STATE, worktreeId(repository))?.data;
  if (state && freshness === (state.source === null ? "none" : "unchanged") && isCurrent(state, compiler)) return state;
  return await (await import("./refresh.ts")).refreshPolicy(repository, store, compiler, state);
}
