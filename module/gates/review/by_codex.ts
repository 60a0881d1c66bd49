// A review through `codex exec`.
import type { RepositoryContext } from "../../gate.ts";
import { count } from "../../core/text.ts";
import { runCodex } from "../../review/codex.ts";
import { FINDINGS_SCHEMA, parseFindings } from "../../review/findings.ts";
import { answerTo, keepAnswer, type Part, planReview } from "./job.ts";
import { type CouldNotRun, couldNotRun } from "../../core/outcome.ts";
import { recordIfAnswered } from "./record.ts";
import { reviewPolicy } from "./settings.ts";
import { coverageOf } from "./coverage.ts";
import type { Subject } from "./subject.ts";

const AT_ONCE = 4;

/** Reviews what is due by now, if anything, and records it. After a failure, the parts that were answered stay answered. */
export async function reviewByCodex(subject: Subject, context: RepositoryContext): Promise<CouldNotRun | undefined> {
  const started = Date.now();
  const coverage = await coverageOf(subject, context);
  if (coverage.due.length === 0) return undefined;
  const plan = await planReview(coverage, context);
  let failure = plan.kind === "could-not-run" ? plan : undefined;
  if (plan.kind === "plan") {
    context.progress?.(`Codex is reviewing ${count(coverage.due.length, "file")}…`);
    const waiting = [...plan.parts];
    await Promise.all(Array.from({ length: AT_ONCE }, async () => {
      while (waiting.length > 0 && !failure) {
        const part = waiting.shift()!;
        failure = await context.store.exclusively(`review-${part.key}`, () => ask(part, context)) ?? failure;
      }
    }));
    await recordIfAnswered(plan.job, context);
  }
  if (failure) {
    await context.log({ gate: "review", outcome: "could-not-run", detail: failure.cause, ms: Date.now() - started });
  }
  return failure;
}

async function ask({ key, prompt, asks }: Part, context: RepositoryContext): Promise<CouldNotRun | undefined> {
  // Another hook may have asked while this one waited for the lock.
  if (answerTo(key, context.store)) return undefined;
  const timeoutMs = reviewPolicy(context).timeout * 1000;
  const result = await runCodex({ prompt, schema: FINDINGS_SCHEMA, timeoutMs }, context);
  if (result.kind === "could-not-run") return result;
  const parsed = parseFindings(result.text, asks);
  if (parsed.kind === "malformed") {
    return couldNotRun(`Codex's reply is no verdict, since ${parsed.problem}`, "Try once more.");
  }
  keepAnswer(key, parsed.value, context.store);
}
