// Takes in the reports of a gate's members. Once all are there, the engine merges them and decides.
import type { CouldNotRun } from "../../core/outcome.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { readReport, type Report } from "../../review/contracts.ts";
import { verdictOf } from "../../review/findings.ts";
import { maskSecrets } from "../../scan/mask.ts";
import { gateFile, keepArtifact } from "./artifacts.ts";
import { gateNamed, givesVerdict, type Member, type Step } from "./resolve.ts";
import { condition, shortened } from "./messages.ts";
import { record, refreshRun } from "./progress.ts";
import { recordOf, type Run, type StepInputs } from "./run.ts";
import { refusalOf, withRecord } from "./sequencer.ts";
import { type Position, sameInputs, stateOf } from "./position.ts";
import { readRun, updateRun } from "./state.ts";
import { whatNext } from "./status.ts";

/** One member's work on one gate. */
export interface MemberWork {
  readonly run: string;
  readonly skill: string;
  readonly member: string;
  readonly saw: StepInputs;
  /** The id of the round that it is part of. */
  readonly round: string;
}

/** One attempt at a gate. It opens when the gate is prepared or a member is launched, and closes with the verdict. */
export interface Round {
  /** It is part of the key of each answer, so that a later round asks again, and this one never does. */
  readonly id: string;
  /** The pull request to review in place of the work tree. */
  readonly pr?: string;
}

const ROUND: MarkerKind<Round> = { name: "workflow-prep" };

export function readRound(run: Run, gate: Step, { store }: RepositoryContext): Round | undefined {
  return store.read(ROUND, `${run.id}-${gate.skill}`)?.data;
}

/** Opens a round unless one is open, and gives its id. */
export function openRound(run: Run, gate: Step, pr: string | undefined, { store }: RepositoryContext): string {
  const opened = store.update(
    ROUND,
    `${run.id}-${gate.skill}`,
    (old) => ({ data: { id: old?.data.id ?? crypto.randomUUID(), pr } }),
  );
  return opened!.data.id;
}

/** The members that have yet to report on `saw`. */
export function waitingMembers(run: Run, gate: Step, saw: StepInputs): Member[] {
  const { round } = recordOf(run, gate.skill);
  const heard = round && sameInputs(round.saw, saw) ? round.reports.map(([name]) => name) : [];
  return gate.members.filter(({ name }) => !heard.includes(name));
}

/** Records a member's report. Gives false if the run has moved on, so that the report counts for nothing. */
export async function recordReport(work: MemberWork, report: Report, context: RepositoryContext): Promise<boolean> {
  const recorded = context.store.locked(() => {
    const position = readRun(context);
    const gate = position.kind === "running" && position.run.id === work.run &&
      gateNamed(position.workflow, work.skill);
    if (!gate || readRound(position.run, gate, context)?.id !== work.round) return undefined;
    const artifact = { file: "", fingerprint: "" };
    if (refusalOf(position, gate, { kind: "reported", saw: work.saw, artifact })) return undefined;
    const { run } = position;
    const waiting = waitingMembers(run, gate, work.saw);
    // Only a member's first report counts, or it could be asked until it agrees.
    if (!waiting.some(({ name }) => name === work.member)) return undefined;
    const file = gateFile(run, gate, context.session, gate.members.length > 1 ? ` by ${work.member}.md` : undefined);
    context.store.writeFile(file, report.text);
    const earlier = waiting.length < gate.members.length ? recordOf(run, gate.skill).round!.reports : [];
    const round = { saw: work.saw, reports: [...earlier, [work.member, file] as const] };
    const next = updateRun(context, position, (current) => withRecord(current.run, gate.skill, { round }));
    return waiting.length > 1 ? {} : decide(next, gate, context);
  });
  if (recorded?.rejection !== undefined) {
    await context.log({
      gate: "workflow",
      outcome: "rejected",
      name: work.skill,
      detail: recorded.rejection,
      findings: recorded.findings,
    });
  }
  return recorded !== undefined;
}

interface Verdict {
  readonly rejection?: string;
  readonly findings?: number;
}

/** Merges the reports of all members into the gate's verdict, and closes the round. */
function decide(position: Position, gate: Step, context: RepositoryContext): Verdict {
  const { store, policy } = context;
  const { saw, reports } = recordOf(position.run, gate.skill).round!;
  const files = new Map(reports);
  const all = gate.members.map(({ name }) => {
    const text = store.readFile(files.get(name)!) ?? "";
    const parsed = readReport(gate.contract!, text);
    return parsed.kind === "valid"
      ? { name, ...parsed.value, ...verdictOf(parsed.value, policy.review?.block_at) }
      : { name, text, findings: [], objections: ["Its report has been lost."], advice: [] };
  });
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
  const artifact = keepArtifact(context, gateFile(position.run, gate, context.session), text);
  record(context, position, { kind: "reported", skill: gate.skill, saw, artifact, rejection, advice });
  store.remove(ROUND, `${position.run.id}-${gate.skill}`);
  return { rejection, findings: gate.contract === "findings" ? findings.length : undefined };
}

/** Records that a member gave no verdict, which frees the turn and leaves the gate open. Gives the text for the agent. */
export async function recordFailure(
  work: MemberWork,
  { cause, remedy }: CouldNotRun,
  context: RepositoryContext,
): Promise<string> {
  const trouble = `${cause}. ${remedy}`.trim();
  const notice = maskSecrets(`the gate "${work.skill}" could not run, and stays open. ${work.member}: ${trouble}`);
  const position = readRun(context);
  if (position.kind === "running" && position.run.id === work.run) {
    record(context, position, { kind: "released", notice });
  }
  await context.log({ gate: "workflow", outcome: "could-not-run", name: work.skill, detail: trouble });
  return `${notice}\nRun the gate again if that may help. Otherwise stop, and tell the user.`;
}

/** Checks a gate whose reports have been recorded, and says how it ended and what comes next. */
export async function describeOutcome(
  work: Pick<MemberWork, "run" | "skill">,
  context: RepositoryContext,
): Promise<string> {
  const position = await refreshRun(context, { byAgent: true, check: true });
  const gate = position.kind === "running" && position.run.id === work.run && gateNamed(position.workflow, work.skill);
  if (!gate) return "the run has ended, so the report counts for nothing.";
  const { result, round } = recordOf(position.run, gate.skill);
  if (round && stateOf(position, gate) !== "passed") {
    return `the gate "${gate.skill}" still waits for ${
      waitingMembers(position.run, gate, round.saw).map(({ name }) => name).join(", ")
    }.`;
  }
  const advice = stateOf(position, gate) === "passed" && result?.note;
  return [
    `the gate "${gate.skill}" ${condition(position, gate)}.`,
    result?.artifact && `Its report is in ${context.store.filePath(result.artifact.file)}`,
    advice && `Advice, which does not block:\n${shortened(advice)}`,
    await whatNext(position, context),
  ].filter(Boolean).join("\n");
}
