import * as v from "valibot";
import { anyChange, fields, harmless, items, mayGrow, unless, widenings, without } from "../../policy/changes.ts";
import { fileErrors, type KeysOf, repeats } from "../../policy/keys.ts";
import { about, includedFiles, list, mapping, text, timeout } from "../../policy/schema.ts";

declare module "../../policy/policy.ts" {
  interface Policy {
    readonly checks: Check[];
  }
}

export type Check = v.InferOutput<typeof check>;

const check = mapping({
  name: about("Names the check in messages and for `harness check`", v.pipe(text, v.maxLength(64))),
  run: about("A shell command; {files} expands to the changed files, quoted", text),
  files: about("Run only if the change touches one of these", v.optional(includedFiles)),
  on: about(
    "When it runs",
    v.optional(list(v.picklist(["commit", "push", "stop"]), 1), ["commit"]),
  ),
  timeout: about("Its time limit, in seconds", v.optional(timeout, 300)),
});

export const KEYS: KeysOf<"checks"> = {
  checks: {
    schema: about(
      "Commands that must pass before a commit, a push or the end of a turn",
      v.nullish(v.array(check), []),
    ),
    errors: (checks) => [
      ...repeats(checks.map(({ name }) => name), (index) => [index, "name"]),
      ...checks.flatMap(({ files }, index) => fileErrors(files, [index, "files"])),
    ],
    needsTrust: items<Check>({
      nameOf: ({ name }) => name,
      changed: fields<Check>({
        name: harmless,
        run: (old, next) => old === next ? [] : [`runs as a check: ${next}`, `drops the check: ${old}`],
        files: unless((old, next) => !next || !!old && widenings(next, old).length === 0),
        on: mayGrow((event, { path }) => `drops "${event}" from ${path}`),
        timeout: anyChange,
      }),
      dropped: ({ name }) => `drops or changes the check "${name}"`,
      added: ({ run }) => [`runs as a check: ${run}`],
    }),
    underOrganisation: (organisation, repository) => [
      ...organisation,
      ...without(repository, organisation).map((check) =>
        organisation.some(({ name }) => name === check.name) ? { ...check, name: `${check.name} (repository)` } : check
      ),
    ],
  },
};
