import * as v from "valibot";
import { fields, mayGrow, mayShrink, union } from "../../policy/changes.ts";
import { approvedCommand, commandErrors, refusedCommand } from "../../policy/commands.ts";
import type { KeysOf } from "../../policy/keys.ts";
import { about, list, mapping } from "../../policy/schema.ts";

declare module "../../policy/policy.ts" {
  interface Policy {
    readonly permissions: v.InferOutput<typeof permissions>;
  }
}

const permissions = mapping({
  allow: about(
    "A permission request is approved if every command on the line is listed",
    v.nullish(list(approvedCommand), []),
  ),
  deny: about("Commands that are always refused", v.nullish(list(refusedCommand), [])),
});

export const KEYS: KeysOf<"permissions"> = {
  permissions: {
    schema: about("Answers to the host's permission requests", v.nullish(permissions, {})),
    errors: ({ allow, deny }) => [
      ...allow.flatMap((entry, index) => commandErrors(entry, ["allow", index], { approves: true })),
      ...deny.flatMap((entry, index) => commandErrors(entry, ["deny", index])),
    ],
    needsTrust: fields({
      allow: mayShrink((command) => `approves without asking: ${command}`),
      deny: mayGrow((command) => `stops refusing: ${command}`),
    }),
    beforeTrust: (trusted, proposed) => ({ ...trusted, deny: union(trusted.deny, proposed.deny) }),
  },
};
