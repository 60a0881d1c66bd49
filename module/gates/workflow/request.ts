// Keeps what a gate's agent learns of the task: the user's latest prompts, what they answered, and the ticket.
import { worktreeId } from "../../policy/state.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { maskSecrets } from "../../scan/mask.ts";
import type { Run } from "./run.ts";
import type { Stored } from "./state.ts";

/** A task is often set in one prompt and refined in the next few. */
const MOST_PROMPTS = 5;
const MOST_MESSAGE_LENGTH = 20_000;
/** The skill that starts a workflow, as either host spells it, with the workflow's name and the rest of the prompt. */
export const FLOW_SKILL = /^\s*[/$](?:harness:)?flow\s+(\S+)\s*(.*)$/s;

interface Request {
  readonly prompts: readonly string[];
  /** For each prompt, the agent's message that the user was answering, or "". */
  readonly answered?: readonly string[];
  /** Set once a run has ended. The last prompt then serves a run that starts in the same turn, and no later one. */
  readonly spent?: boolean;
}

export interface Prompt {
  readonly text: string;
  readonly answered: string;
}

export interface Ticket {
  readonly title: string;
  readonly body: string;
  readonly comments?: readonly string[];
}

/** By session. Release 0.1.0 kept one for the work tree. */
const REQUEST: MarkerKind<Request> = { name: "workflow-request" };
/** The message with which the session's last turn ended. */
const MESSAGE: MarkerKind<string> = { name: "workflow-message" };
/** Names the stored report of the work tree's last read-only run, until a task has been done after it. */
const REPORT: MarkerKind<string> = { name: "workflow-report" };
/** By session: a plan from plan mode that no workflow has taken yet. A prompt that starts none drops it. */
export const ACCEPTED_PLAN: MarkerKind<string> = { name: "workflow-accepted-plan" };
const TICKET: MarkerKind<Ticket> = { name: "workflow-ticket" };

export function noteMessage(text: string, { store, session }: RepositoryContext): void {
  store.write(MESSAGE, session, { data: maskSecrets(text).slice(-MOST_MESSAGE_LENGTH) });
}

export function notePrompt(text: string, { store, session }: RepositoryContext): void {
  store.update(REQUEST, session, (old) => {
    const { prompts = [], answered = [] } = old && !old.data.spent ? old.data : {};
    const message = store.read(MESSAGE, session)?.data ?? "";
    store.remove(MESSAGE, session);
    return {
      data: {
        prompts: [...prompts, maskSecrets(text)].slice(-MOST_PROMPTS),
        answered: [...answered, message].slice(-MOST_PROMPTS),
      },
    };
  });
}

export function noteReport(file: string, { store, repository }: RepositoryContext): void {
  store.write(REPORT, worktreeId(repository), { data: file });
}

/** The report of the investigation that came before this task. */
export function earlierReport({ store, repository }: RepositoryContext): string | undefined {
  const file = store.read(REPORT, worktreeId(repository))?.data;
  return file && maskSecrets(store.readFile(file) ?? "");
}

/** Marks the prompts of a run that is over. */
export function closeRequest(over: Stored, { store, repository, session }: RepositoryContext): void {
  const { run, workflow } = over.kind === "running" ? over : {};
  for (const each of new Set([session, ...run?.sessions ?? []])) {
    store.update(
      REQUEST,
      each,
      (old) =>
        old && { data: { prompts: old.data.prompts.slice(-1), answered: old.data.answered?.slice(-1), spent: true } },
    );
  }
  if (run?.changes.length && !workflow?.readOnly) store.remove(REPORT, worktreeId(repository));
}

/** Keeps the session's last prompt for a run that starts now. */
export function reopenRequest({ store, session }: RepositoryContext): void {
  store.update(REQUEST, session, (old) => old && { data: { ...old.data, spent: false } });
}

/** The user's latest prompts in the run's sessions, oldest first. One that only names a workflow or a ticket says nothing. */
export async function requestOf(run: Run, context: RepositoryContext): Promise<Prompt[]> {
  const { store, repository, session } = context;
  const subjects = new Set([...run.tokens ? [worktreeId(repository)] : [], ...run.sessions ?? [], session]);
  let all = [...subjects].flatMap((subject) => {
    const { prompts = [], answered = [], spent } = store.read(REQUEST, subject)?.data ?? {};
    return spent && subject !== session ? [] : prompts.map((text, at) => ({ text, answered: answered[at] ?? "" }));
  });
  // The prompts of a session that started outside this clone have reached no hook in it.
  if (all.length === 0) {
    all = (await context.readPrompts?.() ?? []).map((text) => ({ text: maskSecrets(text), answered: "" }));
  }
  return all.map(({ text, answered }) => ({ text: FLOW_SKILL.exec(text)?.[2] ?? text, answered }))
    .filter(({ text }) => text.trim().replace(/^#/, "") !== (run.ticket ?? "") && text.trim() !== "")
    .slice(-MOST_PROMPTS);
}

/** The workflow that the user's last prompt asked for with the skill. */
export function namedWorkflow({ store, session }: RepositoryContext): string | undefined {
  return FLOW_SKILL.exec(store.read(REQUEST, session)?.data.prompts.at(-1) ?? "")?.[1];
}

export function keepTicket(run: Run, { title, body, comments = [] }: Ticket, { store }: RepositoryContext): void {
  const data = {
    title: maskSecrets(title),
    body: maskSecrets(body),
    comments: comments.map((each) => maskSecrets(each)),
  };
  store.write(TICKET, run.ticketFrom ?? run.id, { data });
}

/** The title and text of the run's ticket, or of the last earlier task's, and its comments. */
export function ticketOf(run: Run, { store }: RepositoryContext): { text: string; comments: string } | undefined {
  const ticket = store.read(TICKET, run.ticketFrom ?? run.id)?.data;
  return ticket &&
    { text: `${ticket.title}\n\n${ticket.body}`.trim(), comments: ticket.comments?.join("\n\n---\n\n") ?? "" };
}
