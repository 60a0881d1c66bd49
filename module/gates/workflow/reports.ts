// Takes in the reports of a gate's members. Once all are there, the engine merges them and decides.
import type { RepositoryContext } from "../../gate.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { maskSecrets } from "../../scan/mask.ts";
import { gateFile, keepArtifact } from "./artifacts.ts";
import { type Reading, readReport } from "./contracts.ts";
import { gateNamed, givesVerdict, type Member, type Step } from "./resolve.ts";
import { condition, shortened } from "./messages.ts";
import { record, refreshRun } from "./progress.ts";
import { recordOf, type Run, type StepInputs } from "./run.ts";
import { refusalOf, withRecord } from "./sequencer.ts";
import { type Position, sameInputs, stateOf } from "./position.ts";
import { readRun, updateRun } from "./state.ts";
import { whatNext } from "./status.ts";

/** One member's work on one gate. */
export interface Job {
  readonly run: string;
  readonly skill: string;
  readonly member: string;
  readonly saw: StepInputs;
}

/** The gates that `prep` was asked for and that have no verdict yet, by `prepKey`. */
export const PREPARED: MarkerKind<{ readonly pr?: string }> = { name: "workflow-prep" };

export function prepKey(run: Run, gate: Step): string {
  return `${run.id}-${gate.skill}`;
}

/** The members that have yet to report on `saw`. */
export function unheard(run: Run, gate: Step, saw: StepInputs): Member[] {
  const { round } = recordOf(run, gate.skill);
  const heard = round && sameInputs(round.saw, saw) ? round.reports.map(([name]) => name) : [];
  return gate.members.filter(({ name }) => !heard.includes(name));
}

/** Files a report that meets the gate's contract. False when the run has moved on, so that it counts for nothing. */
export async function fileReport(job: Job, report: string, context: RepositoryContext): Promise<boolean> {
  const filed = context.store.locked(() => {
    const position = readRun(context);
    const gate = position.kind === "running" && position.run.id === job.run && gateNamed(position.workflow, job.skill);
    if (
      !gate || refusalOf(position, gate, { kind: "reported", saw: job.saw, artifact: { file: "", fingerprint: "" } })
    ) return undefined;
    const { run } = position;
    const waiting = unheard(run, gate, job.saw);
    // A member's first word stands, or it could be asked until it agrees.
    if (!waiting.some(({ name }) => name === job.member)) return undefined;
    const file = gateFile(run, gate, context.session, gate.members.length > 1 ? ` by ${job.member}.md` : undefined);
    context.store.writeFile(file, report);
    const earlier = waiting.length < gate.members.length ? recordOf(run, gate.skill).round!.reports : [];
    const round = { saw: job.saw, reports: [...earlier, [job.member, file] as const] };
    const next = updateRun(context, position, (current) => withRecord(current.run, gate.skill, { round }));
    return waiting.length > 1 ? {} : decide(next, gate, context);
  });
  if (filed?.rejection !== undefined) {
    await context.log({
      gate: "workflow",
      outcome: "rejected",
      name: job.skill,
      detail: filed.rejection,
      findings: filed.findings,
    });
  }
  return filed !== undefined;
}

interface Verdict {
  readonly rejection?: string;
  readonly findings?: number;
}

function decide(position: Position, gate: Step, context: RepositoryContext): Verdict {
  const { store, policy } = context;
  const { saw, reports } = recordOf(position.run, gate.skill).round!;
  const files = new Map(reports);
  const all = gate.members.map(({ name }) => {
    const text = store.readFile(files.get(name)!) ?? "";
    const parsed = readReport(gate.contract!, text, policy.review?.block_at);
    const lost: Reading = { objections: ["Its report has been lost."], advice: [], findings: [] };
    return { name, text, ...parsed.kind === "valid" ? parsed.value : lost };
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
  store.remove(PREPARED, prepKey(position.run, gate));
  return { rejection, findings: gate.contract === "findings" ? findings.length : undefined };
}

/** A member that gave no verdict frees the turn, and leaves the gate open. Gives what to tell the agent. */
export async function fileFailure(job: Job, trouble: string, context: RepositoryContext): Promise<string> {
  const notice = maskSecrets(`the gate "${job.skill}" could not run, and stays open. ${job.member}: ${trouble}`);
  const position = readRun(context);
  if (position.kind === "running" && position.run.id === job.run) {
    record(context, position, { kind: "released", notice });
  }
  await context.log({ gate: "workflow", outcome: "could-not-run", name: job.skill, detail: trouble });
  return `${notice}\nRun the gate again if that may help. Otherwise stop, and tell the user.`;
}

/** Checks a gate whose reports have been filed, and says how it ended and what comes next. */
export async function conclude(job: Omit<Job, "member">, context: RepositoryContext): Promise<string> {
  const position = await refreshRun(context, { byAgent: true, check: true });
  const gate = position.kind === "running" && position.run.id === job.run && gateNamed(position.workflow, job.skill);
  if (!gate) return "the run has ended, so the report counts for nothing.";
  const { result, round } = recordOf(position.run, gate.skill);
  if (round && stateOf(position, gate) !== "passed") {
    return `the gate "${gate.skill}" still waits for ${
      unheard(position.run, gate, round.saw).map(({ name }) => name).join(", ")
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
