// Asks before the agent changes a file in `guard.protected_paths`: at the call, or else at the commit or the push.
import { type Decision, NONE } from "../../../core/decision.ts";
import { digest, excerpt, listSome } from "../../../core/text.ts";
import {
  type Context,
  type GateEvent,
  inRepository,
  type OutgoingEvent,
  type Preview,
  previewOf,
  type RepositoryContext,
} from "../../../gate.ts";
import { acceptCall, allowedNow, forgetLastCall, noteCall } from "./calls.ts";
import type { Written } from "./written.ts";

const RULE = "protected.path";

export async function decide(event: GateEvent, context: Context): Promise<Decision[]> {
  switch (event.kind) {
    case "edit":
      return await askAtCall(await (await import("./written.ts")).protectedAmong(event.paths, context), context);
    case "command":
      forgetLastCall(context);
      return await askAtCall(await (await import("./line.ts")).protectedInLine(event.line, context), context);
    case "edit-done":
    case "command-done":
      await acceptCall(event.kind, context);
      return [];
  }
  if (!inRepository(context)) return [];
  if (event.kind === "prompt" || event.kind === "stop") {
    await (await import("./turn.ts")).acceptUsersWork(event, context);
  }
  if (event.kind === "commit-message") await (await import("./outgoing.ts")).acceptCommit(event.outgoing, context);
  // Without a session it is a person who commits or pushes.
  const isAgents = (event.kind === "commit" || event.kind === "push") && context.session !== "" && !event.again;
  return isAgents ? [await askAtOutgoing(event, context)] : [];
}

export async function preview(event: OutgoingEvent, context: RepositoryContext): Promise<Preview[]> {
  const decision = context.policy.guard.protected_paths?.length ? await askAtOutgoing(event, context) : NONE;
  return decision === NONE ? [] : [previewOf("protected paths", decision)];
}

function named(paths: readonly string[]): string {
  return `${excerpt(listSome([...new Set(paths)], 10), 600)}, which this project protects`;
}

async function askAtCall(written: readonly Written[], context: Context): Promise<Decision[]> {
  if (written.length === 0) return [];
  for (const group of Map.groupBy(written, ({ repository }) => repository.root).values()) {
    await noteCall({ paths: group.map(({ path }) => path) }, { ...context, repository: group[0].repository });
  }
  return [{
    kind: "confirm",
    rule: RULE,
    reason: `this would change ${named(written.map(({ path }) => path))}`,
    next: "Tell the user what you want to change, and why. Do not look for another way to change it.",
    targets: await Promise.all(written.map(({ repository, path }) => digest(RULE, repository.root, path))),
  }];
}

async function askAtOutgoing({ kind, outgoing }: OutgoingEvent, context: RepositoryContext): Promise<Decision> {
  const changes = await (await import("./outgoing.ts")).unacceptedIn(outgoing, context);
  const paths = changes.map(({ path }) => path).filter((path) => context.host !== "git" || !allowedNow(path, context));
  if (paths.length === 0) return NONE;
  await noteCall({ paths, changes }, context);
  return {
    kind: "confirm",
    rule: RULE,
    reason: `this ${kind} holds a change to ${named(paths)}`,
    next: "Tell the user what changed there, and why. If you did not mean that change, leave it out.",
  };
}
