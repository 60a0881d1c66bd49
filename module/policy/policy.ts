export const POLICY_FILE = "harness.yaml";

/** A validated policy file with its defaults filled in. It is plain JSON. Each gate's keys.ts adds its keys here. */
export interface Policy {
  readonly version: 1;
}
