// The policy in force in a work tree: the trusted copy, compiled to JSON in the store.
import type { Repository } from "../git/repository.ts";
import type { MarkerKind } from "../marker/marker.ts";
import type { Store } from "../marker/store.ts";
import { basename } from "../core/paths.ts";
import { DEFAULT_POLICY, type Policy } from "./policy.ts";

export interface PolicyState {
  /**
   * - `active`: the file, or its absence, is what holds.
   * - `untrusted`: nobody has trusted this clone, so only the file's restrictions hold.
   * - `waiting`: the file adds a command or loosens something, so the trusted copy holds, with the file's restrictions.
   * - `broken`: the file has errors, so the last good policy holds.
   */
  readonly status: "active" | "untrusted" | "waiting" | "broken";
  /** The file's text when this was worked out; null when there was no file. */
  readonly source: string | null;
  readonly policy: Policy;
  /** The last policy that a person trusted, or that only tightened one. */
  readonly trusted?: Policy;
  /** The errors of a broken file, or the changes that wait. */
  readonly details: readonly string[];
  /** Whether the user has been told of this status. */
  readonly told?: boolean;
}

/** One for each work tree. hooks/locate.sh compares its file's age with the policy file's. */
export const POLICY_STATE: MarkerKind<PolicyState> = { name: "policy", permanent: true };
/** The policy that a person last trusted in the clone, from which a new work tree starts. */
export const TRUST: MarkerKind<Policy> = { name: "trust", permanent: true };
export const CLONE = "clone";

export const NO_POLICY: PolicyState = { status: "active", source: null, policy: DEFAULT_POLICY, details: [] };

/** What a hook's command line saw: that there never was a policy file, that there is none now, or that it is older than the compiled copy. */
export type PolicyFreshness = "never" | "none" | "unchanged" | "unknown";

/** Names a work tree among those of its clone. */
export function worktreeId(repository: Repository): string {
  return repository.gitDir === repository.commonDir ? "main" : `linked-${basename(repository.gitDir)}`;
}

/** The policy in force. Unless `freshness` shows that the compiled copy is current, the file is read and compared. */
export async function loadPolicy(
  repository: Repository,
  store: Store,
  freshness: PolicyFreshness,
): Promise<PolicyState> {
  if (freshness === "never") return NO_POLICY;
  const state = store.read(POLICY_STATE, worktreeId(repository))?.data;
  if (state && freshness === (state.source === null ? "none" : "unchanged")) return state;
  if (!state && freshness === "none" && !store.has(TRUST, CLONE)) return NO_POLICY;
  const { refreshPolicy } = await import("./refresh.ts");
  return await refreshPolicy(repository, store, state);
}
