// What a workflow makes of the user's prompt: a new turn, the task, an answer to a report, or a command.
import { type Decision, NONE } from "../../core/decision.ts";
import type { EventOf } from "../../core/event.ts";
import { messageOf } from "../../core/text.ts";
import { UsageError } from "../../core/verb.ts";
import { replyToUser, type RepositoryContext } from "../../gate.ts";
import { recordOf } from "./run.ts";
import { record, refreshRun } from "./progress.ts";
import { ACCEPTED_PLAN, closeRequest, FLOW_SKILL, notePrompt } from "./request.ts";
import { readRun } from "./state.ts";

export async function atPrompt({ text, isCommand }: EventOf<"prompt">, context: RepositoryContext): Promise<Decision> {
  const { session } = context;
  const current = await refreshRun(context, { byAgent: false });
  if (current.kind === "running") {
    const { finished, sessions } = current.run;
    if (finished === "stopped") closeRequest(current, { ...context, session: sessions?.at(-1) ?? session });
    const position = record(context, current, { kind: "prompted", session });
    if (position.run.changes.length > 0) await (await import("./pushed.ts")).endIfPushed(position, context);
  }
  // A turn that reaches this work tree from another brings no text.
  if (text === "" || isCommand) return NONE;
  notePrompt(text, context);
  const [, workflow, rest] = FLOW_SKILL.exec(text) ?? [];
  if (workflow) return await startNamed(workflow, rest, context);
  const stored = readRun(context);
  const mayWait = stored.kind === "running" &&
    stored.workflow.gates.some((gate) => gate.approve && recordOf(stored.run, gate.skill).result);
  context.store.remove(ACCEPTED_PLAN, session);
  return mayWait ? await (await import("./approval.ts")).answerReport(text, stored, context) : NONE;
}

/** Starts the workflow that the user named, which saves the agent a turn. In any doubt it is left to the agent's command. */
async function startNamed(workflow: string, rest: string, context: RepositoryContext): Promise<Decision> {
  const [{ carryOut, plan }, { ISSUE }] = await Promise.all([import("./actions.ts"), import("./lifecycle.ts")]);
  const [first] = rest.split(/\s/);
  const ticket = ISSUE.test(first.replace(/^#/, "")) ? first.replace(/^#/, "") : undefined;
  // In "3 buttons are broken" the number is no ticket, and in "fix #3" it may be one.
  const isUnclear = ticket === undefined ? /#\d|\/issues\/\d/.test(rest) : /^\d+\s+\S/.test(rest);
  const planned = isUnclear
    ? undefined
    : await plan({ kind: "start", workflow, ticket }, context).catch(() => undefined);
  if (!planned || planned.question !== undefined) return NONE;
  await carryOut(planned, context);
  const { reminder } = await import("./status.ts");
  const started = readRun(context);
  if (started.kind !== "running") return NONE;
  return {
    kind: "context",
    text: `harness: it is started, so do not run \`harness flow\`. ${await reminder(started, context)}`,
  };
}

/** Carries out a `harness flow` or `harness gate` command that the user typed as their prompt, which is their yes. */
export async function atUserCommand(words: readonly string[], context: RepositoryContext): Promise<Decision> {
  const { isUsers, parseAction, Refused } = await import("./syntax.ts");
  try {
    const { action } = parseAction(words, context.repository.root) ?? {};
    if (!action || !(isUsers(action) || action.kind === "start" || action.kind === "done")) return NONE;
    const { carryOut, plan } = await import("./actions.ts");
    const { text } = await carryOut(await plan(action, context), context);
    if (action.kind === "done") return replyToUser("the command is carried out", text);
    const stored = readRun(context);
    const told = stored.kind === "running" ? await (await import("./status.ts")).reminder(stored, context) : "";
    if (stored.kind === "running" && action.kind === "approve") {
      // The reminder holds the plan, so no edit need be refused to hand it over.
      (await import("./run_gates.ts")).takePlan(stored, context);
    }
    const done = action.kind === "start"
      ? `harness: the workflow "${action.workflow}" is in force.`
      : `harness: ${text}`;
    return { kind: "context", text: `${done}\nThe user's command has been carried out. ${told}`, notice: done };
  } catch (error) {
    if (!(error instanceof Refused || error instanceof UsageError)) throw error;
    return replyToUser("the command was not carried out", messageOf(error));
  }
}
