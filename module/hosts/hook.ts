// A command hook from stdin to stdout. Whatever goes wrong, it answers in a way that the host honours.
import { combine, type Decision, isObjection } from "../core/decision.ts";
import type { Event, HookEvent } from "../core/event.ts";
import { readLaunch } from "./launch.ts";
import { toEvent } from "./payload.ts";
import { watchdog } from "../core/timer.ts";
import type { Context } from "../gate.ts";
import { type Arrival, route } from "../engine/run.ts";
import { launchContext } from "./context.ts";
import { failure } from "../engine/walk.ts";

const MAX_PAYLOAD_BYTES = 64 * 1024 * 1024;
/** Work ends at its deadline by itself; this is for work that did not. */
const GRACE_MS = 2000;

export async function runHook(name: HookEvent): Promise<never> {
  const launch = readLaunch(Deno.args);
  const handover: Arrival["handover"] = JSON.parse(Deno.env.get("HARNESS_HANDOVER") || "null") ?? undefined;
  let event: Event | undefined;
  let context: Context | undefined;

  async function decide(): Promise<readonly Decision[]> {
    const payload = readStdin();
    event = toEvent(name, parsePayload(payload), launch);
    if (event.kind === "other") return [];
    const home = context = await launchContext(event, launch, { handedOver: handover !== undefined });
    const handTo: Arrival["handTo"] = async (repositories, terms) =>
      (await import("./handover.ts")).handTo(repositories, terms, { launch, payload, home });
    const decisions = await route({ event, handover, handTo }, home);
    if (handover || !decisions.some(isObjection)) return decisions;
    return [await (await import("../engine/settle.ts")).settle(decisions, event, context)];
  }

  const overdue = Promise.withResolvers<never>();
  watchdog(Date.now() + launch.budgetMs + GRACE_MS, () => overdue.reject(new Error("the hook ran out of time")));
  const decisions = [...await Promise.race([decide(), overdue.promise]).catch((error) => [crashed(name, error)])];
  for (const problem of context?.store.problems ?? []) decisions.push({ kind: "none", notice: `harness: ${problem}` });

  const decision = combine(decisions);
  if (handover) console.log((await import("./handover.ts")).replyWith(decisions, context));
  else if (decision.kind !== "none" || decision.notice) {
    console.log((await import("./output.ts")).toOutput(name, decision, event));
  }
  Deno.exit(0);
}

/** A tool call fails closed. Elsewhere a refusal could strand the user or loop, so the user is told instead. */
function crashed(name: HookEvent, error: unknown): Decision {
  const objection = failure(error);
  if (name === "PreToolUse") return objection;
  return { kind: "none", notice: `harness: the ${name} hook ${objection.reason}. Run \`harness doctor\`.` };
}

/** A stream would add 4 ms to every call. */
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

function parsePayload(payload: string): unknown {
  try {
    return JSON.parse(payload);
  } catch {
    // The parser's own message would quote the text, which may hold a secret.
    throw new Error("the payload is not valid JSON");
  }
}
