// Which changes to a policy need a person's trust: those that add a command or loosen a gate.
import { DEFAULT_BRANCHES, type Policy } from "./policy.ts";
import type { StepSettings, Workflow } from "../gates/workflow/keys.ts";
import { gatesOf } from "../gates/workflow/resolve.ts";
import type { ReviewPolicy } from "../gates/review/keys.ts";
import { BLOCK_LEVELS, without } from "./tighten.ts";

/** One line for each such change from `old` to `next`. */
export function loosenings(old: Policy, next: Policy): string[] {
  const branches = (policy: Policy): readonly string[] => policy.guard.protected_branches ?? DEFAULT_BRANCHES;
  return [
    ...without(commandsOf(next), commandsOf(old)).map((command) => `runs ${command}`),
    ...without(next.guard.off, old.guard.off).map((id) => `switches off the guard's "${id}"`),
    ...without(branches(old), branches(next))
      .map((name) => `stops protecting ${name === "HEAD" ? "the remote's default branch" : `the branch "${name}"`}`),
    ...old.guard.rules.filter((rule) =>
      !next.guard.rules.some((each) =>
        each.id === rule.id && each.command === rule.command && (each.verdict === "deny" || rule.verdict === "confirm")
      )
    ).map((rule) => `drops or weakens the rule "${rule.id}"`),
    ...without(next.secrets.allow_paths, old.secrets.allow_paths).filter(({ pattern }) => !pattern.startsWith("!"))
      .map(({ pattern }) => `does not scan "${pattern}" for secrets`),
    ...without(old.secrets.allow_paths, next.secrets.allow_paths).filter(({ pattern }) => pattern.startsWith("!"))
      .map(({ pattern }) => `drops "${pattern}" from secrets.allow_paths`),
    ...without(next.permissions.allow, old.permissions.allow).map((command) => `approves without asking: ${command}`),
    ...without(old.permissions.deny, next.permissions.deny).map((command) => `stops refusing: ${command}`),
    ...without(old.format, next.format).map(({ run }) => `drops or changes the formatter: ${run}`),
    ...old.checks.filter((check) =>
      !next.checks.some((each) =>
        each.run === check.run && without(check.on, each.on).length === 0 &&
        (!each.files || same(each.files, check.files))
      )
    ).map(({ name }) => `drops or changes the check "${name}"`),
    ...reviewLoosenings(old.review, next.review),
    ...workflowLoosenings(old, next),
  ];
}

function commandsOf(policy: Policy): string[] {
  return [
    ...policy.checks.map(({ run }) => `as a check: ${run}`),
    ...policy.format.map(({ run }) => `as a formatter: ${run}`),
    ...Object.values(policy.workflows).flatMap(gatesOf).flatMap(({ verify }) => verify ? `at a gate: ${verify}` : []),
  ];
}

function reviewLoosenings(old?: ReviewPolicy, next?: ReviewPolicy): string[] {
  if (!old) return [];
  if (!next) return ["switches off the review"];
  const blocksLess = BLOCK_LEVELS.indexOf(next.block_at) < BLOCK_LEVELS.indexOf(old.block_at);
  return [
    ...without(old.on, next.on).map((event) => `drops the review on ${event}`),
    ...blocksLess ? [`blocks only at ${next.block_at} findings`] : [],
    ...same(old.exclude, next.exclude) || next.exclude.length === 0
      ? []
      : ["changes which files the review leaves out"],
    ...old.reviewer === next.reviewer ? [] : [`changes the reviewer to ${next.reviewer}`],
  ];
}

function workflowLoosenings(old: Policy, next: Policy): string[] {
  const gates = Object.values(old.workflows).flatMap(gatesOf);
  const changed = (section: "paths" | "personas", used: readonly string[]): string[] =>
    [...new Set(used)].filter((name) => !same(old[section][name], next[section][name]))
      .map((name) => `changes ${section}.${name}`);
  const hadDefault = Object.values(old.workflows).some((workflow) => workflow.default);
  return [
    ...changed("paths", gates.flatMap((gate) => gate.when ?? [])),
    ...changed("personas", gates.flatMap((gate) => gate.personas ?? gate.agent ?? [])),
    ...Object.keys(old.workflows).filter((name) => !isAsStrict(old.workflows[name], next.workflows[name]))
      .map((name) => `drops or loosens the workflow "${name}"`),
    ...without(Object.keys(next.workflows), Object.keys(old.workflows)).filter(() => hadDefault)
      .map((name) => `offers the workflow "${name}" in place of the default one`),
  ];
}

function isAsStrict(old: Workflow, next: Workflow | undefined): boolean {
  const keeps = (before: readonly StepSettings[], after: readonly StepSettings[]): boolean =>
    without(before, after).length === 0;
  return next !== undefined && (next.default || !old.default) && (next.permissions !== undefined || !old.permissions) &&
    (next.entry.require_ticket || !old.entry.require_ticket) &&
    keeps(old.entry.gates, next.entry.gates) && keeps(old.gates, next.gates) &&
    // A new gate's output is a new place to write to.
    (!old.permissions || without(gatesOf(next), gatesOf(old)).every((gate) => !gate.output));
}

function same(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
