// Decides a gate once the ledger has a report from each of its members.
import { type CouldNotRun, couldNotRun } from "../../core/outcome.ts";
import { messageOf } from "../../core/text.ts";
import { review } from "../../review/reviewer.ts";
import { judgeFindings, keepRound, type Scope } from "./board.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import type { Report } from "../../review/contracts.ts";
import { verdictOf } from "../../review/findings.ts";
import { answerTo } from "../../review/ledger.ts";
import { maskSecrets } from "../../scan/mask.ts";
import { gateFile, keepArtifact } from "./artifacts.ts";
import { type Bundle, taskFor } from "./bundle.ts";
import { gateNamed, givesVerdict, type Member, type Step } from "./resolve.ts";
import { condition, shortened } from "./messages.ts";
import { record, refreshRun } from "./progress.ts";
import { fingerprint, recordOf, type Run, type StepInputs } from "./run.ts";
import { refusalOf } from "./sequencer.ts";
import { type Position, stateOf } from "./position.ts";
import { readRun } from "./state.ts";
import { whatNext } from "./status.ts";

/** One attempt at a gate. It opens when the gate is prepared or a member is launched, and closes with the verdict. */
export interface Round {
  readonly id: string;
  /** The pull request to review in place of the work tree. */
  readonly pr?: string;
}

/** What the members of a gate are working on. It is plain JSON. */
export interface Work {
  readonly run: string;
  readonly skill: string;
  readonly saw: StepInputs;
  readonly round: Round;
  /** Set for a review of the agent's code. */
  readonly scope?: Scope;
}

const ROUND: MarkerKind<Round> = { name: "workflow-prep" };

export function readRound(run: Run, gate: Step, { store }: RepositoryContext): Round | undefined {
  return store.read(ROUND, `${run.id}-${gate.skill}`)?.data;
}

/** Opens a round unless one is open. */
export function startWork(run: Run, { gate: { skill }, saw, pr, scope }: Bundle, { store }: RepositoryContext): Work {
  const opened = store.update(
    ROUND,
    `${run.id}-${skill}`,
    (old) => ({ data: { id: old?.data.id ?? crypto.randomUUID(), pr } }),
  );
  return { run: run.id, skill, saw, round: opened!.data, scope };
}

/** The key of a member's answer. Within a round a member is asked about the same content only once. */
export function answerKey({ round, saw }: Pick<Work, "round" | "saw">, { name }: Member): string {
  return fingerprint(JSON.stringify([round.id, round.pr, name, saw.gate, saw.files, saw.read]));
}

/** The members that have yet to report on `saw` in the gate's open round. */
export function waitingMembers(run: Run, gate: Step, saw: StepInputs, context: RepositoryContext): Member[] {
  const round = readRound(run, gate, context);
  return gate.members.filter((member) => !round || !answerTo(answerKey({ round, saw }, member), context.store));
}

/** Runs the members that have yet to report, side by side. Gives those that only the main agent can launch. */
export async function askMembers(
  run: Run,
  bundle: Bundle,
  context: RepositoryContext,
): Promise<{ readonly work: Work; readonly failure?: string; readonly launch: readonly Member[] }> {
  const { members } = bundle.gate;
  const work = startWork(run, bundle, context);
  const answers = await Promise.all(
    members.map(async (member) =>
      await review(await taskFor(bundle, member, answerKey(work, member), context), context)
        .catch((error) => couldNotRun(messageOf(error), ""))
    ),
  );
  await decideIfAnswered(work, context);
  const [failure] = await Promise.all(
    answers.flatMap((answer, at) =>
      answer.kind === "could-not-run" ? recordFailure(work, members[at].name, answer, context) : []
    ),
  );
  return { work, failure, launch: members.filter((_, at) => answers[at].kind === "needs-launch") };
}

/** Records the verdict if all members have reported. Gives false if the run has moved on, so that no report counts. */
export async function decideIfAnswered(work: Work, context: RepositoryContext): Promise<boolean> {
  const { saw, skill, scope } = work;
  const open = openGate(work, context);
  if (!open) return false;
  const { position, gate } = open;
  const reports = gate.members.flatMap((member) => answerTo(answerKey(work, member), context.store) ?? []);
  if (reports.length < gate.members.length) return true;

  const judged = scope && await judgeFindings({ ...position, gate, scope, reports }, context);
  const all = reports.map((report, at) => ({
    ...gate.members[at],
    ...report,
    ...judged?.[at] ?? verdictOf(report, context.policy.review?.block_at),
  }));
  const { text, rejection, advice, findings } = merge(gate, all);
  const isRecorded = context.store.locked(() => {
    if (!openGate(work, context)) return false;
    const artifact = keepArtifact(context, gateFile(position.run, gate, context.session), text);
    if (judged) keepRound(position.run, gate, { saw, scope, findings: judged.map((each) => each.findings) }, context);
    record(context, position, { kind: "reported", skill, saw, artifact, rejection, advice });
    return context.store.remove(ROUND, `${work.run}-${skill}`);
  });
  if (isRecorded && rejection) {
    await context.log({ gate: "workflow", outcome: "rejected", name: skill, detail: rejection, findings });
  }
  return isRecorded;
}

/** The gate of `work`, while it can still take that round's reports. */
function openGate(work: Work, context: RepositoryContext): { position: Position; gate: Step } | undefined {
  const position = readRun(context);
  const gate = position.kind === "running" && position.run.id === work.run && gateNamed(position.workflow, work.skill);
  if (!gate || readRound(position.run, gate, context)?.id !== work.round.id) return undefined;
  const report = { kind: "reported", saw: work.saw, artifact: { file: "", fingerprint: "" } } as const;
  return refusalOf(position, gate, report) ? undefined : { position, gate };
}

interface Verdict {
  /** The artifact. */
  readonly text: string;
  readonly rejection?: string;
  readonly advice?: string;
  readonly findings?: number;
}

/** Merges the members' reports, whose findings have been sorted into objections and advice. */
function merge(gate: Step, all: readonly (Member & Report)[]): Verdict {
  const isBoard = all.length > 1;
  const merged = (key: "objections" | "advice"): string | undefined =>
    maskSecrets(all.flatMap((each) => each[key].map((line) => isBoard ? `${each.name}: ${line}` : line)).join("\n")) ||
    undefined;
  const [rejection, advice] = [merged("objections"), merged("advice")];
  const findings = all.flatMap(({ name, findings }) => findings.map((finding) => ({ persona: name, ...finding })));
  const verdict = {
    approved: rejection === undefined,
    feedback: rejection ?? "",
    members: all.map(({ name }) => name),
    findings,
  };
  const text = !isBoard
    ? all[0].text
    : givesVerdict(gate)
    ? JSON.stringify(verdict, null, 2)
    : all.map(({ name, text }) => `# ${name}\n\n${text}`).join("\n\n");
  return { text, rejection, advice, findings: gate.contract === "findings" ? findings.length : undefined };
}

/** Records that a member gave no verdict, which frees the turn and leaves the gate open. Gives the text for the agent. */
export async function recordFailure(
  work: Pick<Work, "run" | "skill">,
  member: string | undefined,
  { cause, remedy }: CouldNotRun,
  context: RepositoryContext,
): Promise<string> {
  const trouble = `${cause}. ${remedy}`.trim();
  const notice = maskSecrets(
    `the gate "${work.skill}" could not run, and stays open. ${member ? `${member}: ` : ""}${trouble}`,
  );
  const position = readRun(context);
  if (position.kind === "running" && position.run.id === work.run) {
    record(context, position, { kind: "released", notice });
  }
  await context.log({ gate: "workflow", outcome: "could-not-run", name: work.skill, detail: trouble });
  return `${notice}\nRun the gate again if that may help. Otherwise stop, and tell the user.`;
}

/** Checks a gate whose reports have been recorded, and says how it ended and what comes next. */
export async function describeOutcome(
  work: Omit<Work, "round">,
  context: RepositoryContext,
): Promise<string> {
  const position = await refreshRun(context, { byAgent: true, check: true });
  const gate = position.kind === "running" && position.run.id === work.run && gateNamed(position.workflow, work.skill);
  if (!gate) return "the run has ended, so the report counts for nothing.";
  const { result } = recordOf(position.run, gate.skill);
  const waiting = waitingMembers(position.run, gate, work.saw, context).map(({ name }) => name);
  if (waiting.length > 0 && waiting.length < gate.members.length && stateOf(position, gate) !== "passed") {
    return `the gate "${gate.skill}" still waits for ${waiting.join(", ")}.`;
  }
  const advice = stateOf(position, gate) === "passed" && result?.note;
  return [
    `the gate "${gate.skill}" ${condition(position, gate)}.`,
    result?.artifact && `Its report is in ${context.store.filePath(result.artifact.file)}`,
    advice && `Advice, which does not block:\n${shortened(advice)}`,
    await whatNext(position, context),
  ].filter(Boolean).join("\n");
}
