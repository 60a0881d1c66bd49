import type { PolicyKeys } from "../../policy/keys.ts";
import type { Policy } from "../../policy/policy.ts";

export const KEYS: PolicyKeys = {};

export type ReviewPolicy = NonNullable<Policy["review"]>;
