// How a hook was started, and the gates' context that follows from it.
import type { Event } from "../core/event.ts";
import { openContext, storeOf } from "../engine/context.ts";
import type { Caller, Context } from "../gate.ts";
import type { Repository } from "../git/repository.ts";
import type { PolicyFreshness } from "../policy/state.ts";
import type { HookName } from "./hook_table.ts";
import type { Host, Surroundings } from "./host.ts";
import { hostNamed, hostValues } from "./mod.ts";

/** What a hook's command line worked out before Deno started. */
export interface Launch extends Surroundings {
  readonly host: Host;
  readonly hook: HookName;
  /** How long the hook may work, which is less than the host waits. */
  readonly budgetMs: number;
  readonly pluginRoot: string;
  readonly dataDir: string;
  /** The repository that the grant covers. */
  readonly repository: Repository | undefined;
  readonly freshness: PolicyFreshness;
  /** The path of an organisation's policy. */
  readonly organisationPolicy?: string;
  /** The folder through which the host takes requests to run an agent. */
  readonly mailbox?: string;
}

/** Reads the arguments that hook_table.ts and hooks/locate.sh pass. */
export function readLaunch(args: readonly string[]): Launch {
  const [name, hook, timeout, dir, pluginRoot, dataDir, root, gitDir, commonDir, freshness, ...optional] = args;
  const [organisationPolicy, mailbox] = optional.map((each) => each || undefined);
  const host = hostNamed(name);
  return {
    host,
    hook: hook as HookName,
    budgetMs: Number(timeout) * 900,
    dir,
    home: Deno.env.get("HOME") || "/",
    attended: host.variables.attended !== undefined && Deno.env.get(host.variables.attended) !== "0",
    pluginRoot,
    dataDir,
    repository: commonDir ? { root, gitDir, commonDir } : undefined,
    freshness: freshness as PolicyFreshness,
    organisationPolicy,
    mailbox,
  };
}

/** The fields of a `Caller` that do not depend on the event. */
export function callerOf(launch: Launch): Omit<Caller, "session" | "call"> {
  const { host, home, pluginRoot, dataDir, organisationPolicy } = launch;
  return {
    host: host.name,
    spawnsAgents: host.spawnsAgents,
    skillPrefix: host.skillPrefix,
    home,
    tmpdir: Deno.env.get("TMPDIR") || undefined,
    pluginRoot,
    dataDir,
    hostDirs: hostValues("settings").map(({ value }) => value),
    organisationPolicy,
    deadline: Date.now() + launch.budgetMs,
  };
}

/** Opens the context of the repository that the hook's grant covers. */
export function launchContext(
  event: Event,
  launch: Launch,
  how: Pick<Caller, "handedOver" | "resident">,
): Promise<Context> {
  const { session, call } = event;
  const caller = { ...callerOf(launch), session, call, ...how };
  // The status line shows these notes. One that cannot be written is no loss.
  const progress = (text: string): void =>
    void import("../marker/progress.ts")
      .then(({ noteProgress }) => noteProgress(storeOf(launch.repository, caller), session, text)).catch(() => {});
  return openContext({
    ...caller,
    readPrompts: async () => (await import("./shared/transcript.ts")).readPrompts(event.transcript, launch.host),
    ...launch.host.callerFields?.(event, launch),
    progress: launch.attended && !how.resident ? progress : undefined,
  }, launch);
}
