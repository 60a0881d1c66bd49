export const POLICY_FILE = "harness.yaml";

/** A validated policy file with its defaults filled in. It is plain JSON. Each gate's keys.ts adds its keys here. */
export interface Policy {
  readonly version: 1;
}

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
