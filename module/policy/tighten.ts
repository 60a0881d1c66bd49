// Laying one policy over another so that the result is at least as strict as the first.
import { DEFAULT_BRANCHES, type Policy } from "./policy.ts";
import type { ReviewPolicy } from "../gates/review/keys.ts";

/** Values of `review.block_at`, from the one that blocks least. */
export const BLOCK_LEVELS: readonly ReviewPolicy["block_at"][] = ["critical", "high", "medium", "low"];

/** `base`, with the parts of `extra` that need nobody's trust: they run nothing and only forbid or inform. */
export function withRestrictions(base: Policy, extra: Policy): Policy {
  const branches = extra.guard.protected_branches;
  return {
    ...base,
    guard: {
      off: base.guard.off,
      protected_branches: branches
        ? union(base.guard.protected_branches ?? DEFAULT_BRANCHES, branches)
        : base.guard.protected_branches,
      rules: union(base.guard.rules, extra.guard.rules),
    },
    context: union(base.context, extra.context),
    permissions: { allow: base.permissions.allow, deny: union(base.permissions.deny, extra.permissions.deny) },
  };
}

/** An organisation's policy, with all of a repository's that does not loosen it. */
export function underOrganisation(organisation: Policy, repository: Policy): Policy {
  const names = new Set(organisation.checks.map((check) => check.name));
  const hasDefault = Object.values(organisation.workflows).some((workflow) => workflow.default);
  const workflows = Object.entries(repository.workflows)
    .map(([name, workflow]) => [name, { ...workflow, default: workflow.default && !hasDefault }] as const);
  // A persona that the organisation's gates name but do not define is a built-in one, and stays so.
  const named = JSON.stringify(organisation.workflows);
  const personas = Object.entries(repository.personas).filter(([name]) => !named.includes(JSON.stringify(name)));
  return {
    ...withRestrictions(organisation, repository),
    format: union(organisation.format, repository.format),
    checks: [
      ...organisation.checks,
      ...without(repository.checks, organisation.checks)
        .map((check) => names.has(check.name) ? { ...check, name: `${check.name} (repository)` } : check),
    ],
    review: stricterReview(organisation.review, repository.review),
    paths: { ...repository.paths, ...organisation.paths },
    personas: { ...Object.fromEntries(personas), ...organisation.personas },
    workflows: { ...Object.fromEntries(workflows), ...organisation.workflows },
  };
}

function stricterReview(base?: ReviewPolicy, extra?: ReviewPolicy): ReviewPolicy | undefined {
  if (!base || !extra) return base ?? extra;
  const level = Math.max(BLOCK_LEVELS.indexOf(base.block_at), BLOCK_LEVELS.indexOf(extra.block_at));
  return { ...base, on: union(base.on, extra.on), block_at: BLOCK_LEVELS[level] };
}

/** The items of `all` that `others` lacks, compared by value. */
export function without<T>(all: readonly T[], others: readonly T[]): T[] {
  const known = new Set(others.map((item) => JSON.stringify(item)));
  return all.filter((item) => !known.has(JSON.stringify(item)));
}

function union<T>(first: readonly T[], second: readonly T[]): T[] {
  return [...first, ...without(second, first)];
}
