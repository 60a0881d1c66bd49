// Merges the answers to all parts of a diff into one review, and records it in the ledger.
import type { RepositoryContext } from "../../gate.ts";
import { digest } from "../../core/text.ts";
import { identify } from "../../review/identify.ts";
import type { Finding } from "../../review/contracts.ts";
import { blocks, SEVERITIES } from "../../review/findings.ts";
import type { PendingReview } from "./plan.ts";
import { answerTo, type KnownFinding, Ledger, withoutDismissed } from "../../review/ledger.ts";
import { reviewPolicy } from "./settings.ts";
import { endSkipStreak } from "./skip.ts";

/** Records the review if every part has its answer, and says whether that is so. */
export async function recordIfAnswered(pending: PendingReview, context: RepositoryContext): Promise<boolean> {
  const { store } = context;
  const answers = pending.keys.flatMap((key) => answerTo(key, store) ?? []);
  if (answers.length < pending.keys.length) return false;
  const versions = new Map(pending.versions);
  const raised: KnownFinding[] = [];
  for (const finding of answers.flatMap(({ findings }) => findings)) {
    raised.push(await identify(finding, versions, context.repository.root));
  }
  const closed = new Set(answers.flatMap(({ fixed }) => fixed));
  const kept = pending.earlier.filter(({ id }) => !closed.has(id))
    .map((finding) => ({ ...finding, version: versions.get(finding.file) }));
  // Of two that share an id, the one that would block must be the one that stays.
  const weight = (each: Finding): number => SEVERITIES.indexOf(each.severity) + (each.confidence === "high" ? 0 : 10);
  const ranked = [...kept, ...raised].sort((a, b) => weight(a) - weight(b));
  const findings = [...Map.groupBy(ranked, ({ id }) => id).values()].map(([first]) => first);

  const review = {
    steps: pending.due,
    findings,
    fixed: pending.earlier.filter(({ id }) => closed.has(id)),
    at: Date.now(),
  };
  const id = await digest(JSON.stringify(pending.due), ...pending.keys);
  if (!await new Ledger(store).record(id, review, pending.branch)) return true;
  const live = withoutDismissed(findings, store);
  const rejected = live.some((finding) => finding.version && blocks(finding, reviewPolicy(context).block_at));
  endSkipStreak(store);
  await context.log({
    gate: "review",
    outcome: rejected ? "rejected" : "passed",
    detail: pending.branch,
    ms: Date.now() - pending.started,
    findings: live.length,
  });
  return true;
}
