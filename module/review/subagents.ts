// Work that the engine gives to a Claude Code subagent, and takes back without the main agent in between.
//
// An `Owner` writes the prompt at launch. The launch's result names the agent's id, and the agent's stop brings its
// report under that id. In the foreground the stop comes first, and in the background the result: whichever is second
// hands the report to the owner, once. A malformed report is sent back once, and a resumed agent earns nothing.
import { type Decision, NONE, type Objection } from "../core/decision.ts";
import type { Context, RepositoryContext } from "../gate.ts";
import type { Repository } from "../git/repository.ts";
import type { EventOf } from "../core/event.ts";
import type { MarkerKind } from "../marker/marker.ts";

export interface Assignment<Data> {
  readonly kind: "assignment";
  /** Replaces the main agent's prompt. */
  readonly prompt: string;
  /** Without one, the agent's own definition decides; the main agent's choice never counts. */
  readonly model?: string;
  /** Plain JSON that comes back with the report, such as what was under review. */
  readonly data: Data;
  /** The work tree whose context `receive` gets. Default: that of the launch. */
  readonly repository?: Repository;
}

/** How an assignment ended. `malformed` is for an agent that has had its second try, or a word from the main agent. */
export type Delivery =
  | { readonly kind: "report"; readonly report: string }
  | { readonly kind: "malformed"; readonly report: string; readonly problem: string };

export interface Owner<Data = unknown> {
  /** Tells owners apart in the markers. */
  readonly name: string;
  /** Undefined for a launch that is not this owner's. An objection refuses the launch. */
  assign(event: EventOf<"agent-launch">, context: RepositoryContext): Promise<Assignment<Data> | Objection | undefined>;
  /** What is wrong with the report's form, as a clause such as "it is empty", or undefined. It has no effects. */
  problemWith(report: string, data: Data): string | undefined;
  /** Called at most once an assignment. What it gives is told to the main agent, or in the background to the user. */
  receive(delivery: Delivery, data: Data, context: RepositoryContext): Promise<string | undefined>;
}

/** An assignment that has no report yet, by the id of the call that launched it. */
interface Open {
  readonly owner: string;
  readonly session: string;
  readonly agentType: string;
  /** Stands in the prompt, and so in the agent's transcript. */
  readonly label: string;
  readonly repository: Repository;
  readonly data: unknown;
  readonly agentId?: string;
}

/** What an agent has done so far, by its id. */
interface Progress {
  readonly sentBack?: boolean;
  /** Its last word. Once this is set, nothing that the agent says counts. */
  readonly report?: string;
  /** Whether the main agent spoke to it before that, while it ran or to resume it after a failure. */
  readonly swayed?: boolean;
}

const OPEN: MarkerKind<Open> = { name: "assignment" };
const PROGRESS: MarkerKind<Progress> = { name: "subagent" };
const TRANSCRIPT_BYTES = 64 * 1024 * 1024;
/** How a transcript marks a message from the main agent. Text that only quotes this has its quotes escaped. */
const FROM_MAIN_AGENT = /"origin":\{"kind":"coordinator"/;

export async function atLaunch(
  event: EventOf<"agent-launch">,
  owner: Owner,
  context: RepositoryContext,
): Promise<Decision> {
  // A resumed agent brings a conversation that the engine did not write.
  if (event.input.resume) return NONE;
  const answer = await owner.assign(event, context);
  if (!answer) return NONE;
  if (answer.kind !== "assignment") return answer;
  const { prompt, model, data, repository = context.repository } = answer;
  const { session, agentType } = event;
  const label = `Harness assignment ${crypto.randomUUID()}`;
  context.store.write(OPEN, event.call, { data: { owner: owner.name, session, agentType, label, repository, data } });
  return { kind: "brief", prompt: `${prompt}\n\n(${label})`, model };
}

export async function atLaunched(
  event: EventOf<"agent-launched">,
  owner: Owner,
  context: Context,
): Promise<Decision> {
  const { store } = context;
  const { call, agentId } = event;
  const open = store.read(OPEN, call)?.data;
  if (open?.owner !== owner.name) return NONE;
  // Another hook may have put its own prompt in place of ours.
  if (!agentId || (event.prompt && !event.prompt.includes(open.label))) {
    store.remove(OPEN, call);
    return { kind: "context", text: "harness: this agent did not get Harness's prompt, so its report does not count." };
  }
  store.write(OPEN, call, { data: { ...open, agentId } });
  return await deliver(agentId, owner, context);
}

export async function atStop(event: EventOf<"agent-stop">, owner: Owner, context: Context): Promise<Decision> {
  const { store } = context;
  const { agentId, report } = event;
  const open = store.list(OPEN).map(({ data }) => data).filter((each) =>
    each.session === event.session && each.owner === owner.name
  );
  const bound = open.filter((each) => each.agentId === agentId);
  const unbound = open.filter((each) => !each.agentId && each.agentType === event.agentType);
  if (bound.length + unbound.length === 0) return NONE;
  const progress = store.read(PROGRESS, agentId)?.data ?? {};
  if (progress.report !== undefined) return await deliver(agentId, owner, context);

  const transcript = await readTranscript(event.transcript);
  const swayed = FROM_MAIN_AGENT.test(transcript);
  // In the foreground, only the transcript tells which assignment this is. That decides no more than a sending back.
  const held = bound.length > 0 ? bound : unbound.filter(({ label }) => !transcript || transcript.includes(label));
  const problems = held.map(({ data }) => owner.problemWith(report, data));
  if (!swayed && !progress.sentBack && problems.length > 0 && problems.every(Boolean)) {
    store.write(PROGRESS, agentId, { data: { sentBack: true } });
    const next = "Give your whole report again, in the form that your instructions ask for. This is the last try.";
    return { kind: "deny", rule: "agent.malformed-report", reason: `cannot read your report: ${problems[0]}`, next };
  }
  store.write(PROGRESS, agentId, { data: { report, swayed } });
  return await deliver(agentId, owner, context);
}

/** "" when there is none to read. */
async function readTranscript(path: string | undefined): Promise<string> {
  const { readWorkFile } = await import("../git/worktree.ts");
  return path && await readWorkFile("/", path, TRANSCRIPT_BYTES).catch(() => "") || "";
}

/** Each side writes its half before it looks for the other, and only one can remove the assignment. */
async function deliver(agentId: string, owner: Owner, context: Context): Promise<Decision> {
  const { store } = context;
  const { report, swayed } = store.read(PROGRESS, agentId)?.data ?? {};
  const open = store.list(OPEN).find(({ data }) => data.agentId === agentId && data.owner === owner.name);
  if (report === undefined || !open || !store.remove(OPEN, open.subject)) return NONE;
  const { data, repository } = open.data;
  const problem = swayed ? "the main agent sent it a message first" : owner.problemWith(report, data);
  const delivery: Delivery = problem ? { kind: "malformed", report, problem } : { kind: "report", report };
  const text = await owner.receive(delivery, data, await context.at(repository));
  return text ? { kind: "context", text } : NONE;
}
