// The policy file with the keys of all gates.
import type { Repository } from "../git/repository.ts";
import type { Store } from "../marker/store.ts";
import { changesNeedingTrust } from "../policy/keys.ts";
import * as parse from "../policy/parse.ts";
import type { Policy } from "../policy/policy.ts";
import * as refresh from "../policy/refresh.ts";
import { KEYS } from "./keys.ts";
import { RELEASE } from "./policy_in_force.ts";

/** Validates the text of a policy file. `file` names it in the problems. */
export function parsePolicy(source: string, file?: string): parse.Parsed {
  return parse.parsePolicy(KEYS, source, file);
}

export function readPolicyFile(repository: Repository): Promise<refresh.PolicyFile> {
  return refresh.readPolicyFile(repository, () => Promise.resolve(KEYS));
}

/** One line for each change from `old` to `next` that needs a person's trust. */
export function loosenings(old: Policy, next: Policy): string[] {
  return changesNeedingTrust(KEYS, old, next);
}

/** Puts `policy`, parsed from `source`, in force on a person's word. */
export function trustPolicy(repository: Repository, store: Store, source: string | null, policy: Policy): void {
  refresh.trustPolicy(repository, store, { source, policy, release: RELEASE });
}
