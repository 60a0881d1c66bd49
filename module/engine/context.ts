// Builds the context that gates get.
import type { Decision } from "../core/decision.ts";
import type { Caller, Context, GateEvent, RepositoryContext } from "../gate.ts";
import { useOwnObjects } from "../git/objects.ts";
import type { Repository } from "../git/repository.ts";
import type { LogEntry } from "../marker/log.ts";
import { Store } from "../marker/store.ts";
import type { PolicyKeys } from "../policy/keys.ts";
import type { PolicyFreshness } from "../policy/state.ts";
import { policyInForce } from "./policy_in_force.ts";
import { walk } from "./walk.ts";

/** Where a hook or a command starts. */
export interface Origin {
  readonly dir: string;
  readonly repository: Repository | undefined;
  readonly freshness: PolicyFreshness;
}

export function storeOf(repository: Repository | undefined, caller: Pick<Caller, "host" | "dataDir">): Store {
  return new Store(`${repository?.commonDir ?? caller.dataDir}/harness`, caller.host);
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
    // A file's age can hide a change, but a file that is absent need not be read.
    const absent = repository.root === origin.repository?.root && ["never", "none"].includes(origin.freshness);
    const context = checked.getOrInsertComputed(
      repository.root,
      () => open(repository, absent ? origin.freshness : "unknown"),
    );
    return context as Promise<RepositoryContext>;
  }

  async function log(entry: LogEntry): Promise<void> {
    (await import("./log.ts")).writeLog(store, { ...entry, session: caller.session || undefined });
  }

  async function open(repository: Repository | undefined, freshness: PolicyFreshness): Promise<Context> {
    if (repository) useOwnObjects(repository);
    const context: Context = {
      ...caller,
      ...await policyInForce({ ...caller, repository, store, policyKeys }, freshness),
      repository,
      store,
      project: repository?.root ?? origin.dir,
      partial: false,
      findRepository,
      at,
      handOver: () => Promise.resolve([]),
      raise: (event: GateEvent): Promise<Decision[]> => walk([[event, context]]),
      policyKeys,
      log,
    };
    return context;
  }

  return origin.repository && origin.freshness === "unknown"
    ? at(origin.repository)
    : open(origin.repository, origin.freshness);
}

async function policyKeys(): Promise<PolicyKeys> {
  return (await import("./keys.ts")).KEYS;
}
