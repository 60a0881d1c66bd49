import * as v from "valibot";
import { anyChange, exemptions, fields, mayGrow, union } from "../../policy/changes.ts";
import type { KeysOf } from "../../policy/keys.ts";
import { about, excludedFiles, list, mapping, projectPath, reviewer, text, timeout } from "../../policy/schema.ts";
import { EFFORTS } from "../../review/job.ts";

declare module "../../policy/policy.ts" {
  interface Policy {
    readonly review?: ReviewPolicy;
  }
}

export type ReviewPolicy = v.InferOutput<typeof review>;

/** The values of `block_at`, from the one that blocks least. */
const LEVELS = ["critical", "high", "medium", "low"] as const;

const review = mapping({
  on: about(
    "What needs a review",
    v.optional(list(v.picklist(["push", "pr", "merge"]), 1), ["push", "pr"]),
  ),
  reviewer: about("auto is the host's subagent where it has one, and else codex", reviewer),
  block_at: about(
    "The lowest severity that blocks",
    v.optional(v.picklist(LEVELS), "high"),
  ),
  exclude: about("Files that are listed, not sent", v.nullish(excludedFiles, [])),
  instructions: about("What else the reviewer is told", v.optional(text)),
  context: about("Files that the reviewer is given, as the base has them", v.optional(list(projectPath))),
  model: about("The reviewer's model; another vendor's is ignored", v.optional(text)),
  effort: about("How hard the reviewer thinks", v.optional(v.picklist(EFFORTS))),
  timeout: about("The time limit of one reviewer, in seconds", v.optional(timeout, 600)),
});

/** What `harness review` and a workflow's reviews go by when the key is absent. */
const ABSENT: ReviewPolicy = { ...v.parse(review, {}), on: [] };

const reviewChanges = fields<ReviewPolicy>({
  on: mayGrow((event) => `drops the review on ${event}`),
  reviewer: (old, next) =>
    old === next
      ? []
      : [`changes the reviewer to ${next}${next === "codex" ? ", so code goes to Codex's provider" : ""}`],
  block_at: (old, next) => stricter(old, next) === next ? [] : [`blocks only at ${next} findings`],
  exclude: exemptions((pattern) => `leaves "${pattern}" out of the review`),
  // More words can weaken a review as well as sharpen it.
  instructions: anyChange,
  context: anyChange,
  model: anyChange,
  effort: anyChange,
  timeout: anyChange,
});

export const KEYS: KeysOf<"review"> = {
  review: {
    schema: about("Independent review before code leaves; on when present", v.optional(v.nullable(review, {}))),
    needsTrust: (old, next, at) =>
      next ? reviewChanges(old ?? ABSENT, next, at) : old ? ["switches off the review"] : [],
    underOrganisation(organisation, repository, { workflows }): ReviewPolicy | undefined {
      if (!repository || !organisation && Object.keys(workflows).length === 0) return organisation ?? repository;
      // An organisation's workflows go by `block_at` and `exclude` even when it sets no review.
      const base = organisation ?? { ...repository, block_at: ABSENT.block_at, exclude: ABSENT.exclude };
      return { ...base, on: union(base.on, repository.on), block_at: stricter(base.block_at, repository.block_at) };
    },
  },
};

function stricter(a: ReviewPolicy["block_at"], b: ReviewPolicy["block_at"]): ReviewPolicy["block_at"] {
  return LEVELS.indexOf(a) > LEVELS.indexOf(b) ? a : b;
}
