// Compares the policy file with what is trusted, and records trust.
import { messageOf } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import { tryGit } from "../git/run.ts";
import { readWorkFile } from "../git/worktree.ts";
import type { MarkerKind } from "../marker/marker.ts";
import type { Store } from "../marker/store.ts";
import { rememberTrusted, trustedTexts } from "./history.ts";
import type { PolicyKeys } from "./keys.ts";
import type { Parsed } from "./parse.ts";
import { type Policy, POLICY_FILE } from "./policy.ts";
import { type Compiler, isCurrent, noPolicy, POLICY_STATE, type PolicyState, worktreeId } from "./state.ts";

const MAX_POLICY_BYTES = 256 * 1024;

/**
 * What a person last trusted in the clone, from which a new work tree starts. The subject "source" holds the text. 0.1.0
 * kept the compiled policy under "clone".
 */
const TRUST: MarkerKind<string | Policy> = { name: "trust", permanent: true };

/** The policy file as it is now. */
export interface PolicyFile {
  /** Its text, or null when there is none. For a file that cannot be read, the reason. */
  readonly source: string | null;
  parse(): Promise<Parsed>;
}

export async function readPolicyFile(repository: Repository, keys: () => Promise<PolicyKeys>): Promise<PolicyFile> {
  try {
    const source = await readWorkFile(repository.root, POLICY_FILE, MAX_POLICY_BYTES) ?? null;
    return { source, parse: async () => (await import("./parse.ts")).parsePolicy(await keys(), source ?? "") };
  } catch (error) {
    const source = messageOf(error);
    return { source, parse: () => Promise.resolve({ kind: "problems", problems: [source] }) };
  }
}

/** Brings the work tree's stored state, `old`, up to date with the file and the release, as far as trust allows. */
export async function refreshPolicy(
  repository: Repository,
  store: Store,
  compiler: Compiler,
  old?: PolicyState,
): Promise<PolicyState> {
  const file = await readPolicyFile(repository, compiler.keys);
  const holds = (state?: PolicyState): state is PolicyState =>
    state?.source === file.source && isCurrent(state, compiler);
  const cloneTrust = (store.read(TRUST, "clone") ?? store.read(TRUST, "source"))?.data;
  if (file.source === null && !old && cloneTrust === undefined) return noPolicy(compiler);
  const next = holds(old) ? old : await judge(file, { repository, store, compiler, old, cloneTrust });
  // Saved even when unchanged, to be newer than the file again. A `harness trust` in the meantime is not undone.
  store.attempt(
    "save the compiled policy",
    // A command in a host's sandbox cannot save it, and loses nothing by that.
    () =>
      store.isWritable() && store.update(POLICY_STATE, worktreeId(repository), (current) => ({
        data: holds(current?.data) ? current.data : next,
      })),
  );
  return next;
}

interface Stored {
  readonly repository: Repository;
  readonly store: Store;
  readonly compiler: Compiler;
  readonly old: PolicyState | undefined;
  readonly cloneTrust: string | Policy | undefined;
}

async function judge(
  file: PolicyFile,
  { repository: { root }, store, compiler, old, cloneTrust }: Stored,
): Promise<PolicyState> {
  const { judgePolicy, storedTexts } = await import("./judge.ts");
  // A branch may have no policy file. Deleting the file on a branch that has one is another matter.
  const isDeleted = file.source === null && await tryGit(root, ["cat-file", "-e", `HEAD:${POLICY_FILE}`]) !== undefined;
  const earlier = isDeleted ? [] : [...trustedTexts(store), ...typeof cloneTrust === "string" ? [cloneTrust] : []];
  const { loosened, ...next } = await judgePolicy(file, compiler, old, { latest: cloneTrust, earlier });
  if (next.trusted) {
    const texts = [next.trustedSource, old?.trusted && storedTexts(old).trusted];
    store.attempt("remember a trusted policy", () => rememberTrusted(store, texts));
  }
  return loosened && !await cameWithBranch(root) ? { ...next, loosened } : next;
}

/** Whether the policy file is as committed, and no pull, reset or commit has just changed it. */
async function cameWithBranch(root: string): Promise<boolean> {
  const differs = async (...revisions: readonly string[]): Promise<boolean> =>
    Boolean(await tryGit(root, ["diff", "--name-only", ...revisions, "--", POLICY_FILE]));
  if (await differs("HEAD")) return false;
  const action = await tryGit(root, ["log", "-g", "-1", "--no-show-signature", "--format=%gs", "HEAD", "--"]) ?? "";
  // A rebase moves HEAD in several steps.
  const before = /^(?:pull|merge|rebase)\b/.test(action) ? "ORIG_HEAD" : "HEAD@{1}";
  return action.startsWith("checkout:") || !await differs(before, "HEAD");
}

/** Puts a file in force on a person's word. `policy` is what `release` compiled from `source`. */
export function trustPolicy(
  repository: Repository,
  store: Store,
  { source, policy, release }: Pick<PolicyState, "source" | "policy" | "release">,
): void {
  const trustedSource = source ?? "";
  store.locked(() => {
    const inForce = store.list(POLICY_STATE).map(({ data }) => data.trusted && data.trustedSource);
    rememberTrusted(store, [trustedSource, ...inForce]);
    store.write(TRUST, "source", { data: trustedSource });
    store.remove(TRUST, "clone");
    // Other work trees that were held back start again from what is trusted now.
    for (const { subject, data } of store.list(POLICY_STATE)) {
      if (data.status !== "active") store.remove(POLICY_STATE, subject);
    }
    store.write(POLICY_STATE, worktreeId(repository), {
      data: { status: "active", source, policy, trusted: policy, trustedSource, details: [], release },
    });
  });
}
