// Refuses a push or a pull request until its review has passed.
import { combine, type Decision, NONE } from "../../core/decision.ts";
import type { CouldNotRun } from "../../core/outcome.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { Outgoing } from "../../git/outgoing.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import type { KnownFinding } from "../../review/ledger.ts";
import { adviceText, couldNotReview, refusalFor } from "./messages.ts";
import { asksToSkip, countSkip, SKIP_BY_AGENT, skippedTree } from "./skip.ts";
import { type Coverage, coverageOf, hasPassed } from "./coverage.ts";
import { type ReviewTarget, targetsOf } from "./target.ts";

interface Sorted {
  readonly open: Coverage[];
  readonly covered: Coverage[];
  /** The targets that `[skip-review]` lets through, by their trees. */
  readonly skipped: Map<string, ReviewTarget>;
}

/** The ids of the advice that a session has had. */
const TOLD: MarkerKind<readonly string[]> = { name: "review-told" };

export async function checkReviewed(outgoing: readonly Outgoing[], context: RepositoryContext): Promise<Decision> {
  if (context.host === "git" && context.session === "") return NONE;
  const decisions: Decision[] = [];
  if (outgoing.some((each) => each.kind === "commit" && asksToSkip(each.message))) decisions.push(SKIP_BY_AGENT);
  if (context.host === "git") return combine([...decisions, await previewReview(outgoing, context)]);

  const sorted = await sortTargets(outgoing, context);
  if ("cause" in sorted) {
    await context.log({ gate: "review", outcome: "could-not-run", detail: sorted.cause });
    return combine([...decisions, couldNotReview(sorted)]);
  }
  const { open, covered, skipped } = sorted;
  const reviewed = open.length > 0 ? await (await import("./run.ts")).requireReviews(open, context) : [];
  if (!Array.isArray(reviewed)) {
    await (await import("./request.ts")).noteRequest(open.map(({ target }) => target), context);
    return combine([...decisions, reviewed]);
  }
  const reused = covered.find(({ files }) => files.some(({ chain }) => chain.length > 1));
  if (reused) await context.log({ gate: "review", outcome: "reused", detail: reused.target.branch });
  for (const [tree, target] of skipped) decisions.push(await countSkip(tree, target, context));
  return combine([...decisions, freshAdvice([...covered, ...reviewed].flatMap(({ advice }) => advice), context)]);
}

/** The refusal that `outgoing` would meet if no review ran first, or none. No model runs, and no marker changes. */
export async function previewReview(outgoing: readonly Outgoing[], context: RepositoryContext): Promise<Decision> {
  const sorted = await sortTargets(outgoing, context);
  if ("cause" in sorted) return couldNotReview(sorted);
  const [first] = sorted.open;
  return first ? refusalFor(first, "Run /harness:review in Claude Code, or `harness review`.", context) : NONE;
}

async function sortTargets(outgoing: readonly Outgoing[], context: RepositoryContext): Promise<Sorted | CouldNotRun> {
  const sorted: Sorted = { open: [], covered: [], skipped: new Map() };
  for (const target of await targetsOf(outgoing, context)) {
    if ("cause" in target) return target;
    const coverage = await coverageOf(target, context);
    const tree = hasPassed(coverage) ? undefined : await skippedTree(target, context.repository.root);
    if (tree) sorted.skipped.set(tree, target);
    else (hasPassed(coverage) ? sorted.covered : sorted.open).push(coverage);
  }
  return sorted;
}

/** Tells the session the advice that it has not yet heard. */
function freshAdvice(advice: readonly KnownFinding[], { store, session }: RepositoryContext): Decision {
  if (advice.length === 0) return NONE;
  const told = store.read(TOLD, session)?.data ?? [];
  const fresh = new Map(advice.filter(({ id }) => !told.includes(id)).map((finding) => [finding.id, finding]));
  if (fresh.size === 0) return NONE;
  store.attempt("note the advice", () => store.write(TOLD, session, { data: [...told, ...fresh.keys()] }));
  return { kind: "context", text: `harness: the review passed. ${adviceText([...fresh.values()])}` };
}
