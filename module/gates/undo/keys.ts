import * as v from "valibot";
import type { KeysOf } from "../../policy/keys.ts";
import { about } from "../../policy/schema.ts";

declare module "../../policy/policy.ts" {
  interface Policy {
    readonly undo: boolean;
  }
}

export const KEYS: KeysOf<"undo"> = {
  undo: {
    schema: about("Whether files are saved before a command, for `harness undo`", v.nullish(v.boolean(), true)),
  },
};
