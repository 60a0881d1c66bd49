// Who runs a gate's member: a Claude Code subagent, or `codex exec`.
import type { RepositoryContext } from "../../gate.ts";
import { runCodex } from "../../review/codex.ts";
import { messageOf } from "../../core/text.ts";
import { type Bundle, promptFor } from "./bundle.ts";
import { contractSchema, readReport } from "./contracts.ts";
import type { Member } from "./resolve.ts";
import { locateAgent } from "./locate.ts";
import { fileFailure, fileReport, type Job } from "./reports.ts";

const CODEX_TIMEOUT_MS = 900_000;
const CLAUDE_FAMILY = /sonnet|opus|haiku|fable/i;
const OPENAI_MODEL = /^(?:gpt|o\d|codex)/i;

export function runsOnCodex(member: Member, { spawnsAgents }: RepositoryContext): boolean {
  return !spawnsAgents || member.reviewer === "codex";
}

/** One policy serves both hosts, so a model of the other vendor gives way to the runner's default. */
export function modelOf(member: Member, context: RepositoryContext): string | undefined {
  const { model } = member;
  if (model === undefined || model === "inherit") return undefined;
  const family = CLAUDE_FAMILY.exec(model)?.[0].toLowerCase();
  if (runsOnCodex(member, context)) return family ? undefined : model;
  // The Agent tool takes only a family's name.
  return OPENAI_MODEL.test(model) ? undefined : family ?? model;
}

/** Runs the member and files its report. Gives what to tell the agent if it could not. */
export async function runOnCodex(job: Job, bundle: Bundle, context: RepositoryContext): Promise<string | undefined> {
  const { gate } = bundle;
  const member = gate.members.find(({ name }) => name === job.member)!;
  let report: string;
  try {
    const agent = await locateAgent(member.agent, context);
    if (!agent) throw new Error(`Codex needs the agent's file, and there is no .claude/agents/${member.agent}.md.`);
    context.progress?.(`Running "${member.name}" for the gate "${gate.skill}"`);
    const result = await runCodex({
      prompt: `${agent.text}\n\n${await promptFor(bundle, member, context)}`,
      schema: contractSchema(gate.contract!),
      model: modelOf(member, context),
      readRepository: true,
      timeoutMs: CODEX_TIMEOUT_MS,
    }, context);
    if (result.kind === "could-not-run") throw new Error(`${result.cause}. ${result.remedy}`);
    const parsed = readReport(gate.contract!, result.text);
    if (parsed.kind === "malformed") throw new Error(`its report cannot be read: ${parsed.problem}.`);
    report = result.text;
  } catch (error) {
    return await fileFailure(job, messageOf(error), context);
  }
  await fileReport(job, report, context);
}
