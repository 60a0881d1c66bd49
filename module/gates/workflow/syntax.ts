// Parses the arguments of `harness flow` and `harness gate`, for the hook and the command alike.
import { parseCall } from "../../core/arguments.ts";
import { type Call, EXIT, UsageError, type Verb } from "../../core/verb.ts";
import { suggest } from "../../core/nearest.ts";
import { resolve } from "../../core/paths.ts";

export type Action =
  | { readonly kind: "list" }
  | { readonly kind: "start"; readonly workflow: string; readonly ticket?: string }
  | { readonly kind: "done" }
  | { readonly kind: "prep"; readonly skill: string; readonly pr?: string; readonly brief: boolean }
  | {
    readonly kind: "pass";
    readonly skill: string;
    readonly token: string;
    readonly artifact?: string;
    readonly skip?: string;
  }
  | { readonly kind: "pause" }
  | { readonly kind: "reset"; readonly skill?: string }
  | { readonly kind: "approve"; readonly skill?: string };

/** An action that may change the run. */
export type RunAction = Exclude<Action, { kind: "list" }>;

export type ActionOf<Kind extends Action["kind"]> = Extract<Action, { kind: Kind }>;

/** The result of an action, as JSON and as text. A failure is thrown instead. */
export interface Reply {
  readonly data: unknown;
  readonly text: string;
}

/** A gate's refusal of an action that was well formed. */
export class Refused extends Error {}

/** The refusal to have work judged again that a gate has rejected. */
export class VerdictStands extends Refused {}

export interface Syntax<Result extends Action> extends Omit<Verb, "run"> {
  /** Throws a `UsageError` for words that make no action. */
  action(call: Call): Result;
}

export const FLOW: Syntax<Action> = {
  usage: ["", "NAME [TICKET]", "done"],
  about: "Lists the workflows of harness.yaml, starts one in this work tree, or ends the one that is running.\n" +
    "TICKET is the number or URL of a GitHub issue.",
  examples: ["harness flow", "harness flow implement", "harness flow implement 42", "harness flow done"],
  operands: [0, 2],
  action({ operands: [workflow, ticket] }): Action {
    if (workflow === undefined) return { kind: "list" };
    if (workflow !== "done") return { kind: "start", workflow, ticket: ticket?.replace(/^#(?=\d+$)/, "") || undefined };
    if (ticket !== undefined) throw new UsageError(`Unexpected argument "${ticket}"\nUsage:\n  harness flow done`);
    return { kind: "done" };
  },
};

const GATE_FORMS = {
  prep: { usage: "prep SKILL [--pr N] [--brief]", operands: [1, 1], options: ["pr", "brief"] },
  pass: {
    usage: "pass SKILL TOKEN [--artifact FILE | --skip REASON]",
    operands: [2, 2],
    options: ["artifact", "skip"],
  },
  pause: { usage: "pause", operands: [0, 0], options: [] },
  approve: { usage: "approve [SKILL]", operands: [0, 1], options: [] },
  reset: { usage: "reset [SKILL]", operands: [0, 1], options: [] },
} satisfies Record<string, { usage: string; operands: [number, number]; options: string[] }>;

export const GATE: Syntax<RunAction> = {
  usage: Object.values(GATE_FORMS).map(({ usage }) => usage),
  about: "prep     prints, as JSON, all that a gate with an agent is given, and how to run it.\n" +
    "pass     claims that a gate's work is done. Harness checks the claim at the next edit or stop.\n" +
    "pause    lets one turn end for a question to the user. The gate stays open.\n" +
    "approve  says yes to a report that waits for the user. It is the user's to run.\n" +
    "reset    closes the circuit breaker, and accepts changes in a read-only workflow. It is the user's to run.",
  examples: [
    "harness gate prep plan",
    "harness gate pass changelog 3f9a61c0",
    'harness gate pass refactor 8b20d7e4 --skip "a one-line fix"',
    "harness gate pause",
    "harness gate reset plan-review",
  ],
  options: {
    pr: { value: "N", help: "prep: review this pull request in place of the agent's changes" },
    brief: { help: "prep: leave out the long texts" },
    artifact: { value: "FILE", help: "pass: the file that holds the gate's report" },
    skip: { value: "REASON", help: "pass: skip an optional gate" },
  },
  operands: [1, 3],
  action: gateAction,
};

/** The action that `harness WORDS` asks for in `cwd`. Undefined for another verb or for help; a mistake throws. */
export function parseAction(words: readonly string[], cwd: string): { action: RunAction; cwd: string } | undefined {
  const rest = [...words];
  const [name] = rest.splice(rest[0] === "-C" ? 2 : 0, 1);
  const syntax = name === "flow" ? FLOW : name === "gate" ? GATE : undefined;
  if (!syntax) return undefined;
  const call = parseCall(name, { ...syntax, run: () => Promise.resolve(EXIT.ok) }, rest, cwd);
  const action = call.flag("help") ? undefined : syntax.action(call);
  return action && action.kind !== "list" ? { action, cwd: call.cwd } : undefined;
}

/** Whether only the user may ask for it, whatever the state of the run. */
export function isUsers({ kind }: RunAction): boolean {
  return kind === "reset" || kind === "approve";
}

function gateAction(call: Call): RunAction {
  const [name, ...operands] = call.operands;
  if (!Object.hasOwn(GATE_FORMS, name)) {
    throw new UsageError(`Unknown action "${name}"; ${suggest(name, Object.keys(GATE_FORMS))}`);
  }
  const kind = name as keyof typeof GATE_FORMS;
  const { usage, operands: [least, most], options } = GATE_FORMS[kind];
  const mistake = (problem: string): UsageError => new UsageError(`${problem}\nUsage:\n  harness gate ${usage}`);
  if (operands.length < least) throw mistake("An argument is missing");
  if (operands.length > most) throw mistake(`Unexpected argument "${operands[most]}"`);
  const stray = Object.keys(GATE.options!).find((option) =>
    call.value(option) && !options.some((each) => each === option)
  );
  if (stray) throw mistake(`"--${stray}" does not go with "${kind}"`);

  const [skill, token] = operands;
  const [pr, artifact, skip] = ["pr", "artifact", "skip"].map(call.value);
  if (pr !== undefined && !/^#?\d+$/.test(pr)) throw mistake(`"${pr}" is not the number of a pull request`);
  if (skip !== undefined && artifact !== undefined) throw mistake("A gate is either skipped or given an artifact");
  if (skip?.trim() === "") throw mistake('"--skip" needs a reason');
  if (kind === "prep") return { kind, skill, pr: pr?.replace("#", ""), brief: call.flag("brief") };
  return kind === "pass"
    ? { kind, skill, token, artifact: artifact && resolve(call.cwd, artifact), skip }
    : kind !== "pause"
    ? { kind, skill }
    : { kind };
}
