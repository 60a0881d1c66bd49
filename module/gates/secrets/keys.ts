import type { PolicyKeys } from "../../policy/keys.ts";

export const KEYS: PolicyKeys = {};
