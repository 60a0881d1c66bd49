// Keeps credentials out of commits, pushes, pull requests, prompts and the model's context.
import type { Decision } from "../../core/decision.ts";
import {
  type Context,
  type GateEvent,
  type GateModule,
  isOutgoing,
  type OutgoingEvent,
  type Preview,
  previewOf,
  type SelfTest,
} from "../../gate.ts";

export const keys: GateModule["keys"] = () => import("./keys.ts");

export const diagnose: GateModule["diagnose"] = async (context) => {
  const { unmatchedPatterns } = await import("../../policy/diagnose.ts");
  const patterns = { globs: context.policy.secrets.allow_paths, runsOnMatch: false };
  return unmatchedPatterns("secrets.allow_paths", patterns, context);
};

export async function decide(event: GateEvent, context: Context): Promise<Decision[]> {
  if (isOutgoing(event)) return [await (await import("./outgoing.ts")).checkOutgoing(event.outgoing, context)];
  if (event.kind === "prompt") return [await (await import("./prompt.ts")).checkPrompt(event.text, context)];
  if (event.kind === "read") return [await (await import("./read/mod.ts")).checkRead(event, context)];
  if (event.kind === "command-done") return [await (await import("./after_commit.ts")).checkNewCommits(context)];
  if (event.kind !== "command" || context.partial) return [];
  return [await (await import("./line.ts")).checkLine(event.line, context)];
}

export async function preview(event: OutgoingEvent, context: Context): Promise<Preview[]> {
  return (await decide(event, context)).map((decision) => previewOf("secrets", decision));
}

export function selfTests(): SelfTest[] {
  const token = `ghp_${crypto.getRandomValues(new Uint8Array(60)).toBase64().replace(/\W/g, "").slice(0, 36)}`;
  const files = { "config.js": `send("${token}");\n` };
  return [{ what: "a secret in a commit", files, command: "git add . && git commit -m test", family: "secrets" }];
}
