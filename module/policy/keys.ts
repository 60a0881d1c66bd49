/** The keys that a gate adds to harness.yaml, by name. */
export type PolicyKeys = Readonly<Record<string, unknown>>;
