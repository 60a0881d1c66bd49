import * as v from "valibot";
import { suggest } from "../../core/nearest.ts";
import {
  anyChange,
  fields,
  harmless,
  items,
  mayShrink,
  union,
  unless,
  widenings,
  without,
} from "../../policy/changes.ts";
import { commandErrors, refusedCommand } from "../../policy/commands.ts";
import { eitherOf, isNegation } from "../../policy/globs.ts";
import { fileErrors, type KeyError, type KeysOf, repeats } from "../../policy/keys.ts";
import { about, includedFiles, list, mapping, name, text } from "../../policy/schema.ts";
import { SWITCHABLE } from "./catalogue.ts";
import { DEFAULT_BRANCHES } from "./git/push_rules.ts";

declare module "../../policy/policy.ts" {
  interface Policy {
    readonly guard: Guard;
  }
}

type Guard = v.InferOutput<typeof guard>;

const rule = mapping({
  id: about("Names the rule in refusals and in `off`", name),
  command: about("Matched on the parsed command, so wrappers and quoting do not matter", refusedCommand),
  verdict: about("Whether to refuse or to ask the user", v.optional(v.picklist(["deny", "confirm"]), "deny")),
  reason: about("What the agent is told", v.optional(text)),
});

const guard = mapping({
  protected_branches: about(
    "Default: main, master and HEAD, which stands for the remote's default branch",
    v.optional(list(text)),
  ),
  protected_paths: about("Patterns of files whose change needs the user's yes", v.optional(includedFiles)),
  require_pull_request: about("Refuses a direct push to a protected branch", v.optional(v.boolean())),
  off: about("Rule ids or whole families to switch off", v.nullish(list(text), [])),
  rules: about("The project's own rules", v.nullish(v.array(rule), [])),
});

export const KEYS: KeysOf<"guard"> = {
  guard: {
    schema: about("Stops destructive commands", v.nullish(guard, {})),
    errors: (guard) => [
      ...(guard.protected_branches ?? []).flatMap(branchErrors),
      ...guard.protected_paths?.length ? fileErrors(guard.protected_paths, ["protected_paths"]) : [],
      ...guard.off.flatMap((id, index) => offErrors(id, index, guard)),
      ...repeats(guard.rules.map(({ id }) => id), (index) => ["rules", index, "id"]),
      ...guard.rules.flatMap(({ command }, index) => commandErrors(command, ["rules", index, "command"])),
    ],
    needsTrust: fields<Guard>({
      protected_branches: (old, next) =>
        without(old ?? DEFAULT_BRANCHES, next ?? DEFAULT_BRANCHES)
          .map((name) =>
            `stops protecting ${name === "HEAD" ? "the remote's default branch" : `the branch "${name}"`}`
          ),
      protected_paths: (old = [], next = []) =>
        widenings(next, old).map((pattern) => `stops protecting "${isNegation(pattern) ? pattern.slice(1) : pattern}"`),
      require_pull_request: (old, next) => old && !next ? ["allows a direct push to a protected branch"] : [],
      off: mayShrink((id) => `switches off the guard's "${id}"`),
      rules: items({
        nameOf: ({ id }) => id,
        changed: fields<Guard["rules"][number]>({
          id: harmless,
          command: anyChange,
          verdict: unless((_old, next) => next === "deny"),
          reason: harmless,
        }),
        dropped: ({ id, command }) => `drops the rule "${id}" on: ${command}`,
        added: harmless,
      }),
    }),
    beforeTrust: (trusted, { protected_branches, protected_paths, require_pull_request, rules }) => ({
      ...trusted,
      ...protected_paths && { protected_paths: eitherOf(trusted.protected_paths ?? [], protected_paths) },
      ...require_pull_request && { require_pull_request },
      ...protected_branches &&
        { protected_branches: union(trusted.protected_branches ?? DEFAULT_BRANCHES, protected_branches) },
      rules: union(trusted.rules, rules),
    }),
  },
};

function branchErrors(branch: string, index: number): KeyError[] {
  const message = `"${branch}" can never match: write one branch's name without refs/heads/, such as "release/*"`;
  return /[\s^~:“‘]|^refs\/heads\//.test(branch.replace("[^", "["))
    ? [{ path: ["protected_branches", index], message }]
    : [];
}

function offErrors(id: string, index: number, { rules }: Guard): KeyError[] {
  if (SWITCHABLE.includes(id)) return [];
  const message = /^harness(\.|$)/.test(id)
    ? `"${id}" protects Harness itself and cannot be switched off`
    : rules.some((rule) => rule.id === id)
    ? `"${id}" is one of this file's own rules; remove the rule instead`
    : `"${id}" is no rule or family; ${suggest(id, SWITCHABLE)}`;
  return [{ path: ["off", index], message }];
}
