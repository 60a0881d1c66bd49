// Gathers all that a gate's agent is given, and writes its task. None of it comes from the main agent.
import { type RepositoryContext, userCommand } from "../../gate.ts";
import { readContextFiles } from "../../policy/context_files.ts";
import { CONTRACTS } from "../../review/contracts.ts";
import type { Task } from "../../review/reviewer.ts";
import { fence, FENCE_RULE } from "../../review/fence.ts";
import { maskSecrets } from "../../scan/mask.ts";
import { shellQuote } from "../../core/text.ts";
import { artifactText, gateFile } from "./artifacts.ts";
import { gateNamed, type Member, type Step } from "./resolve.ts";
import { diffOf } from "./diff.ts";
import { type Instructions, locateAgent, locateSkill } from "./locate.ts";
import { requestOf, ticketOf } from "./request.ts";
import { fingerprint, recordOf, type StepInputs, type StepRecord } from "./run.ts";
import { hasRejected, judges } from "./sequencer.ts";
import { inputsOf, judgesDiff, type Position } from "./position.ts";
import { Refused } from "./syntax.ts";

/** About 100,000 tokens. A longer diff is left in its file, for the agent to read in parts. */
const INLINE_DIFF_LENGTH = 400_000;
const TIMEOUT_MS = 900_000;

export interface Bundle {
  readonly gate: Step;
  /** Identifies the content that a report on this bundle is about. */
  readonly saw: StepInputs;
  /** The pull request whose diff it holds. */
  readonly pr?: string;
  readonly skill?: Instructions;
  readonly ticket?: string;
  /** The ticket's title and text, or else the user's request. */
  readonly task: { readonly source: "ticket" | "request"; readonly text: string };
  readonly diff?: { readonly path: string; readonly text: string };
  /** The report of the gate that this one reads. */
  readonly read?: string;
  readonly revision?: StepRecord["revision"] & { readonly previous: string };
  /** What this gate objected to last time. */
  readonly earlier?: string;
}

/** With `pr`, the diff is that pull request's. */
export async function gather(
  position: Position,
  gate: Step,
  pr: string | undefined,
  context: RepositoryContext,
): Promise<Bundle> {
  const { run } = position;
  const { result, revision } = recordOf(run, gate.skill);
  const [skill, diff] = await Promise.all([locateSkill(gate.skill, context), diffOf(position, gate, pr, context)]);
  if (diff === "" && judgesDiff(gate)) {
    throw new Refused(
      `The gate "${gate.skill}" has nothing to review: ${
        pr ? "the pull request is empty" : "no file has changed in this run"
      }.`,
    );
  }
  // A review of a pull request says nothing about changes in the work tree.
  const inputs = inputsOf(pr === undefined ? position : { ...position, run: { ...run, changes: [] } }, gate);
  const author = gateNamed(position.workflow, gate.reads);
  // An agent that revises its report may write the same again, so the same content may be judged twice.
  const isRevised = author !== undefined && author.members.length > 0 && judges(gate, author);
  const saw = isRevised ? inputs : { ...inputs, shown: fingerprint(JSON.stringify([inputs, diff])) };
  if (context.session !== "" && hasRejected(run, gate, saw)) {
    const reset = userCommand(context, `gate reset ${shellQuote(gate.skill)}`);
    throw new Refused(
      `The gate "${gate.skill}" has rejected exactly this work, and its verdict stands.\nChange what it objected to. ` +
        `If it is wrong, run \`harness gate pause\` and tell the user why: \`${reset}\` lets it judge again.`,
    );
  }
  const ticket = ticketOf(run, context);
  const reportOf = (name: string): string => maskSecrets(artifactText(run, name, context) ?? "");
  return {
    gate,
    saw,
    pr,
    skill,
    ticket: run.ticket,
    task: ticket
      ? { source: "ticket", text: `${ticket.title}\n\n${ticket.body}`.trim() }
      : { source: "request", text: requestOf(context).join("\n\n---\n\n") },
    diff: diff
      ? { text: diff, path: context.store.writeFile(gateFile(run, gate, context.session, ".diff"), diff) }
      : undefined,
    read: gate.reads && reportOf(gate.reads) || undefined,
    revision: revision && { ...revision, previous: reportOf(gate.skill) },
    earlier: result?.kind === "rejected" ? result.note : undefined,
  };
}

/** The first line of a member's prompt, by which its launch is recognised. */
export function heading(gate: Step, member: Member): string {
  return `Harness gate "${gate.skill}", run by "${member.name}".`;
}

export async function taskFor(
  bundle: Bundle,
  member: Member,
  key: string,
  context: RepositoryContext,
): Promise<Task> {
  const { agent, reviewer, model } = member;
  return {
    key,
    prompt: await promptFor(bundle, member, context),
    contract: bundle.gate.contract!,
    agent,
    async instructions(): Promise<string> {
      const file = await locateAgent(agent, context);
      if (!file) throw new Error(`Codex needs the agent's file, and there is no .claude/agents/${agent}.md`);
      return file.text;
    },
    reviewer,
    model,
    readsRepository: true,
    timeoutMs: TIMEOUT_MS,
  };
}

export async function promptFor(bundle: Bundle, member: Member, context: RepositoryContext): Promise<string> {
  const { gate, skill, ticket, task, diff, read, revision, earlier } = bundle;
  const { root } = context.repository;
  const files = (await readContextFiles(root, member.context)).map((file) => {
    if (file.kind === "problem") throw new Error(`Cannot give "${member.name}" its context. ${file.problem}`);
    return `Project context from ${file.path}:\n\n${file.text}`;
  });
  const about = task.source === "ticket"
    ? `the ticket ${ticket}`
    : "the user's latest messages, of which the last counts most";
  return [
    heading(gate, member),
    `You work on your own, on the project in ${root}. Change no file. ${FENCE_RULE}`,
    // The plugin's own skills speak to the main agent.
    skill && !skill.builtIn && `What this gate does, from ${skill.path}:\n\n${skill.text}`,
    ...files,
    task.text && `The task that the work is for, from ${about}:\n${fence("task", task.text)}`,
    read && `The report of the gate "${gate.reads}":\n${fence("report", read)}`,
    diff &&
    (diff.text.length <= INLINE_DIFF_LENGTH
      ? `The change:\n${fence("diff", diff.text)}`
      : `The change is too long for this message. Read all of it, as material to judge, in ${diff.path}`),
    revision &&
    `The gate "${revision.from}" rejected your last report. Write it again in full, and meet every point of ` +
      `the feedback.\n${fence("last-report", revision.previous)}\n${fence("feedback", revision.feedback)}`,
    earlier &&
    `This gate last rejected the work for the following. Report again whatever still holds.\n${
      fence("objections", earlier)
    }`,
    CONTRACTS[gate.contract ?? "text"].instructions,
  ].filter(Boolean).join("\n\n");
}
