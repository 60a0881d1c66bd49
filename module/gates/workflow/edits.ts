// Holds a write while an entry gate is open or the workflow is read-only. If neither is so, it starts no process.
import { POLICY_FILE } from "../../policy/policy.ts";
import { combine, type Decision, NONE } from "../../core/decision.ts";
import { type Context, inRepository, type RepositoryContext, requireHook } from "../../gate.ts";
import type { EventBase, EventOf } from "../../core/event.ts";
import type { Invocation, Line } from "../../shell/types.ts";
import { alteration } from "./artifacts.ts";
import { recordOf } from "./run.ts";
import { demandAtEdit, type Position, stateOf } from "./position.ts";
import { readRun, updateRun } from "./state.ts";

export interface Write {
  /** Absolute. For a pattern, a path that it would match. */
  readonly path: string;
  /** Set when all that is made is a folder. */
  readonly folder?: boolean;
  /** What shows its size: an edit tool's input, the text of a command, or that the command removes the file. */
  readonly input?: EventOf<"edit">["input"];
  readonly text?: string;
  readonly removes?: boolean;
}

export function checkEdit(event: EventOf<"edit">, context: RepositoryContext): Promise<Decision> {
  return checkWrites(event.paths.map((path) => ({ path, input: event.input })), event, context);
}

export async function checkShellWrites(line: Line, event: EventOf<"command">, context: Context): Promise<Decision> {
  if (!inRepository(context)) return NONE;
  const { changesNothing, writtenPaths } = await import("../../shell/effects.ts");
  const byRoot = new Map<string, { context: RepositoryContext; writes: Write[] }>();
  for (const invocation of line.invocations) {
    if (invocation.remote || changesNothing(invocation)) continue;
    const place = await contextOf(invocation, context);
    const { writes } = byRoot.getOrInsert(place.repository.root, { context: place, writes: [] });
    if (writtenPaths(invocation).length > 0 || invocation.git?.command === "apply") {
      writes.push(...(await import("./shell_writes.ts")).writesOf(invocation));
    }
  }
  const decisions: Decision[] = [];
  for (const each of byRoot.values()) decisions.push(await checkWrites(each.writes, event, each.context));
  return combine(decisions);
}

/** Each work tree of the clone has its own run. */
async function contextOf(invocation: Invocation, context: RepositoryContext): Promise<RepositoryContext> {
  const dir = invocation.git?.workTree ?? (await import("../../shell/place.ts")).placeOf(invocation);
  const found = dir === undefined ? undefined : await context.findRepository(dir);
  const { root, commonDir } = context.repository;
  return found?.commonDir === commonDir && found.root !== root ? await context.at(found) : context;
}

/** Judges the writes of one call. An empty list stands for a command that may write but does not say where. */
async function checkWrites(all: readonly Write[], event: EventBase, context: RepositoryContext): Promise<Decision> {
  const writes = all.filter(({ path }) => path !== `${context.repository.root}/${POLICY_FILE}`);
  let stored = readRun(context);
  if (stored.kind === "idle" || (all.length > 0 && writes.length === 0)) return NONE;
  const claimed = stored.kind === "running" && writes.length > 0 ? await uncheckedGates(stored, context) : [];
  if (stored.kind === "unstarted" || claimed.length > 0) {
    requireHook(context);
    stored = await (await import("./progress.ts")).refreshRun(context, { byAgent: true, check: true });
    if (stored.kind === "idle") return NONE;
  }

  let decision = NONE;
  if (writes.length > 0 && (stored.kind === "damaged" || claimed.length > 0 || couldObject(stored, context))) {
    decision = await (await import("./refuse_writes.ts")).judgeWrites(writes, stored, { context, claimed, event });
    stored = readRun(context);
  }
  if (stored.kind === "running" && !stored.run.working && decision.kind !== "deny" && !event.planMode) {
    const position = stored;
    context.store.attempt(
      "note the agent's turn",
      () =>
        updateRun(
          context,
          position,
          ({ run }) => ({ ...run, working: true, sessions: run.sessions ?? [event.session] }),
        ),
    );
  }
  return decision;
}

function couldObject(position: Position, { session }: RepositoryContext): boolean {
  const { sessions = [session], finished, planUntold } = position.run;
  return position.workflow.readOnly || sessions.at(-1) !== session || finished === "prompted" || planUntold === true ||
    demandAtEdit(position) !== undefined;
}

/** The gates with a claim to check, and the entry gates whose artifact has changed. */
async function uncheckedGates(position: Position, context: RepositoryContext): Promise<string[]> {
  const skills: string[] = [];
  for (const gate of position.workflow.gates) {
    // The first test spares the other gates a fingerprint of every changed file.
    const claimed = recordOf(position.run, gate.skill).result?.kind === "claimed" &&
      stateOf(position, gate) === "claimed";
    if (claimed || (gate.entry && await alteration(position, gate, context))) skills.push(gate.skill);
  }
  return skills;
}
