// What the agent and the user are told. Each message names one next step.
import type { Objection } from "../../core/decision.ts";
import { type RepositoryContext, skillCommand, userCommand } from "../../gate.ts";
import { count, listSome, messageOf, shellQuote } from "../../core/text.ts";
import { reviewerFor } from "../../review/reviewer.ts";
import { artifactText } from "./artifacts.ts";
import { gateNamed, planGate, type Step } from "./resolve.ts";
import { USER } from "./sequencer.ts";
import { recordOf, tokenOf } from "./run.ts";
import { type Demand, inputsOf, type Position, stateOf } from "./position.ts";

/** Codex cuts a Stop hook's reason at about 10 KB. */
const NOTE_LENGTH = 6000;
/** Both hosts pass on a command's output and the reason for a refusal up to about 30 KB, but added context only up to 10 KB. */
const PLAN_LENGTH = 25_000;
export const CONTEXT_PLAN_LENGTH = 5000;

export const PAUSED = "the agent has paused for you";
export const PAUSE_HINT = "If you need an answer from the user first, run `harness gate pause` and ask.";

/** The refusal for a run whose record cannot be read. */
export function damaged(context: RepositoryContext): Objection {
  return {
    kind: "deny",
    rule: "workflow.damaged",
    reason: "the record of this work tree's workflow cannot be read, so no gate counts as passed",
    next: `Tell the user. They can start afresh with \`${userCommand(context, "flow done")}\`.`,
    final: true,
  };
}

/** Turns an error into a refusal. Its first line becomes the cause, and the others the next step. */
export function failed(error: unknown): Objection {
  const [first, ...rest] = messageOf(error).split("\n");
  const reason = first.replace(/^./, (letter) => letter.toLowerCase()).replace(/\.$/, "");
  return { kind: "deny", rule: "workflow.command", reason, next: rest.join("\n"), final: true };
}

/** Why the demand is made, as a clause. */
export function cause(position: Position, demand: Demand): string {
  const workflow = `the workflow "${position.workflow.name}"`;
  switch (demand.kind) {
    case "ticket":
      return `${workflow} starts with a ticket, and has none`;
    case "undo":
      return `${workflow} is read-only, but ${listSome(demand.paths)} changed`;
    default:
      return `the gate "${demand.gate.skill}" of ${workflow} ${condition(position, demand.gate)}`;
  }
}

/** A gate's state, as what follows its name in a sentence. */
export function condition(position: Position, gate: Step): string {
  const { result, revision, blocks, rejections } = recordOf(position.run, gate.skill);
  switch (stateOf(position, gate)) {
    case "passed":
      return "has passed";
    case "skipped":
      return `was skipped: ${result!.note}`;
    case "open":
      return "is open";
    case "claimed":
      return "is claimed, and is checked at the next edit or stop";
    case "unapproved":
      return "waits for the user's yes";
    case "revise":
      return `needs a revision, since ${reviserName(revision!.from)} rejected its report`;
    case "rejected":
      if (result!.saw.read !== inputsOf(position, gate).read) {
        return `has yet to read the revised report of "${gate.reads}"`;
      }
      return result!.kind === "unmet" ? "failed its check" : "rejected the work";
    case "breaker":
      return `has tripped its circuit breaker after ${
        rejections >= gate.max_blocks ? count(rejections, "rejection") : count(blocks, "block")
      }`;
    case "reopened": {
      const inputs = inputsOf(position, gate);
      if (inputs.gate !== result!.saw.gate) return "is open again, since its definition has changed";
      if (inputs.files !== result!.saw.files) return "is open again, since files have changed";
      return `is open again, since the report of "${gate.reads}" has changed`;
    }
  }
}

/** What the agent must do to meet the demand. */
export async function instruction(position: Position, demand: Demand, context: RepositoryContext): Promise<string> {
  switch (demand.kind) {
    case "ticket":
      return `Run \`harness flow ${shellQuote(position.workflow.name)} NUMBER\` with the number of the GitHub issue. ` +
        "Ask the user if you do not have it.";
    case "undo":
      return await (await import("./undo.ts")).undoInstruction(position, demand.paths, context);
    case "breaker":
      return `Stop, and tell the user what stands in the way. ${breakerRemedy(demand.gate, context)}`;
    case "approval": {
      const report = reportText(position, reportToApprove(position, demand.gate), context, NOTE_LENGTH);
      return 'Show the user the report, and end your turn. They approve it by answering "yes", and anything else is ' +
        `feedback.${report ? `\n\n${report}` : ""}`;
    }
    case "gate":
      return await gateInstruction(position, demand.gate, context);
  }
}

/** Like `instruction`, but it leaves the running of a gate's agents to the hook at the next edit or stop. */
export async function laterInstruction(
  position: Position,
  demand: Demand,
  context: RepositoryContext,
): Promise<string> {
  if (demand.kind !== "gate" || demand.gate.members.length === 0) return await instruction(position, demand, context);
  const { gate } = demand;
  const rejection = stateOf(position, gate) === "rejected" && recordOf(position.run, gate.skill).result!.note;
  return `${rejection ? `${shortened(rejection, undefined, 2000)}\n` : ""}Go on with the task. At your next ${
    momentOf(gate)
  } ` +
    `Harness runs this gate, or tells you how. Do not do its work yourself. Token: ${
      tokenOf(position.run, gate.skill)
    }`;
}

/** Whether the hook that finds the gate due can run its agents. */
export function runsByItself({ members }: Step, context: RepositoryContext): boolean {
  return context.session !== "" && !["cli", "git"].includes(context.host) && members.length > 0 &&
    members.every((member) => !reviewerFor(member, context).needsLaunch);
}

function momentOf({ entry }: Step): string {
  return entry ? "edit or stop" : "stop or push";
}

export function reviserName(from: string): string {
  return from === USER ? USER : `"${from}"`;
}

/** The yes to a plan's review is a yes to the plan, so that is what the user must read. */
function reportToApprove({ workflow }: Position, gate: Step): Step {
  return gate.contract === "approval" && gateNamed(workflow, gate.reads) || gate;
}

/** What the user is told at the end of a turn while a report waits for them. */
export function approvalRequest(position: Position, gate: Step, context: RepositoryContext): string {
  const artifact = recordOf(position.run, reportToApprove(position, gate).skill).result?.artifact;
  return `the gate "${gate.skill}" waits for your yes.${
    artifact ? ` Its report is in ${context.store.filePath(artifact.file)}` : ""
  }` +
    `\nAnswer "yes", or say what should change. From another session: ${userCommand(context, "gate approve")}`;
}

export function planText(
  position: Position,
  context: RepositoryContext,
  most: number = PLAN_LENGTH,
): string | undefined {
  const gate = planGate(position.workflow);
  return gate && reportText(position, gate, context, most);
}

function reportText({ run }: Position, { skill }: Step, context: RepositoryContext, most: number): string | undefined {
  const text = artifactText(run, skill, context);
  return text && shortened(text, context.store.filePath(recordOf(run, skill).result!.artifact!.file), most);
}

export function breakerRemedy({ skill }: Step, context: RepositoryContext): string {
  return `The gate has not passed. The user can let it run again with \`${
    userCommand(context, `gate reset ${shellQuote(skill)}`)
  }\`, ` +
    `or leave the workflow with \`${userCommand(context, "flow done")}\`, typed as a prompt or in a terminal.`;
}

async function gateInstruction(position: Position, gate: Step, context: RepositoryContext): Promise<string> {
  const { result, revision } = recordOf(position.run, gate.skill);
  const skill = shellQuote(gate.skill);
  const token = tokenOf(position.run, gate.skill);
  const pass = `harness gate pass ${skill} ${token}`;
  const state = stateOf(position, gate);
  if (state === "claimed") return "Go on: Harness checks the claim by itself.";
  const lines: string[] = [];
  // Feedback is left out once the report that it was about has been revised.
  const faulted = state === "rejected" && result!.saw.read === inputsOf(position, gate).read;
  if (faulted) {
    lines.push(shortened(result!.note ?? "", result!.artifact && context.store.filePath(result!.artifact.file)));
  }
  if (faulted && result!.kind === "rejected" && gate.contract === "findings" && !gate.entry) {
    lines.push(
      `If a finding is wrong, tell the user why. They can run: ${
        userCommand(context, 'review dismiss ID --reason "…"')
      }`,
    );
  }
  const { release } = position.run;
  const failure = release?.startsWith(PAUSED) ? undefined : release;
  if (runsByItself(gate, context) && !failure && result?.kind !== "unmet") {
    lines.push(
      `${faulted ? "Deal with that" : "Go on"}. Harness runs this gate by itself at your next ${momentOf(gate)}.`,
    );
  } else if (gate.members.length > 0) {
    const run = `${
      skillCommand(context, "gate-run")
    } ${skill}, which starts with \`harness gate prep ${skill} --brief\``;
    lines.push(
      `${faulted ? "Deal with that, then run" : "Run"} ${run}. Do not do this gate's work yourself. Token: ${token}`,
    );
    if (failure) lines.push(`So far ${failure}\nIf that cannot be mended, stop and tell the user.`);
    if (faulted && result!.kind === "unmet") lines.push(`If the report can stand as it is, run: ${pass}`);
  } else {
    if (revision) lines.push(`Feedback from ${reviserName(revision.from)}:`, shortened(revision.feedback));
    lines.push(
      ...await ownWork(position, gate, context),
      `Then run: ${pass}${needsArtifact(gate) && !gate.output ? " --artifact FILE" : ""}`,
    );
  }
  if (gate.optional) lines.push(`The gate is optional. To skip it, run: ${pass} --skip REASON`);
  const { root, gitDir, commonDir } = context.repository;
  if (gitDir !== commonDir) {
    lines.push(`From outside this work tree, add \`-C ${shellQuote(root)}\` to \`harness gate\`.`);
  }
  return lines.join("\n");
}

/** Whether the main agent must hand in a file. */
export function needsArtifact({ contract, isRead, output, verify }: Step): boolean {
  return contract !== undefined || isRead || output !== undefined || (verify?.includes("{artifact}") ?? false);
}

/** The instructions for a gate that the main agent does itself. */
async function ownWork({ run }: Position, gate: Step, context: RepositoryContext): Promise<string[]> {
  const { contract, output, reads, verify } = gate;
  const skill = await (await import("./locate.ts")).locateSkill(gate.skill, context).catch(() => undefined);
  const read = reads === undefined ? undefined : recordOf(run, reads).result?.artifact;
  const file = output?.replaceAll("{date}", Temporal.Now.plainDateISO().toString());
  const lines = [skill ? `Follow the skill "${gate.skill}" in ${skill.path}.` : `Do the work of "${gate.skill}".`];
  if (read) lines.push(`Start from the report of "${reads}" in ${context.store.filePath(read.file)}.`);
  if (file) lines.push(`Write ${file}${file.includes("{slug}") ? ", with a short name for {slug}" : ""}.`);
  else if (needsArtifact(gate)) lines.push("Write your report to a file outside the project.");
  if (contract && contract !== "text") {
    lines.push((await import("../../review/contracts.ts")).CONTRACTS[contract].instructions);
  }
  if (verify) lines.push(`Harness will check it with: ${verify}`);
  return lines;
}

export function shortened(text: string, path?: string, most: number = NOTE_LENGTH): string {
  return text.length <= most ? text : `${text.slice(0, most)}\n[…]${path ? ` The whole report is in ${path}` : ""}`;
}

/** A refusal of `what`, such as "edits wait", that tells the agent how to meet the demand. */
export async function refusal(
  position: Position,
  demand: Demand,
  { context, rule, what }: { readonly context: RepositoryContext; readonly rule: string; readonly what: string },
): Promise<Objection> {
  return {
    kind: "deny",
    rule,
    reason: `${what}: ${cause(position, demand)}`,
    next: await instruction(position, demand, context),
  };
}

/** The demand, its cause and how to meet it, for the agent. */
export async function guidance(position: Position, demand: Demand, context: RepositoryContext): Promise<string> {
  return `Next: ${cause(position, demand)}.\n${await instruction(position, demand, context)}`;
}
