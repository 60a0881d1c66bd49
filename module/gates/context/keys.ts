import * as v from "valibot";
import { mayGrow, union } from "../../policy/changes.ts";
import type { KeysOf } from "../../policy/keys.ts";
import { about, list, projectPath } from "../../policy/schema.ts";

declare module "../../policy/policy.ts" {
  interface Policy {
    readonly context: string[];
  }
}

export const KEYS: KeysOf<"context"> = {
  context: {
    schema: about("Files given to the agent at start, and again after compaction", v.nullish(list(projectPath), [])),
    needsTrust: mayGrow((path) => `stops giving the agent "${path}"`),
    beforeTrust: union,
  },
};
