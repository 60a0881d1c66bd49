// `harness flow` and `harness gate` in the agent's shell, as the hooks see them.
import { parseCall } from "../cli/arguments.ts";
import { EXIT, Mistake } from "../cli/verb.ts";
import { combine, type Decision, NONE } from "../decision.ts";
import { type Context, inRepository, type RepositoryContext } from "../engine/context.ts";
import type { Repository } from "../git/repository.ts";
import type { EventOf } from "../host/event.ts";
import { expectAfter, noteAfter } from "../marker/after.ts";
import type { MarkerKind } from "../marker/marker.ts";
import { changesNothing } from "../shell/effects.ts";
import type { Invocation, Line } from "../shell/types.ts";
import { carryOut, plan } from "./actions.ts";
import { failed } from "./messages.ts";
import { afterPush } from "./push.ts";
import { readRelay, RELAY, relayKey } from "./relay.ts";
import { FLOW, GATE, type Order } from "./syntax.ts";

interface Typed {
  readonly order: Order;
  readonly context: RepositoryContext;
}

const RELAYED: MarkerKind<readonly { readonly key: string; readonly repository: Repository }[]> = {
  name: "workflow-relayed",
};

export async function runAgentCommands(line: Line, event: EventOf<"command">, home: Context): Promise<Decision> {
  const typed = (await Promise.all(line.invocations.map((each) => orderOf(each, home)))).filter((each) =>
    each !== undefined
  );
  if (typed.length === 0) return NONE;
  const relayed = typed.map(({ order, context }) => ({
    key: relayKey(order, context),
    repository: context.repository,
  }));
  for (const { key } of relayed) home.store.remove(RELAY, key);
  // Beside a command that does something, the order may never run, or run on other files. It is then left to itself.
  let isAlone = line.invocations.every((each) => each.program === "harness" || changesNothing(each));
  const decisions: Decision[] = [];
  for (const [index, { order, context }] of typed.entries()) {
    const { key } = relayed[index];
    if (!isAlone && !["start", "done", "reset"].includes(order.kind)) continue;
    try {
      const planned = await plan(order, context);
      // The guard asks about a reset.
      if (planned.question !== undefined || order.kind === "reset") {
        isAlone = false;
        home.store.write(RELAY, key, { data: { kind: "asked", plan: planned } });
        if (planned.question !== undefined) decisions.push(leaving(planned.question));
      } else if (isAlone) {
        home.store.write(RELAY, key, { data: { kind: "reply", reply: await carryOut(planned, context) } });
      }
    } catch (error) {
      return failed(error);
    }
  }
  expectAfter(home.store, event.call, RELAYED, relayed);
  return combine(decisions);
}

/** Undefined for what the command can answer by itself: help, a mistake in its words, or words only it will know. */
async function orderOf({ program, args, cwd, remote }: Invocation, home: Context): Promise<Typed | undefined> {
  if (program !== "harness" || remote || cwd === undefined || args.some(({ known }) => !known)) return undefined;
  const words = args.map(({ text }) => text);
  const [name] = words.splice(words[0] === "-C" ? 2 : 0, 1);
  const syntax = name === "flow" ? FLOW : name === "gate" ? GATE : undefined;
  if (!syntax) return undefined;
  try {
    const call = parseCall(name, { ...syntax, run: () => Promise.resolve(EXIT.ok) }, words, cwd);
    const order = call.flag("help") ? undefined : syntax.action(call);
    const repository = await home.findRepository(call.cwd);
    if (!order || order.kind === "list" || !inRepository(home) || repository?.commonDir !== home.repository.commonDir) {
      return undefined;
    }
    return { order, context: await home.at(repository) };
  } catch (error) {
    if (error instanceof Mistake) return undefined;
    throw error;
  }
}

function leaving(question: string): Decision {
  return {
    kind: "confirm",
    rule: "workflow.leave",
    reason: `this would leave the workflow although ${question}`,
    next: "That is the user's decision. Otherwise finish the open gates first.",
  };
}

/** Carries out what the user agreed to, if the command could not, and ends a run whose push has happened. */
export async function afterAgentCommand(event: EventOf<"command-done">, home: RepositoryContext): Promise<Decision> {
  const decisions = [await afterPush(home)];
  for (const { key, repository } of noteAfter(home.store, event.call, RELAYED) ?? []) {
    const relay = readRelay(home, key);
    if (!home.store.remove(RELAY, key) || relay?.kind !== "asked") continue;
    const { text } = await carryOut(relay.plan, await home.at(repository));
    decisions.push({ kind: "context", text: `harness: ${text}` });
  }
  return combine(decisions);
}
