// Runs `harness flow` and `harness gate`: for a person itself, and for an agent by printing what the hook did.
import { reportProblems, repositoryContext } from "./context.ts";
import { agrees } from "./terminal.ts";
import { printable } from "../core/text.ts";
import { type Call, EXIT, type ExitCode } from "../core/verb.ts";
import type { RepositoryContext } from "../gate.ts";
import { carryOut, plan } from "../gates/workflow/actions.ts";
import { COMMAND_RESULT, commandKey, readCommandResult } from "../gates/workflow/command_result.ts";
import { isUsers, Refused, type Reply, type RunAction } from "../gates/workflow/syntax.ts";

export async function runAction(action: RunAction, call: Call): Promise<ExitCode> {
  const context = await repositoryContext(call);
  try {
    const { data, text } = await (context.session === "" ? forPerson : forAgent)(action, context);
    call.report(data, action.kind === "prep" ? text : printable(text));
    return EXIT.ok;
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    if (call.json) console.log(JSON.stringify({ error: error.message }));
    console.error(`harness: ${printable(error.message)}`);
    return EXIT.refused;
  } finally {
    reportProblems(context.store);
  }
}

async function forPerson(action: RunAction, context: RepositoryContext): Promise<Reply> {
  const planned = await plan(action, context);
  if (planned.question !== undefined && !agrees(`Leave the workflow although ${planned.question}?`, true)) {
    throw new Refused("The workflow goes on.");
  }
  return await carryOut(planned, context);
}

async function forAgent(action: RunAction, context: RepositoryContext): Promise<Reply> {
  const key = commandKey(action, context);
  const result = readCommandResult(context, key);
  const writable = context.store.isWritable();
  if (writable) context.store.remove(COMMAND_RESULT, key);
  if (result) return result;
  if (!writable) {
    throw new Error(
      "This shell cannot write the git dir. Run this command on a line of its own and without variables, " +
        "so that Harness's hook can carry it out.",
    );
  }
  const planned = await plan(action, context);
  if (planned.question !== undefined || isUsers(action)) {
    const cause = planned.question === undefined ? "" : `, since ${planned.question}`;
    throw new Refused(`That is the user's decision${cause}. They can run it in a terminal of their own.`);
  }
  return await carryOut(planned, context);
}
