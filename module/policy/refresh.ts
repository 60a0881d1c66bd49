import type { Repository } from "../git/repository.ts";
import { readWorkFile } from "../git/worktree.ts";
import type { Store } from "../marker/store.ts";
import { messageOf } from "../core/text.ts";
import type { Parsed } from "./parse.ts";
import { DEFAULT_POLICY, type Policy, POLICY_FILE } from "./policy.ts";
import { CLONE, NO_POLICY, POLICY_STATE, type PolicyState, TRUST, worktreeId } from "./state.ts";

const MAX_POLICY_BYTES = 256 * 1024;

/** The policy file as it is now. */
export interface PolicyFile {
  /** Its text, or null when there is none. For a file that cannot be read, the reason. */
  readonly source: string | null;
  parse(): Promise<Parsed>;
}

export async function readPolicyFile(repository: Repository): Promise<PolicyFile> {
  try {
    const source = await readWorkFile(repository.root, POLICY_FILE, MAX_POLICY_BYTES) ?? null;
    return {
      source,
      parse: async () =>
        source === null ? { kind: "policy", policy: DEFAULT_POLICY } : (await import("./parse.ts")).parsePolicy(source),
    };
  } catch (error) {
    const source = messageOf(error);
    return { source, parse: () => Promise.resolve({ kind: "problems", problems: [source] }) };
  }
}

/** Brings the compiled copy up to date with the file, as far as trust allows. */
export async function refreshPolicy(repository: Repository, store: Store, old?: PolicyState): Promise<PolicyState> {
  const file = await readPolicyFile(repository);
  const trusted = old?.trusted ?? store.read(TRUST, CLONE)?.data;
  if (file.source === null && !old && !trusted) return NO_POLICY;
  const next = old?.source === file.source ? old : await judge(file, trusted, old);
  // Saved even when unchanged, to be newer than the file again. A `harness trust` in the meantime is not undone.
  store.attempt("save the compiled policy", () =>
    store.update(POLICY_STATE, worktreeId(repository), (current) => ({
      data: current && current.data.source === file.source ? current.data : next,
    })));
  return next;
}

async function judge(file: PolicyFile, trusted: Policy | undefined, old?: PolicyState): Promise<PolicyState> {
  const { source } = file;
  const parsed = await file.parse();
  if (parsed.kind === "problems") {
    const policy = old?.policy ?? trusted ?? DEFAULT_POLICY;
    return { status: "broken", source, policy, trusted, details: parsed.problems };
  }
  if (!trusted && source === null) return NO_POLICY;
  const [{ loosenings }, { withRestrictions }] = await Promise.all([import("./loosening.ts"), import("./tighten.ts")]);
  const details = loosenings(trusted ?? DEFAULT_POLICY, parsed.policy);
  if (trusted && details.length === 0) {
    return { status: "active", source, policy: parsed.policy, trusted: parsed.policy, details };
  }
  const policy = withRestrictions(trusted ?? DEFAULT_POLICY, parsed.policy);
  return { status: trusted ? "waiting" : "untrusted", source, policy, trusted, details };
}

/** Puts `policy`, parsed from `source`, in force on a person's word. */
export function trustPolicy(repository: Repository, store: Store, source: string | null, policy: Policy): void {
  store.locked(() => {
    store.write(TRUST, CLONE, { data: policy });
    // Other work trees that were held back start again from what is trusted now.
    for (const { subject, data } of store.list(POLICY_STATE)) {
      if (data.status !== "active") store.remove(POLICY_STATE, subject);
    }
    const data: PolicyState = { status: "active", source, policy, trusted: policy, details: [] };
    store.write(POLICY_STATE, worktreeId(repository), { data });
  });
}
