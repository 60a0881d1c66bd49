// What the schema cannot see: names in one part of a policy that must exist, or be unique, in another.
import { SWITCHABLE } from "../gates/guard/catalogue.ts";
import { suggest } from "../core/nearest.ts";
import type { Policy } from "./policy.ts";
import { workflowFaults } from "../gates/workflow/references.ts";

export type KeyPath = readonly (string | number)[];

export interface Fault {
  readonly path: KeyPath;
  readonly message: string;
}

export function referenceFaults(policy: Policy): Fault[] {
  const { rules, off } = policy.guard;
  return [
    ...off.flatMap((id, index) => {
      if (SWITCHABLE.includes(id)) return [];
      const message = /^harness(\.|$)/.test(id)
        ? `"${id}" protects Harness itself and cannot be switched off`
        : rules.some((rule) => rule.id === id)
        ? `"${id}" is one of this file's own rules; remove the rule instead`
        : `"${id}" is no rule or family; ${suggest(id, SWITCHABLE)}`;
      return { path: ["guard", "off", index], message };
    }),
    ...repeats(rules.map(({ id }) => id), (index) => ["guard", "rules", index, "id"]),
    ...repeats(policy.checks.map(({ name }) => name), (index) => ["checks", index, "name"]),
    ...workflowFaults(policy),
  ];
}

/** A fault for each name that stands earlier in the list too. */
export function repeats(names: readonly string[], pathOf: (index: number) => KeyPath): Fault[] {
  return names.flatMap((name, index) =>
    names.indexOf(name) < index ? { path: pathOf(index), message: `"${name}" is already taken` } : []
  );
}
