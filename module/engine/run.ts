// One event's way through the gates of the repository that it belongs to.
import type { Decision } from "../decision.ts";
import type { Repository } from "../git/repository.ts";
import type { Event } from "../host/event.ts";
import type { Launch } from "../host/launch.ts";
import { type Context, openContext, requireHook, storeOf } from "./context.ts";
import type { Waivers } from "./stages.ts";

/** What a run is told by the one that hands it an event. */
export interface Handover {
  /** `whole` when the event started in this repository, `part` when it only reaches into it. */
  readonly share: "whole" | "part";
  readonly project: string;
  readonly waived: readonly string[];
}

export interface Run {
  /** For the work tree that the event starts in. */
  readonly context: Context;
  /** What the guard takes for the project. */
  readonly project: string;
  /** Whether another run has the event, and this one only what reaches into its repository. */
  readonly partial: boolean;
  readonly waivers: Waivers;
  /** What runs scoped to these other repositories make of their part of the event. */
  handOver(repositories: readonly Repository[]): Promise<Decision[]>;
}

/** The gates of one hook event. Each decision is one gate's. */
export type Handler = (event: Event, run: Run) => Promise<readonly Decision[]>;

/** An event as it arrived. */
export interface Arrival {
  readonly event: Event;
  /** The host's payload, to hand over. */
  readonly payload: string;
  readonly launch: Launch;
  readonly handover?: Handover;
  readonly resident?: boolean;
}

/** The context of the repository that the hook's grant covers. */
export function launchContext({ event, launch, handover, resident }: Arrival): Promise<Context> {
  const { host, home, tmpdir, pluginRoot, dataDir, organisationPolicy } = launch;
  return openContext({
    host,
    session: event.session,
    call: event.call,
    home,
    tmpdir,
    pluginRoot,
    dataDir,
    organisationPolicy,
    deadline: Date.now() + launch.budgetMs,
    handedOver: handover !== undefined,
    resident,
    progress: host === "claude" && launch.attended && !resident ? progressNotes(launch, event.session) : undefined,
  }, launch);
}

/** Tells the status line of long work. A note that cannot be written is no loss. */
function progressNotes(launch: Launch, session: string): (text: string) => void {
  return (text) =>
    void import("../marker/progress.ts")
      .then(({ noteProgress }) => noteProgress(storeOf(launch.repository, launch), session, text)).catch(() => {});
}

export function isForeign(repository: Repository, context: Context): boolean {
  return repository.commonDir !== context.repository?.commonDir;
}

/** Runs `handler` for the repository that the event starts in, here if the grant covers it. */
export async function route(arrival: Arrival, home: Context, handler: Handler): Promise<readonly Decision[]> {
  const { event, launch, handover } = arrival;
  const partial = handover?.share === "part";
  const waivers: Waivers = async () => handover?.waived ?? (await import("./settle.ts")).waiversFor(event, home);
  const start = partial ? home.repository : await home.findRepository(event.cwd) ?? home.repository;
  const project = partial ? handover.project : start?.root ?? launch.dir;

  async function handOver(repositories: readonly Repository[], share: Handover["share"] = "part"): Promise<Decision[]> {
    if (repositories.length === 0 || partial) return [];
    requireHook(home);
    const { handTo } = await import("./handover.ts");
    return await handTo(repositories, { share, project, waived: await waivers() }, { arrival, home });
  }

  if (start && isForeign(start, home)) {
    if (handover) throw new Error(`the hook's grant does not cover the repository "${start.root}"`);
    return await handOver([start], "whole");
  }
  const context = start && start.root !== home.repository?.root ? await home.at(start) : home;
  return await handler(event, { context, project, partial, waivers, handOver });
}
