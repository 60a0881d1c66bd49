// Carries out the agent's `harness flow` and `harness gate` commands in the hook, since its shell may be sandboxed.
import { UsageError } from "../../core/verb.ts";
import { combine, type Decision, NONE } from "../../core/decision.ts";
import { type Context, inRepository, type RepositoryContext } from "../../gate.ts";
import type { Repository } from "../../git/repository.ts";
import type { EventOf } from "../../core/event.ts";
import { expectAfter, noteAfter } from "../../marker/after.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { changesNothing } from "../../shell/effects.ts";
import type { Invocation, Line } from "../../shell/types.ts";
import { carryOut, type Plan, plan } from "./actions.ts";
import { failed } from "./messages.ts";
import { afterPush } from "./pushed.ts";
import { COMMAND_RESULT, commandKey } from "./command_result.ts";
import { isUsers, parseAction, type RunAction } from "./syntax.ts";

interface TypedAction {
  readonly action: RunAction;
  readonly context: RepositoryContext;
}

interface HandledCommand {
  readonly key: string;
  readonly repository: Repository;
  /** Set when the action waits for the user's yes. The hook after the command then carries it out. */
  readonly deferred?: Plan;
}

const HANDLED_COMMANDS: MarkerKind<readonly HandledCommand[]> = { name: "workflow-relayed" };
const LATER = "Harness does this once the command has ended, if the user has agreed to it.";

export async function runAgentCommands(line: Line, home: Context): Promise<Decision> {
  const typed = await Promise.all(line.invocations.map((each) => typedAction(each, home)));
  // Another command on the line may fail or change files first. The `harness` command must then do its own work.
  const isAlone = line.invocations.every((each, index) => typed[index] !== undefined || changesNothing(each));
  const handled: HandledCommand[] = [];
  for (const { action, context } of typed.filter((each) => each !== undefined)) {
    const key = commandKey(action, context);
    const { store, repository } = context;
    store.remove(COMMAND_RESULT, key);
    const isBehind = handled.some(({ deferred }) => deferred);
    const mayAsk = action.kind === "start" || action.kind === "done" || isUsers(action);
    if (!mayAsk && (!isAlone || isBehind)) continue;
    try {
      const planned = await plan(action, context);
      // The guard asks about what is always the user's.
      const waits = isBehind || planned.question !== undefined || isUsers(action);
      if (!waits && !isAlone) continue;
      store.write(COMMAND_RESULT, key, {
        data: waits
          ? { data: { message: LATER }, text: LATER }
          : await carryOut({ ...planned, runsGates: true }, context),
      });
      handled.push({ key, repository, deferred: waits ? planned : undefined });
    } catch (error) {
      // An earlier command, such as `harness init`, may yet put it right.
      if (isAlone) return failed(error);
    }
  }
  if (handled.length > 0) expectAfter(home.store, home.call, HANDLED_COMMANDS, handled);
  const question = handled.find(({ deferred }) => deferred?.question)?.deferred?.question;
  return question === undefined ? NONE : askToLeave(question);
}

/** The action that an invocation asks for. Undefined for help, a usage error, or arguments that only the shell knows. */
async function typedAction(
  { program, args, cwd, remote }: Invocation,
  home: Context,
): Promise<TypedAction | undefined> {
  if (program !== "harness" || remote || cwd === undefined || args.some(({ known }) => !known)) return undefined;
  try {
    const parsed = parseAction(args.map(({ text }) => text), cwd);
    const repository = parsed && await home.findRepository(parsed.cwd);
    if (!parsed || !inRepository(home) || repository?.commonDir !== home.repository.commonDir) return undefined;
    return { action: parsed.action, context: await home.at(repository) };
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

function askToLeave(question: string): Decision {
  return {
    kind: "confirm",
    rule: "workflow.leave",
    reason: `this would leave the workflow although ${question}`,
    next: "That is the user's decision. Otherwise finish the open gates first.",
  };
}

/** Carries out what the user agreed to, and ends a run whose push has happened. */
export async function afterAgentCommand(event: EventOf<"command-done">, home: RepositoryContext): Promise<Decision> {
  const decisions = [await afterPush(home)];
  for (const { key, repository, deferred } of noteAfter(home.store, event.call, HANDLED_COMMANDS) ?? []) {
    home.store.remove(COMMAND_RESULT, key);
    if (!deferred) continue;
    const { text } = await carryOut(deferred, await home.at(repository));
    decisions.push({ kind: "context", text: `harness: ${text}` });
  }
  return combine(decisions);
}
