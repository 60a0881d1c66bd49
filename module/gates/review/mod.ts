// Has changes reviewed in an independent context before they leave.
import type { Decision } from "../../core/decision.ts";
import {
  type Context,
  type GateEvent,
  type GateModule,
  inRepository,
  isOutgoing,
  type OutgoingEvent,
  type Preview,
  previewOf,
  type RepositoryContext,
  type SelfTest,
} from "../../gate.ts";

export const keys: GateModule["keys"] = () => import("./keys.ts");

export const diagnose: GateModule["diagnose"] = async (context) => {
  const globs = context.policy.review?.exclude ?? [];
  const { missingFiles, unmatchedPatterns } = await import("../../policy/diagnose.ts");
  return [
    ...await unmatchedPatterns("review.exclude", { globs, runsOnMatch: false }, context),
    ...await missingFiles(context.policy.review?.context ?? [], context),
  ];
};

export async function decide(event: GateEvent, context: Context): Promise<Decision[]> {
  if (isOutgoing(event)) {
    return inRepository(context) ? [await (await import("./push.ts")).checkReviewed(event.outgoing, context)] : [];
  }
  switch (event.kind) {
    case "command":
      return (await import("./commands.ts")).checkSkips(event.line);
    case "harness-command":
      return await (await import("./commands.ts")).serveReviews(event.line, context);
    case "user-command": {
      const [verb, action, ...rest] = event.words;
      if (verb !== "review" || action !== "dismiss" || !inRepository(context)) return [];
      return [await (await import("./dismiss.ts")).dismissTyped(rest, context)];
    }
    case "agent-launch":
    case "agent-launched":
    case "agent-stop":
      return await (await import("./agents.ts")).onAgent(event, context);
    default:
      return [];
  }
}

export async function preview({ kind, outgoing }: OutgoingEvent, context: RepositoryContext): Promise<Preview[]> {
  if (kind !== "push" || !context.policy.review?.on.includes("push")) return [];
  return [previewOf("review", await (await import("./push.ts")).previewReview(outgoing, context))];
}

export function selfTests(): SelfTest[] {
  return [{ what: "an unreviewed push", policy: "review: {}", command: "git push origin main", family: "review" }];
}
