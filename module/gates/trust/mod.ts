// Tells the user and the agent when harness.yaml is not in force, and keeps that from looking like a pass.
import { type Decision, isObjection, NONE } from "../../core/decision.ts";
import { type Diagnosis, failed, ok } from "../../core/diagnosis.ts";
import {
  type Context,
  type GateEvent,
  inRepository,
  type OutgoingEvent,
  type Preview,
  previewOf,
  userCommand,
} from "../../gate.ts";
import { POLICY_FILE } from "../../policy/policy.ts";
import { policyTrouble, tellOnce } from "./notices.ts";

export async function decide(event: GateEvent, context: Context): Promise<Decision[]> {
  if (event.kind === "session-start") return await atStart(event.cwd, context);
  if (!inRepository(context)) return [];
  const editsPolicy = "paths" in event && event.paths.includes(`${context.repository.root}/${POLICY_FILE}`);
  switch (event.kind) {
    case "edit":
      if (editsPolicy) await (await import("./edit.ts")).beforePolicyEdit(context);
      return [tellOnce(context)];
    case "edit-done":
      return editsPolicy ? [await (await import("./edit.ts")).afterPolicyEdit(context)] : [];
    case "user-command": {
      const isTrust = /^trust(?: -y| --yes)?$/.test(event.words.join(" "));
      return isTrust ? [await (await import("./typed.ts")).trustByPrompt(context)] : [];
    }
    case "prompt":
    case "command":
      return [tellOnce(context)];
    case "commit":
    case "push":
      return [checkTrusted(context)];
    default:
      return [];
  }
}

async function atStart(cwd: string, context: Context): Promise<Decision[]> {
  const trouble = policyTrouble(context);
  return [
    ...trouble ? [{ kind: "context", text: `harness: ${trouble}` } as const, tellOnce(context)] : [],
    ...(await misplaced(context, cwd)).map((each): Decision => ({
      kind: "context",
      text: `harness: ${each}`,
      notice: `harness: ${each}`,
    })),
  ];
}

async function misplaced(context: Context, cwd?: string): Promise<string[]> {
  return await (await import("../../policy/misplaced.ts")).misplacedPolicies(context, cwd);
}

export async function diagnose(context: Context): Promise<Diagnosis[]> {
  const { status, source } = context.policyState;
  const trouble = policyTrouble(context);
  const remedy = status === "broken" || status === "active"
    ? "Mend those lines."
    : "Read it, then run `harness trust`.";
  const inForce = source === null ? "no harness.yaml: the guard and the secret scan run" : "harness.yaml is in force";
  return [
    trouble ? failed(trouble, remedy) : ok(inForce),
    ...(await misplaced(context)).map((each) => failed(each, "Move its keys there, then run `harness trust`.")),
  ];
}

export function preview(_event: OutgoingEvent, context: Context): Promise<Preview[]> {
  return Promise.resolve([checkTrusted(context)].filter(isObjection).map((each) => previewOf("trust", each)));
}

/** Gates that nobody has put in force must not look as if they had passed. */
function checkTrusted(context: Context): Decision {
  const { status, trusted, details } = context.policyState;
  if (trusted || status === "active") return NONE;
  const repair = status === "broken" ? `Repair it first:\n${details.join("\n")}\n` : "";
  return {
    kind: "confirm",
    rule: "policy.untrusted",
    reason: "nobody has trusted this clone's harness.yaml, so its checks and review have not run",
    next: `${repair}Ask the user to read it and run \`${
      userCommand(context, "trust")
    }\`, as a prompt or in a terminal.`,
  };
}
