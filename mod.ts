/**
 * The parts of Harness that other programs can use: the guard, decisions and markers.
 *
 * ```ts
 * import assert from "assert";
 * import { analyse, DEFAULT_POLICY, gitFacts, guardLine } from "./mod.ts";
 *
 * const [home, project] = ["/home/me", "/home/me/project"];
 * const line = await analyse("sudo sh -c 'terraform destroy'", { cwd: project, home });
 * const decision = await guardLine(line, { home, project, policy: DEFAULT_POLICY.guard, facts: gitFacts() });
 * assert.equal(decision.kind, "confirm");
 * ```
 *
 * @module
 */
export { DEFAULT_POLICY } from "./module/gates/mod.ts";
export type { Policy } from "./module/policy/policy.ts";
export { combine, type Decision, describe, isObjection, type Objection } from "./module/core/decision.ts";
export { gitFacts } from "./module/git/facts/mod.ts";
export { findRepository, type Repository } from "./module/git/repository.ts";
export { guardEdit } from "./module/gates/guard/edit.ts";
export type { Facts } from "./module/git/facts/types.ts";
export { guardLine } from "./module/gates/guard/guard.ts";
export type { GuardContext, GuardPlaces } from "./module/gates/guard/types.ts";
export type { Event } from "./module/core/event.ts";
export type { Draft, Marker, MarkerKind, Outcome } from "./module/marker/marker.ts";
export { Store } from "./module/marker/store.ts";
export { analyse } from "./module/shell/analyse.ts";
export type { Invocation, Line, ShellContext, Word } from "./module/shell/types.ts";
