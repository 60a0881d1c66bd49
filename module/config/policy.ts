import type { InferOutput } from "valibot";
import type { POLICY_SCHEMA } from "./schema.ts";

export const POLICY_FILE = "harness.yaml";

/** A validated policy file with its defaults filled in. It is plain JSON. */
export type Policy = InferOutput<typeof POLICY_SCHEMA>;
export type Check = Policy["checks"][number];
export type Formatter = Policy["format"][number];
export type ReviewPolicy = NonNullable<Policy["review"]>;
export type Persona = Policy["personas"][string];
export type Workflow = Policy["workflows"][string];
export type Gate = Workflow["gates"][number];

/** What `guard.protected_branches` is when it is not given. HEAD stands for the remote's default branch. */
export const DEFAULT_BRANCHES: readonly string[] = ["main", "master", "HEAD"];

/** What holds with no file at all. Spelt out so that a hook need not load the schema. */
export const DEFAULT_POLICY: Policy = {
  version: 1,
  guard: { off: [], rules: [] },
  secrets: { allow_paths: [] },
  context: [],
  permissions: { allow: [], deny: [] },
  format: [],
  checks: [],
  paths: {},
  personas: {},
  workflows: {},
};

export function hasWorkflows(policy: Policy): boolean {
  return Object.keys(policy.workflows).length > 0;
}

/** A workflow's entry gates, then the others. */
export function gatesOf(workflow: Workflow): Gate[] {
  return [...workflow.entry.gates, ...workflow.gates];
}
