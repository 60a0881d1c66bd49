import type { Policy } from "../config/policy.ts";
import { loadPolicy, NO_POLICY, type PolicySighting, type PolicyState } from "../config/state.ts";
import type { Repository } from "../git/repository.ts";
import type { Host } from "../host/event.ts";
import type { LogEntry } from "../marker/log.ts";
import { Store } from "../marker/store.ts";
import { shellQuote } from "../text.ts";

/** Who is asking, and what is the same wherever the question leads. */
export interface Caller {
  /** "git" is a git hook, and "cli" a `harness` command. */
  readonly host: Host | "git" | "cli";
  readonly session: string;
  /** The host's id for the tool call; "" outside one. */
  readonly call: string;
  readonly home: string;
  readonly tmpdir?: string;
  readonly pluginRoot: string;
  readonly dataDir: string;
  /** The path of an organisation's compiled policy. */
  readonly organisationPolicy?: string;
  /** When all work must have ended, as from `Date.now()`. */
  readonly deadline: number;
  /** Set when this run was handed the event by one in another repository, where the user's terminal is. */
  readonly handedOver?: boolean;
  /** Set in the resident worker, which only clears calls that need no slow work and no change of state. */
  readonly resident?: boolean;
  /** Tells a person at a terminal what long work is under way. */
  readonly progress?: (text: string) => void;
}

/** All that a gate needs to know beside the event. */
export interface Context extends Caller {
  readonly repository: Repository | undefined;
  readonly store: Store;
  /** The policy in force, under the organisation's if there is one. */
  readonly policy: Policy;
  readonly policyState: PolicyState;
  /** The repository that holds `dir`, which may lie outside the grant. Answers are remembered. */
  findRepository(dir: string): Promise<Repository | undefined>;
  /** The context for a work tree of the same clone, with its policy checked against its file. */
  at(repository: Repository): Promise<RepositoryContext>;
  log(entry: LogEntry): Promise<void>;
}

export interface RepositoryContext extends Context {
  readonly repository: Repository;
}

export function inRepository(context: Context): context is RepositoryContext {
  return context.repository !== undefined;
}

/** Thrown in the resident worker at work that only the command hook may do. */
export class LeftToHook extends Error {}

/** Call this before slow work, or a change of state that must happen once. It returns only in a command hook. */
export function requireHook(context: Caller): void {
  if (context.resident) throw new LeftToHook();
}

/** What the user types, in the terminal of the session's project, to run `harness <words>` on this repository. */
export function userCommand(context: Context, words: string): string {
  const elsewhere = context.handedOver && context.repository;
  return `harness ${elsewhere ? `-C ${shellQuote(elsewhere.root)} ` : ""}${words}`;
}

/** Where a run starts. */
export interface Origin {
  readonly dir: string;
  readonly repository: Repository | undefined;
  readonly sighting: PolicySighting;
}

export function storeOf(repository: Repository | undefined, caller: Pick<Caller, "host" | "dataDir">): Store {
  return new Store(`${repository?.commonDir ?? caller.dataDir}/harness`, caller.host);
}

/** `policy` under the caller's organisation's, if there is one. */
export async function withOrganisation(policy: Policy, { organisationPolicy }: Caller): Promise<Policy> {
  if (!organisationPolicy) return policy;
  const { underOrganisation } = await import("../config/tighten.ts");
  return underOrganisation(JSON.parse(Deno.readTextFileSync(organisationPolicy)), policy);
}

export function openContext(caller: Caller, origin: Origin): Promise<Context> {
  const store = storeOf(origin.repository, caller);
  const repositories = new Map([[origin.dir, Promise.resolve(origin.repository)]]);
  const checked = new Map<string, Promise<Context>>();

  function findRepository(dir: string): Promise<Repository | undefined> {
    return repositories.getOrInsertComputed(
      dir,
      async () => (await import("../git/repository.ts")).findRepository(dir),
    );
  }

  function at(repository: Repository): Promise<RepositoryContext> {
    // A file's age can hide a change, but its absence needs no second look.
    const absent = repository.root === origin.repository?.root && ["never", "none"].includes(origin.sighting);
    const context = checked.getOrInsertComputed(
      repository.root,
      () => open(repository, absent ? origin.sighting : "unknown"),
    );
    return context as Promise<RepositoryContext>;
  }

  async function log(entry: LogEntry): Promise<void> {
    (await import("../marker/log.ts")).appendLog(store, { ...entry, session: caller.session || undefined });
  }

  async function open(repository: Repository | undefined, sighting: PolicySighting): Promise<Context> {
    const policyState = repository ? await loadPolicy(repository, store, sighting) : NO_POLICY;
    const policy = await withOrganisation(policyState.policy, caller);
    return { ...caller, repository, store, policy, policyState, findRepository, at, log };
  }

  return origin.repository && origin.sighting === "unknown"
    ? at(origin.repository)
    : open(origin.repository, origin.sighting);
}
