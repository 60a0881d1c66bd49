// What a commit or a push would meet, without running a check or a review.
import { previewChecks } from "../checks/preview.ts";
import { type Decision, isObjection } from "../decision.ts";
import { planOutgoing } from "../git/plan/mod.ts";
import { checkOutgoing } from "../secrets/outgoing.ts";
import type { RepositoryContext } from "./context.ts";
import { readLine } from "./line.ts";
import { checkTrusted } from "./outgoing.ts";

export interface Prospect {
  readonly gate: string;
  /** `due` is work that the command would set off, and `stops` a refusal or a question that it would surely meet. */
  readonly state: "passed" | "due" | "stops";
  readonly why?: string;
}

/** One entry for each gate that `command` would meet; none when it would commit or send nothing. */
export async function forecast(command: string, context: RepositoryContext, pushHeld?: string): Promise<Prospect[]> {
  const line = await readLine({ command, cwd: context.repository.root }, context);
  const outgoing = (await planOutgoing(line, context)).filter((each) =>
    each.kind !== "push" || each.updates?.length !== 0
  );
  if (outgoing.length === 0) return [];
  const pushes = outgoing.some(({ kind }) => kind === "push");
  const [secrets, checks, review] = await Promise.all([
    checkOutgoing(outgoing, context),
    previewChecks(outgoing, context),
    pushes && context.policy.review?.on.includes("push")
      ? (await import("../review/preview.ts")).previewReview(outgoing, context)
      : undefined,
  ]);
  const trust = checkTrusted(context);
  return [
    prospect("secrets", secrets),
    ...isObjection(trust) ? [prospect("trust", trust)] : [],
    ...pushes && pushHeld ? [{ gate: "workflow", state: "stops", why: pushHeld } as const] : [],
    ...checks.flatMap(({ name, state }) => state === "not-needed" ? [] : { gate: `check ${name}`, state }),
    ...review ? [prospect("review", review)] : [],
  ];
}

function prospect(gate: string, decision: Decision): Prospect {
  return isObjection(decision) ? { gate, state: "stops", why: decision.reason } : { gate, state: "passed" };
}
