// `harness flow` and `harness gate` as processes of their own.
import { reportProblems, repositoryContext } from "./context.ts";
import { agrees, printable } from "./terminal.ts";
import { type Call, EXIT, type ExitCode } from "../core/verb.ts";
import type { RepositoryContext } from "../gate.ts";
import { carryOut, plan } from "../gates/workflow/actions.ts";
import { readRelay, RELAY, relayKey } from "../gates/workflow/command_result.ts";
import { type Order, Refused, type Reply } from "../gates/workflow/syntax.ts";

export async function runOrder(order: Order, call: Call): Promise<ExitCode> {
  const context = await repositoryContext(call);
  try {
    const { data, text } = await (context.session === "" ? forPerson : forAgent)(order, context);
    call.report(data, order.kind === "prep" ? text : printable(text));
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

async function forPerson(order: Order, context: RepositoryContext): Promise<Reply> {
  const planned = await plan(order, context);
  if (planned.question !== undefined && !agrees(`Leave the workflow although ${planned.question}?`, true)) {
    throw new Refused("The workflow goes on.");
  }
  return await carryOut(planned, context);
}

async function forAgent(order: Order, context: RepositoryContext): Promise<Reply> {
  const key = relayKey(order, context);
  const relayed = readRelay(context, key);
  const writable = canWrite(context);
  if (writable) context.store.remove(RELAY, key);
  if (relayed) return relayed;
  if (!writable) {
    throw new Error(
      "This shell cannot write the git dir. Run this command on a line of its own and without variables, " +
        "so that Harness's hook can carry it out.",
    );
  }
  const planned = await plan(order, context);
  if (planned.question !== undefined || order.kind === "reset") {
    const cause = planned.question === undefined ? "" : `, since ${planned.question}`;
    throw new Refused(`That is the user's decision${cause}. They can run it in a terminal of their own.`);
  }
  // The host decides who runs a gate's agent.
  return await carryOut(planned, { ...context, spawnsAgents: Deno.env.has("CLAUDE_CODE_SESSION_ID") });
}

function canWrite({ store }: RepositoryContext): boolean {
  try {
    return store.locked(() => true);
  } catch {
    return false;
  }
}
