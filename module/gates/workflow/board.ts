// What a review of the agent's code remembers between its rounds: the content that it saw, and each member's open findings.
import { digest } from "../../core/text.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { FileChange } from "../../git/changes.ts";
import { readBranches } from "../../github/branches.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import type { Report } from "../../review/contracts.ts";
import { blocks, describeFinding } from "../../review/findings.ts";
import { identify } from "../../review/identify.ts";
import { jsonObjectIn } from "../../review/json_object.ts";
import { type KnownFinding, Ledger, withoutDismissed } from "../../review/ledger.ts";
import { sortForReview } from "./diff.ts";
import { inputsOf, type Position, sameInputs } from "./position.ts";
import type { Step } from "./resolve.ts";
import { recordOf, type Run, type StepInputs } from "./run.ts";

/** A board with both of these looks for all that the push reviewer does. */
export const PUSH_REVIEWERS: readonly string[] = ["harness:qa-reviewer", "harness:security-reviewer"];

/** What one round is about. It is plain JSON. */
export interface Scope {
  /** All the agent's changes. */
  readonly changes: readonly FileChange[];
  /** What has changed since the last round, if the members are shown only that. */
  readonly delta?: readonly FileChange[];
  /** Set once a diff was too long for the prompt, so that nothing shows that the members read all of it. */
  readonly unproven?: boolean;
}

interface LastRound {
  readonly saw: StepInputs;
  readonly scope: Scope;
  /** The open findings of each member, in the gate's order. */
  readonly findings: readonly (readonly KnownFinding[])[];
}

const LAST_ROUND: MarkerKind<LastRound> = { name: "workflow-board" };

function lastRound(run: Run, gate: Step, { store }: RepositoryContext): LastRound | undefined {
  return store.read(LAST_ROUND, `${run.id}-${gate.skill}`)?.data;
}

export function keepRound(run: Run, gate: Step, round: LastRound, { store }: RepositoryContext): void {
  store.write(LAST_ROUND, `${run.id}-${gate.skill}`, { data: round });
}

export function forgetRounds(run: Run, gate: Step, { store }: RepositoryContext): void {
  store.remove(LAST_ROUND, `${run.id}-${gate.skill}`);
}

/** The scope of the next round. It has a delta if the same members have judged an earlier version by the same report. */
export function nextScope(position: Position, gate: Step, context: RepositoryContext): Scope {
  const changes = position.run.changes.map(({ path, before, after }) => ({ path, before, after }));
  const last = lastRound(position.run, gate, context);
  if (!last || !sameInputs(last.saw, { ...inputsOf(position, gate), files: last.saw.files })) return { changes };
  const [old, now] = [last.scope.changes, changes].map((all) => new Map(all.map((change) => [change.path, change])));
  if (changes.some(({ path, before }) => (old.get(path)?.before ?? before) !== before)) return { changes };
  const delta = [...new Map([...old, ...now]).values()]
    .map(({ path, before }) => ({
      path,
      before: old.get(path)?.after ?? before,
      after: now.get(path)?.after ?? before,
    }))
    .filter(({ before, after }) => before !== after);
  return delta.length > 0 ? { changes, delta, unproven: last.scope.unproven } : { changes };
}

/** For each member, the findings that it must judge again: those that block, and any in a file that has changed. */
export function findingsToRevisit(
  position: Position,
  gate: Step,
  scope: Scope,
  context: RepositoryContext,
): KnownFinding[][] {
  return openFindings(position, gate, context).map((own) =>
    own.filter((each) => isBlocking(each, context) || (scope.delta?.some(({ path }) => path === each.file) ?? true))
  );
}

function openFindings(position: Position, gate: Step, context: RepositoryContext): KnownFinding[][] {
  const last = lastRound(position.run, gate, context);
  const findings = last?.saw.gate === inputsOf(position, gate).gate ? last.findings : [];
  return gate.members.map((_, at) => withoutDismissed(findings[at] ?? [], context.store));
}

/** Only a finding on a file that the agent changed has a version. */
function isBlocking(finding: KnownFinding, { policy }: RepositoryContext): boolean {
  return finding.version !== undefined && blocks(finding, policy.review?.block_at);
}

/** For each member, the findings that are open after its report, and the same sorted into objections and advice. */
export async function judgeFindings(
  round: Position & { readonly gate: Step; readonly scope: Scope; readonly reports: readonly Report[] },
  context: RepositoryContext,
): Promise<(Pick<Report, "objections" | "advice"> & { readonly findings: readonly KnownFinding[] })[]> {
  const { gate, scope, reports } = round;
  const versions = new Map(scope.changes.map(({ path, after }) => [path, after]));
  const [open, asked] = [openFindings(round, gate, context), findingsToRevisit(round, gate, scope, context)];
  const judged = await Promise.all(reports.map(async (report, at) => {
    const stillOpen = idsCalledOpen(report);
    const kept = open[at].filter(({ id }) => stillOpen.includes(id) || !asked[at].some((each) => each.id === id))
      .map((finding) => ({ ...finding, version: versions.get(finding.file) }));
    const raised = await Promise.all(report.findings.map((each) => identify(each, versions, context.repository.root)));
    // Of two that share an id, the one that blocks must be the one that stays.
    const ranked = [...kept, ...raised].sort((a, b) => Number(isBlocking(b, context)) - Number(isBlocking(a, context)));
    const findings = withoutDismissed(
      [...Map.groupBy(ranked, ({ id }) => id).values()].map(([first]) => first),
      context.store,
    );
    const lines = (blocking: boolean): string[] =>
      findings.filter((each) => isBlocking(each, context) === blocking).map((each) =>
        `${describeFinding(each)} (id ${each.id})`
      );
    return { findings, objections: lines(true), advice: lines(false) };
  }));
  // `harness review dismiss` looks for ids in the ledger. A review without steps covers no file there.
  await recordReview([], judged.flatMap(({ findings }) => findings), context);
  return judged;
}

function idsCalledOpen({ text }: Report): string[] {
  const report = jsonObjectIn(text, "findings");
  const earlier = typeof report === "object" && Array.isArray(report.earlier) ? report.earlier : [];
  return earlier.flatMap((each) => /fixed/i.test(String(each?.status)) ? [] : String(each?.id));
}

/** Whether the user has dismissed every finding for which the gate rejected the work as it is now. */
export function isCleared(position: Position, gate: Step, context: RepositoryContext): boolean {
  const last = lastRound(position.run, gate, context);
  const { result } = recordOf(position.run, gate.skill);
  return last !== undefined && last.saw.shown === result?.saw.shown && sameInputs(last.saw, inputsOf(position, gate)) &&
    !openFindings(position, gate, context).flat().some((each) => isBlocking(each, context));
}

/** Enters what a passed board has seen in the ledger, where the push review finds it reviewed. */
export async function countAsPushReview(position: Position, gate: Step, context: RepositoryContext): Promise<void> {
  const last = lastRound(position.run, gate, context);
  const hasBoth = PUSH_REVIEWERS.every((name) => gate.members.some(({ agent }) => agent === name));
  if (!hasBoth || !last || last.scope.unproven || !sameInputs(last.saw, inputsOf(position, gate))) return;
  const { sent } = await sortForReview(last.scope.changes, context);
  await recordReview(sent, openFindings(position, gate, context).flat(), context);
}

async function recordReview(
  steps: readonly FileChange[],
  findings: readonly KnownFinding[],
  { store, repository }: RepositoryContext,
): Promise<void> {
  if (steps.length + findings.length === 0) return;
  const [id, { current }] = await Promise.all([
    digest(JSON.stringify([steps, findings])),
    readBranches(repository.root),
  ]);
  await new Ledger(store).record(id, { steps, findings, fixed: [], at: Date.now() }, current);
}
