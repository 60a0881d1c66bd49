// Refuses a push or a pull request until its review has passed.
import { combine, type Decision, NONE } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { Outgoing } from "../../git/outgoing.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import type { KnownFinding } from "../../review/ledger.ts";
import { adviceText, couldNotReview } from "./messages.ts";
import { asksToSkip, countSkip, SKIP_BY_AGENT, skippedTree } from "./skip.ts";
import { type Coverage, coverageOf, hasPassed } from "./coverage.ts";
import { targetsOf } from "./target.ts";

/** The ids of the advice that a session has had. */
const TOLD: MarkerKind<readonly string[]> = { name: "review-told" };

export async function checkReviewed(outgoing: readonly Outgoing[], context: RepositoryContext): Promise<Decision> {
  if (context.host === "git" && context.session === "") return NONE;
  const decisions: Decision[] = [];
  if (outgoing.some((each) => each.kind === "commit" && asksToSkip(each.message))) decisions.push(SKIP_BY_AGENT);
  if (context.host === "git") {
    return combine([...decisions, await (await import("./preview.ts")).previewReview(outgoing, context)]);
  }

  const targets = await targetsOf(outgoing, context);
  const failure = targets.find((each) => "cause" in each);
  if (failure) {
    await context.log({ gate: "review", outcome: "could-not-run", detail: failure.cause });
    return combine([...decisions, couldNotReview(failure)]);
  }

  const open: Coverage[] = [];
  const covered: Coverage[] = [];
  const skips: (() => Promise<Decision>)[] = [];
  for (const target of targets.filter((each) => "tip" in each)) {
    const coverage = await coverageOf(target, context);
    const tree = hasPassed(coverage) ? undefined : await skippedTree(target, context.repository.root);
    if (tree) skips.push(() => countSkip(tree, target, context));
    else (hasPassed(coverage) ? covered : open).push(coverage);
  }

  const reviewed = open.length > 0 ? await (await import("./run.ts")).requireReviews(open, context) : [];
  if (!Array.isArray(reviewed)) {
    await (await import("./request.ts")).noteRequest(open.map(({ target }) => target), context);
    return combine([...decisions, reviewed]);
  }
  const reused = covered.find(({ files }) => files.some(({ chain }) => chain.length > 1));
  if (reused) await context.log({ gate: "review", outcome: "reused", detail: reused.target.branch });
  for (const count of skips) decisions.push(await count());
  return combine([...decisions, freshAdvice([...covered, ...reviewed].flatMap(({ advice }) => advice), context)]);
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
