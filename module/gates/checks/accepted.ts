// The old failures that the user has let a commit or a push go ahead with. The yes holds in the whole clone, for as long
// as the failure is the same.
import type { Decision } from "../../core/decision.ts";
import { digest } from "../../core/text.ts";
import type { RepositoryContext } from "../../gate.ts";
import { expectAfter, noteAfter } from "../../marker/after.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import type { Result } from "./execute.ts";
import { type Failure, isSameFailure } from "./failure.ts";
import { commandOf } from "./passes.ts";
import { endingOf } from "./remembered.ts";
import { readStarts } from "./start.ts";

/** Branches, and the files of a `{files}` check, can each fail in their own way. */
const MOST_KEPT = 10;

/** A failure that the user is being asked about. */
export interface Question {
  /** A hash of the check's command. If some of its commands never ran, of the content too: the yes is for that alone. */
  readonly subject: string;
  readonly failure: Failure;
}

const ACCEPTED: MarkerKind<readonly Failure[]> = { name: "check-accepted" };
const ASKED: MarkerKind<readonly Question[]> = { name: "check-asked" };

async function questionOn(result: Result, context: RepositoryContext): Promise<Question> {
  const subject = await digest(commandOf(result.job.check, context) + (result.unrun?.tree ?? ""));
  return { subject, failure: endingOf(result, context) };
}

/** The results without the failures that the user has accepted. */
export async function withoutAccepted(results: readonly Result[], context: RepositoryContext): Promise<Result[]> {
  const open: Result[] = [];
  for (const result of results) {
    const { subject, failure } = await questionOn(result, context);
    const { kind } = result.blame ?? {};
    // An output that cannot be compared is only ever old on content that the agent has not touched.
    const fits = (accepted: Failure): boolean =>
      isSameFailure(failure, accepted) ||
      kind === "old" && failure.code === accepted.code && failure.output === accepted.output;
    const isOwn = kind === "new" && readStarts(context).isCertain;
    if (!kind || isOwn || !context.store.read(ACCEPTED, subject)?.data.some(fits)) open.push(result);
  }
  return open;
}

/**
 * `decision`, with the old failures that it asks about. A host reports no answer, but the call runs only after a yes or an
 * override, so they are noted for the hook that follows the call.
 */
export async function asking(
  decision: Decision,
  results: readonly Result[],
  context: RepositoryContext,
): Promise<Decision> {
  const { store, call } = context;
  const old = results.filter(({ blame }) => blame?.kind === "old");
  if (old.length === 0 || decision.kind !== "confirm") return decision;
  const questions = await Promise.all(old.map((result) => questionOn(result, context)));
  if (call === "") return { ...decision, details: { questions } };
  expectAfter(store, call, ASKED, [...noteAfter(store, call, ASKED) ?? [], ...questions]);
  return decision;
}

/** Records the yes, once a tool call has run or a git hook has let its `decisions` pass. */
export function acceptAsked({ store, call }: RepositoryContext, decisions: readonly Decision[] = []): void {
  const questions = decisions.flatMap(({ details }) => details?.questions as Question[] | undefined ?? []);
  for (const { subject, failure } of [...questions, ...call && noteAfter(store, call, ASKED) || []]) {
    store.attempt(
      "record the user's yes",
      () => store.update(ACCEPTED, subject, (old) => ({ data: [failure, ...old?.data ?? []].slice(0, MOST_KEPT) })),
    );
  }
}
