import type { PolicyKeys } from "../../policy/keys.ts";
import type { Policy } from "../../policy/policy.ts";

export const KEYS: PolicyKeys = {};

export type Persona = Policy["personas"][string];
export type Workflow = Policy["workflows"][string];
/** One entry of a workflow's `gates`, as harness.yaml gives it. */
export type StepSettings = Workflow["gates"][number];
