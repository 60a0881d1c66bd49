// Keeps the user's latest prompts and the ticket, which are all that a gate's agent learns of the task.
import { worktreeId } from "../../policy/state.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { maskSecrets } from "../../scan/mask.ts";
import type { Run } from "./run.ts";

/** A task is often set in one prompt and refined in the next few. */
const MOST_PROMPTS = 5;

interface Request {
  readonly prompts: readonly string[];
  /** Set once a run has ended. The last prompt then serves a run that starts in the same turn, and no later one. */
  readonly spent?: boolean;
}

export interface Ticket {
  readonly title: string;
  readonly body: string;
}

const REQUEST: MarkerKind<Request> = { name: "workflow-request" };
const TICKET: MarkerKind<Ticket> = { name: "workflow-ticket" };

export function notePrompt(text: string, { store, repository }: RepositoryContext): void {
  store.update(REQUEST, worktreeId(repository), (old) => {
    const earlier = old && !old.data.spent ? old.data.prompts : [];
    return { data: { prompts: [...earlier, maskSecrets(text)].slice(-MOST_PROMPTS) } };
  });
}

export function closeRequest({ store, repository }: RepositoryContext): void {
  store.update(
    REQUEST,
    worktreeId(repository),
    (old) => old && { data: { prompts: old.data.prompts.slice(-1), spent: true } },
  );
}

/** The user's latest prompts, oldest first. */
export function requestOf({ store, repository }: RepositoryContext): readonly string[] {
  return store.read(REQUEST, worktreeId(repository))?.data.prompts ?? [];
}

export function keepTicket(run: Run, { title, body }: Ticket, { store }: RepositoryContext): void {
  store.write(TICKET, run.id, { data: { title: maskSecrets(title), body: maskSecrets(body) } });
}

export function ticketOf(run: Run, { store }: RepositoryContext): Ticket | undefined {
  return store.read(TICKET, run.id)?.data;
}
