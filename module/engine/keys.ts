// The policy keys of all gates. Loading this file loads every gate and the validator.
import { GATES } from "../gates/mod.ts";
import type { PolicyKeys } from "../policy/keys.ts";

export const KEYS: PolicyKeys = Object.assign(
  {},
  ...await Promise.all(GATES.map(async (gate) => (await (await gate.load()).keys?.())?.KEYS)),
);
