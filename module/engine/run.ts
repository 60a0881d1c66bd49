// Finds the repository that a host's event starts in, and hands the event over when that lies outside the hook's grant.
import { type Decision, isObjection } from "../core/decision.ts";
import type { Event } from "../core/event.ts";
import { type Context, requireHook } from "../gate.ts";
import type { Repository } from "../git/repository.ts";
import { endApprovedCall, grantsCovering } from "../marker/approvals.ts";
import { dispatch } from "./dispatch.ts";
import { inOtherWorkTrees, noteReportedVisits, reportVisits, shareVisits } from "./turn.ts";
import type { Overrides } from "./settle.ts";
import type { IsApproved } from "./walk.ts";

/** What a hook is told by the one that hands it an event. */
export interface Handover {
  /** `whole` when the event started in this repository, `part` when it only reaches into it. */
  readonly share: "whole" | "part";
  readonly project: string;
  /** The user's overrides, which lie in the first hook's store. */
  readonly overrides: Overrides;
}

/** An event, with what the host's side knows about other clones. */
export interface Arrival {
  readonly event: Event;
  /** Set when another hook handed the event to this one. */
  readonly handover?: Handover;
  /** Runs the same hook in each of these clones, under the grant for that one. */
  handTo(repositories: readonly Repository[], handover: Handover): Promise<Decision[]>;
}

/** The decisions of all gates on the event. `home` is the context of the repository that the hook's grant covers. */
export async function route({ event, handover, handTo }: Arrival, home: Context): Promise<Decision[]> {
  if (event.kind === "command") endApprovedCall(home.store, home);
  // A hook that was killed during a check has left its checkout behind.
  if (home.store.list({ name: "checkout" }).length > 0) {
    await (await import("../marker/checkouts.ts")).removeAbandonedCheckouts(home.store);
  }
  const partial = handover?.share === "part";
  const start = partial ? home.repository : await home.findRepository(event.cwd) ?? home.repository;
  const project = partial ? handover.project : start?.root ?? home.project;
  const overrides = async (): Promise<Overrides> =>
    handover?.overrides ?? (await import("./settle.ts")).overridesFor(event, home);
  const isApproved: IsApproved = async (objection) => {
    const { grants, key } = await overrides();
    return grantsCovering(grants, objection, key).length > 0;
  };

  const handed = new Set<string>();

  /** Each clone gets the event once. */
  async function handOver(repositories: readonly Repository[], share: Handover["share"] = "part"): Promise<Decision[]> {
    const clones = repositories.filter(({ commonDir }) => !handed.has(commonDir));
    if (clones.length === 0 || partial) return [];
    requireHook(home);
    for (const { commonDir } of clones) handed.add(commonDir);
    const decisions = await handTo(clones, { share, project, overrides: await overrides() });
    noteReportedVisits(decisions, clones, home);
    return decisions;
  }

  const isTurnEvent = event.kind === "prompt" || event.kind === "stop";
  const own = { ...home, project, partial, handOver };

  async function atStart(event: Event): Promise<Decision[]> {
    if (partial && isTurnEvent) return [];
    if (start && start.commonDir !== home.repository?.commonDir) {
      if (handover) throw new Error(`the hook's grant does not cover the repository "${start.root}"`);
      return await handOver([start], "whole");
    }
    const context = start && start.root !== home.repository?.root ? await home.at(start) : home;
    return await dispatch(event, { ...context, project, partial, handOver }, isApproved);
  }

  if (event.kind === "stop") {
    if (event.planMode) return [];
    shareVisits(event, home);
  }
  const decisions = event.kind === "prompt" && /^\W*harness /.test(event.text)
    ? await (await import("./user_command.ts")).onUserCommand(event, own)
    : [];
  if (decisions.some(isObjection)) return decisions;
  const isCommand = decisions.some(({ kind }) => kind === "context");
  decisions.push(...await atStart(event.kind === "prompt" ? { ...event, isCommand } : event));
  if (isTurnEvent && !event.agent && (event.kind === "stop" || !decisions.some(isObjection))) {
    decisions.push(...await inOtherWorkTrees(event, own, partial ? undefined : start));
  }
  if (event.kind === "command") shareVisits(event, home);
  return handover ? [...decisions, reportVisits(own)] : decisions;
}
