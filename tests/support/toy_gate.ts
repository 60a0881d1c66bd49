// A copy of Harness with one more gate, added as docs/architecture.md says: one folder, and one line of the list.
import { cloneHarness } from "./hosts/release.ts";
import type { Sandbox } from "./sandbox.ts";

const ENTRY = `{ name: "toy", defaults: { toy: [] }, concerns: on("commit"), load: () => import("./toy/mod.ts") },`;

const KEYS = `import * as v from "valibot";
import type { KeysOf } from "../../policy/keys.ts";
import { about, list, text } from "../../policy/schema.ts";

declare module "../../policy/policy.ts" {
  interface Policy {
    readonly toy: string[];
  }
}

export const KEYS: KeysOf<"toy"> = { toy: { schema: about("Words that no commit message may hold", v.nullish(list(text), [])) } };
`;

const GATE = `import { ok } from "../../core/diagnosis.ts";
import { type GateModule, isOutgoing } from "../../gate.ts";

export const { keys, decide, preview, diagnose, selfTests }: GateModule = {
  keys: () => import("./keys.ts"),
  decide(event, { policy }) {
    const messages = isOutgoing(event) ? event.outgoing.map((each) => each.kind === "commit" ? each.message : "") : [];
    return policy.toy.filter((word) => messages.join().includes(word))
      .map((word) => ({ kind: "deny", rule: "toy.word", reason: "the message says " + word, next: "Reword it." }));
  },
  preview: (_, { policy }) => Promise.resolve([{ gate: "toy", state: "due", why: policy.toy.join() }]),
  diagnose: ({ policy }) => Promise.resolve([ok("the toy gate refuses " + policy.toy.join())]),
  selfTests: () => [{ what: "a toy's word", policy: "toy: oops", command: "git commit --allow-empty -m oops", family: "toy" }],
};
`;

export async function harnessWithToyGate(box: Sandbox) {
  const clone = await cloneHarness(box);
  clone.write({
    "module/gates/toy/keys.ts": KEYS,
    "module/gates/toy/mod.ts": GATE,
    "module/gates/mod.ts": clone.read("module/gates/mod.ts").replace(/^\];$/m, `  ${ENTRY}\n];`),
  });
  return clone;
}
