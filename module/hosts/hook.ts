// Runs one hook, from the payload on stdin to the answer on stdout. Even a crash gets an answer that the host honours.
import { combine, type Decision, isObjection } from "../core/decision.ts";
import type { Event, HookEvent } from "../core/event.ts";
import { type Fields, isFields, tryParse } from "../core/json.ts";
import { watchdog } from "../core/timer.ts";
import type { Context } from "../gate.ts";
import { type Arrival, route } from "../engine/run.ts";
import { failure } from "../engine/walk.ts";
import { launchContext, readLaunch } from "./launch.ts";
import { unknownHostNotice } from "./mod.ts";

const MAX_PAYLOAD_BYTES = 64 * 1024 * 1024;
/** How long after the deadline the hook gives up on work that has not stopped by itself. */
const GRACE_MS = 2000;

export async function runHook(name: HookEvent): Promise<never> {
  const launch = readLaunch(Deno.args);
  const handover: Arrival["handover"] = JSON.parse(Deno.env.get("HARNESS_HANDOVER") || "null") ?? undefined;
  let received: Event | undefined;
  let context: Context | undefined;

  async function decide(): Promise<readonly Decision[]> {
    const payload = readStdin();
    const event = received = launch.host.toEvent(name, parsePayload(payload), launch);
    if (event.kind === "other") return [];
    const home = context = await launchContext(event, launch, { handedOver: handover !== undefined });
    const decideHere = (): Promise<readonly Decision[]> => decideIn(home, event, payload);
    return await (launch.host.aroundGates?.(event, home, decideHere) ?? decideHere());
  }

  async function decideIn(home: Context, event: Event, payload: string): Promise<readonly Decision[]> {
    const handTo: Arrival["handTo"] = async (repositories, terms) =>
      (await import("./handover.ts")).handTo(repositories, terms, { launch, payload, home });
    const decisions = await route({ event, handover, handTo }, home);
    if (handover || !decisions.some(isObjection)) return decisions;
    return [await (await import("../engine/settle.ts")).settle(decisions, event, home)];
  }

  const overdue = Promise.withResolvers<never>();
  watchdog(Date.now() + launch.budgetMs + GRACE_MS, () => overdue.reject(new Error("the hook ran out of time")));
  const decisions = [...await Promise.race([decide(), overdue.promise]).catch((error) => [crashed(name, error)])];
  for (const problem of context?.store.problems ?? []) decisions.push({ kind: "none", notice: `harness: ${problem}` });
  if (name === "SessionStart" && !handover) {
    decisions.push(...await oldDenoNotice());
    if (launch.host.lookalikes?.isSuspected()) decisions.push({ kind: "none", notice: unknownHostNotice() });
  }

  const decision = combine(decisions);
  if (handover) console.log((await import("./handover.ts")).replyWith(decisions, context));
  else if (decision.kind !== "none" || decision.notice) {
    console.log((await launch.host.loadOutput()).toOutput(name, decision, received));
  }
  Deno.exit(0);
}

/** A marketplace install has had no setup to check its Deno. An old one may start, and then fail in any gate. */
async function oldDenoNotice(): Promise<Decision[]> {
  const found = (await import("./shared/versions.ts")).diagnoseDeno();
  return found.state === "ok" ? [] : [{ kind: "none", notice: `harness: ${found.subject}. ${found.remedy}` }];
}

/** A crash refuses a tool call. At other events a refusal could strand the user or loop, so it only tells the user. */
function crashed(name: HookEvent, error: unknown): Decision {
  const objection = failure(error);
  if (name === "PreToolUse") return objection;
  return { kind: "none", notice: `harness: the ${name} hook ${objection.reason}. Run \`harness doctor\`.` };
}

/** Reads synchronously, since a stream would add 4 ms to every call. */
function readStdin(): string {
  const decoder = new TextDecoder();
  const buffer = new Uint8Array(64 * 1024);
  let text = "";
  for (let size = Deno.stdin.readSync(buffer); size; size = Deno.stdin.readSync(buffer)) {
    text += decoder.decode(buffer.subarray(0, size), { stream: true });
    if (text.length > MAX_PAYLOAD_BYTES) throw new Error(`the payload is larger than ${MAX_PAYLOAD_BYTES >> 20} MB`);
  }
  return text;
}

function parsePayload(text: string): Fields {
  // The parser's own message would quote the text, which may hold a secret.
  const payload = tryParse(text);
  if (isFields(payload)) return payload;
  throw new Error(`the payload is not ${payload === undefined ? "valid JSON" : "a JSON object"}`);
}
