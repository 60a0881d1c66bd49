// Asks before a commit or a push in which the agent has made the checks easier to pass.
import { combine, type Decision } from "../../core/decision.ts";
import {
  type Context,
  type GateEvent,
  inRepository,
  isOutgoing,
  type OutgoingEvent,
  type Preview,
  previewOf,
  type RepositoryContext,
} from "../../gate.ts";
import { accept, acceptAfterCall, acceptAfterHook, noteQuestion } from "./accepted.ts";
import type { Finding } from "./change.ts";

export async function decide(event: GateEvent, context: Context): Promise<Decision[]> {
  if (event.kind === "command-done") await acceptAfterCall(context);
  if (!isOutgoing(event) || !inRepository(context) || event.again) return [];
  const commit = event.outgoing.find((each) => each.kind === "commit");
  if (event.kind === "commit-message") {
    if (commit) await acceptAfterHook(commit.likelyTree, context.store);
    return [];
  }
  if (context.session === "" && (context.host === "git" || context.host === "cli")) {
    // A person's commit is never held up, even by an error. It is noted so that an agent may push it.
    if (commit && context.host === "git") {
      await judge(event, context).then(({ findings }) => accept(findings, context.store), () => {});
    }
    return [];
  }
  const { findings, questions } = await judge(event, context);
  if (commit && findings.length > 0) await noteQuestion(findings, commit.likelyTree, context);
  return questions;
}

export async function preview(event: OutgoingEvent, context: RepositoryContext): Promise<Preview[]> {
  const { findings, questions } = await judge(event, context);
  return findings.length > 0 ? [previewOf("integrity", combine(questions))] : [];
}

async function judge(
  { kind, outgoing }: OutgoingEvent,
  context: RepositoryContext,
): Promise<{ findings: readonly Finding[]; questions: Decision[] }> {
  const [{ findInOutgoing }, { questionsOn }] = await Promise.all([import("./own_work.ts"), import("./question.ts")]);
  const found = await findInOutgoing(outgoing, context);
  return { findings: found.findings, questions: questionsOn(found, kind) };
}
