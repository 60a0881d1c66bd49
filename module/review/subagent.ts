// The reviewer that is a subagent which the main agent launches. The main agent sees neither prompt nor report first.
//
// Three events make one run. At the launch, a gate's task replaces the main agent's prompt. The launch's result ties the
// tool call to an agent id. The agent's stop brings a reply under that id. In the foreground the stop comes before the
// result, and in the background after it; whichever is second gives the answer to the gate that assigned the task.
import { type Decision, NONE, type Objection } from "../core/decision.ts";
import type { EventOf } from "../core/event.ts";
import { isFields, tryParse } from "../core/json.ts";
import type { Repository } from "../git/repository.ts";
import type { MarkerKind } from "../marker/marker.ts";
import type { Store } from "../marker/store.ts";
import type { ReviewContext } from "./context.ts";
import { tokensIn } from "./job.ts";
import {
  acceptReply,
  type Answer,
  logRun,
  noVerdict,
  problemWith,
  type Question,
  SUBAGENT,
  type Task,
  TRY_AGAIN,
} from "./reviewer.ts";

export type AgentEvent = EventOf<"agent-launch" | "agent-launched" | "agent-stop">;

export interface Assignment<Data> {
  readonly task: Task;
  /** The work tree under review. */
  readonly repository: Repository;
  /** Plain JSON that comes back with the answer. */
  readonly data: Data;
}

/** A gate's side of a subagent's run. */
export interface Assigner<Data, Context> {
  /** The gate's name. An answer reaches only the gate that assigned its task. */
  readonly name: string;
  /** The task for a launch, or an objection to it. Undefined when the launch is not for this gate. */
  assign(event: EventOf<"agent-launch">): Promise<Assignment<Data> | Objection | undefined>;
  /** Called at most once an assignment. The main agent, or in the background the user, is told what it returns. */
  receive(answer: Answer, data: Data, context: Context): Promise<string>;
}

interface SubagentContext<Context> {
  readonly store: Store;
  at(repository: Repository): Promise<Context>;
}

/** An assignment that has no answer yet. Its marker has the id of the call that launched it. */
interface OpenAssignment extends Omit<Assignment<unknown>, "task"> {
  readonly gate: string;
  readonly question: Question;
  readonly session: string;
  readonly agentType: string;
  /** A unique line of the prompt, by which the prompt is recognised in the launch's result and in the transcript. */
  readonly label: string;
  readonly agentId?: string;
  /** The folder that holds the task's `code`. */
  readonly checkout?: string;
  /** As from `Date.now()`. */
  readonly started?: number;
}

/** What an agent has done so far. Its marker has the agent's id. */
interface Progress {
  readonly sentBack?: boolean;
  /** The agent's final reply. Once this is set nothing that the agent says counts, so resuming it earns nothing. */
  readonly report?: string;
  /** Whether the main agent sent the agent a message before that reply. */
  readonly messaged?: boolean;
  readonly tokens?: number;
}

const OPEN: MarkerKind<OpenAssignment> = { name: "review-assignment" };
const PROGRESS: MarkerKind<Progress> = { name: "subagent" };
const TRANSCRIPT_BYTES = 64 * 1024 * 1024;
/** How a transcript marks a message from the main agent. Text that only quotes this has its quotes escaped. */
const FROM_MAIN_AGENT = /"origin":\{"kind":"coordinator"/;

/** Handles one event for one gate. Several gates may each be given the same event, in any order. */
export async function onAgentEvent<Data, Context extends ReviewContext>(
  event: AgentEvent,
  gate: Assigner<Data, Context>,
  context: SubagentContext<Context>,
): Promise<Decision> {
  const { store } = context;
  if (event.kind === "agent-launch") return await atLaunch(event, gate, store);
  const decision = event.kind === "agent-stop" ? await atStop(event, store) : atLaunched(event, store);
  if (decision) return decision;

  // Each of the two events writes its marker before it reads the other's, and only one can remove the assignment.
  const { report, messaged, tokens } = store.read(PROGRESS, event.agentId)?.data ?? {};
  if (report === undefined) return NONE;
  const open = store.list(OPEN).find(({ data }) => data.agentId === event.agentId && data.gate === gate.name);
  if (!open || !store.remove(OPEN, open.subject)) return NONE;
  const { question, repository, data, checkout, agentType: agent, started = Date.parse(open.at) } = open.data;
  const there = await context.at(repository);
  if (checkout) (await import("./checkout.ts")).removeCheckout(checkout);
  await logRun({ agent, reviewer: SUBAGENT, started, tokens }, there);
  const answer = messaged
    ? noVerdict("the main agent sent it a message first")
    : await acceptReply(report, { ...question, checkout }, there);
  return { kind: "context", text: await gate.receive(answer, data as Data, there) };
}

async function atLaunch(
  event: EventOf<"agent-launch">,
  gate: Assigner<unknown, unknown>,
  store: Store,
): Promise<Decision> {
  // A resumed agent brings a conversation that Harness did not write.
  const assignment = event.input.resume ? undefined : await gate.assign(event);
  if (!assignment || "rule" in assignment) return assignment ?? NONE;
  const { task: { key, contract, earlierIds, agent, prompt, model, effort, code }, ...rest } = assignment;
  const { describeCheckout, makeCheckout } = await import("./checkout.ts");
  const checkout = code && !event.seesOnlyWorkTree
    ? await makeCheckout(code, { repository: rest.repository, store })
    : undefined;
  const label = `Harness assignment ${crypto.randomUUID()}`;
  const question = { key, contract, earlierIds };
  const run = { session: event.session, agentType: agent, label, checkout, started: Date.now() };
  store.write(OPEN, event.call, { data: { ...rest, ...run, gate: gate.name, question } });
  const whole = [checkout && describeCheckout(checkout), prompt, `(${label})`].filter(Boolean).join("\n\n");
  return { kind: "brief", prompt: whole, model: SUBAGENT.modelFor(model), effort };
}

/** Ties the call's assignment to the agent that the call started. */
function atLaunched(event: EventOf<"agent-launched">, store: Store): Decision | undefined {
  const { call, session, agentId, prompt, report } = event;
  const open = store.read(OPEN, call)?.data;
  if (open?.session !== session) return NONE;
  // Another hook may have put its own prompt in place of ours.
  if (!agentId || (prompt && !prompt.includes(open.label))) {
    store.remove(OPEN, call);
    return { kind: "context", text: "harness: this agent did not get Harness's prompt, so its report does not count." };
  }
  if (!open.agentId) store.write(OPEN, call, { data: { ...open, agentId } });
  if (report !== undefined && !store.has(PROGRESS, agentId)) store.write(PROGRESS, agentId, { data: { report } });
}

/**
 * Sends a malformed reply back once, or notes the reply as final. It weighs the assignments of all gates, so the
 * outcome is the same whichever gate sees the stop first.
 */
async function atStop(event: EventOf<"agent-stop">, store: Store): Promise<Decision | undefined> {
  const { agentId, report } = event;
  const open = store.list(OPEN).map(({ data }) => data).filter(({ session }) => session === event.session);
  const own = open.filter((each) => each.agentId === agentId);
  const unbound = open.filter((each) => !each.agentId && each.agentType === event.agentType);
  if (own.length + unbound.length === 0) return NONE;
  const progress = store.read(PROGRESS, agentId)?.data ?? {};
  if (progress.report !== undefined) return undefined;

  const { readWorkFile } = await import("../git/worktree.ts");
  const transcript = event.transcript && await readWorkFile("/", event.transcript, TRANSCRIPT_BYTES).catch(() => "");
  const messaged = FROM_MAIN_AGENT.test(transcript ?? "");
  // In the foreground only the transcript tells which assignment this is. A wrong guess costs at most the second try.
  const likely = own.length > 0 ? own : unbound.filter(({ label }) => !transcript || transcript.includes(label));
  const problems = await Promise.all(likely.map(({ question }) => problemWith(report, question)));
  if (!messaged && !progress.sentBack && problems.length > 0 && problems.every(Boolean)) {
    store.write(PROGRESS, agentId, { data: { sentBack: true } });
    const reason = `cannot read your report: ${problems[0]}`;
    return { kind: "deny", rule: "agent.malformed-report", reason, next: TRY_AGAIN };
  }
  store.write(PROGRESS, agentId, { data: { report, messaged, tokens: tokensOf(transcript ?? "") } });
}

/** The tokens that a transcript records. It has a line for each block of a message, and each repeats the usage. */
function tokensOf(transcript: string): number | undefined {
  const byMessage = new Map<unknown, number>();
  for (const { message } of transcript.split("\n").map(tryParse).filter(isFields)) {
    if (isFields(message) && isFields(message.usage)) byMessage.set(message.id, tokensIn(message.usage));
  }
  return byMessage.values().reduce((sum, tokens) => sum + tokens, 0) || undefined;
}
