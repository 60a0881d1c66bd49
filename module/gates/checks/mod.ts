// Runs the project's own commands before a commit, a push or the end of a turn.
import type { Decision } from "../../core/decision.ts";
import {
  type Context,
  type GateEvent,
  type GateModule,
  inRepository,
  type OutgoingEvent,
  type Preview,
  type RepositoryContext,
  type SelfTest,
} from "../../gate.ts";

export const keys: GateModule["keys"] = () => import("./keys.ts");
export const diagnose: GateModule["diagnose"] = async (context) => (await import("./diagnose.ts")).diagnose(context);

export async function decide(event: GateEvent, context: Context): Promise<Decision[]> {
  if (!inRepository(context)) return [];
  switch (event.kind) {
    case "commit":
    case "push":
      return [await (await import("./outgoing.ts")).checkOutgoing(event, context)];
    case "harness-command":
      await (await import("./typed_command.ts")).runTypedChecks(event.line, context);
      if (hasStopChecks(context)) (await import("./pause.ts")).expectPause(event.line, context);
      return [];
    case "command-done":
      (await import("./accepted.ts")).acceptAsked(context);
      (await import("./pause.ts")).notePause(context);
      (await import("./typed_command.ts")).dropResults(context);
      return [await (await import("./after_commit.ts")).checkCommitted(context)];
    case "prompt":
    case "stop":
      if (hasStopChecks(context)) return await (await import("./stop.ts")).decideTurn(event, context);
      if (event.kind === "prompt") await (await import("./start.ts")).noteFirstPrompt(event, context);
      return [];
    default:
      return [];
  }
}

function hasStopChecks({ policy }: Context): boolean {
  return policy.checks.some(({ on }) => on.includes("stop"));
}

export async function preview({ outgoing }: OutgoingEvent, context: RepositoryContext): Promise<Preview[]> {
  const checks = await (await import("./preview.ts")).previewChecks(outgoing, context);
  return checks.flatMap(({ name, state }) => state === "not-needed" ? [] : { gate: `check ${name}`, state });
}

export function selfTests(): SelfTest[] {
  return [{
    what: "a commit that fails a check",
    policy: "checks: [{name: doctor, run: exit 1}]",
    files: { "new.js": "broken(\n" },
    command: "git add . && git commit -m test",
    family: "check",
  }];
}
