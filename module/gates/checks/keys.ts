import * as v from "valibot";
import { resolve } from "../../core/paths.ts";
import { anyChange, fields, harmless, items, mayGrow, unless, widenings, without } from "../../policy/changes.ts";
import { fileErrors, type KeysOf, type PolicyKey, repeats } from "../../policy/keys.ts";
import { about, includedFiles, list, mapping, projectPath, text, timeout, transformed } from "../../policy/schema.ts";

declare module "../../policy/policy.ts" {
  interface Policy {
    readonly activate?: string;
    readonly prepare?: string;
    readonly checks: Check[];
  }
}

export type Check = v.InferOutput<typeof check> & {
  /** Set on an organisation's check when `activate` can only be the repository's, which could switch the check off. */
  readonly skipsActivate?: boolean;
};

const variables = v.record(
  v.pipe(v.string(), v.regex(/^[A-Za-z_]\w*$/, "a variable's name has only letters, digits and _")),
  transformed(v.union([v.string(), v.number(), v.boolean()]), String),
);

const check = mapping({
  name: about("Names the check in messages and for `harness check`", v.pipe(text, v.maxLength(64))),
  run: about("A shell command; {files} expands to the changed files, quoted", text),
  dir: about(
    "The folder that it runs in; {files} is relative to it",
    v.optional(transformed(projectPath, (path) => resolve("/", path).slice(1) || ".")),
  ),
  env: about("Environment variables for it, taken literally", v.optional(variables)),
  files: about("Run only if the change touches one of these", v.optional(includedFiles)),
  on: about(
    "When it runs",
    v.optional(list(v.picklist(["commit", "push", "stop"]), 1), ["commit"]),
  ),
  timeout: about("Its time limit, in seconds", v.optional(timeout, 300)),
});

/** A key that holds shell. An organisation's text replaces the repository's. */
function shellKey(description: string, when: string): PolicyKey<string | undefined> {
  return {
    schema: about(description, v.optional(text)),
    needsTrust: (old, next, at) =>
      next !== undefined && next !== old ? [`runs ${when}: ${next}`] : anyChange(old, next, at),
    underOrganisation: (organisation, repository) => organisation ?? repository,
  };
}

function described({ run, dir, env }: Check): string {
  return `runs as a check${dir ? ` in ${JSON.stringify(dir)}` : ""}${
    env ? ` with ${JSON.stringify(env)}` : ""
  }: ${run}`;
}

export const KEYS: KeysOf<"activate" | "prepare" | "checks"> = {
  activate: shellKey(
    "Shell that runs before each check, formatter and verify, such as for nvm, mise or a virtual environment",
    "before each check, formatter and verify",
  ),
  prepare: shellKey("Shell that runs once in a fresh work tree, such as `npm ci`", "once in each work tree"),
  checks: {
    schema: about(
      "Commands that must pass before a commit, a push or the end of a turn",
      v.nullish(v.array(check), []),
    ),
    errors: (checks) => [
      ...repeats(checks.map(({ name }) => name), (index) => [index, "name"]),
      ...checks.flatMap(({ files }, index) => fileErrors(files, [index, "files"])),
      ...checks.flatMap(({ env = {} }, index) =>
        Object.keys(env).filter((name) => new RegExp(`\\$\\{?${name}\\b`).test(env[name])).map((name) => ({
          path: [index, "env", name],
          message: "values are taken literally; to add to a variable, export it in `activate` or `run`",
        }))
      ),
    ],
    needsTrust: items<Check>({
      nameOf: ({ name }) => name,
      changed: fields<Check>({
        name: harmless,
        run: (old, next) => old === next ? [] : [`runs as a check: ${next}`, `drops the check: ${old}`],
        files: unless((old, next) => !next || !!old && widenings(next, old).length === 0),
        on: mayGrow((event, { path }) => `drops "${event}" from ${path}`),
        dir: anyChange,
        env: anyChange,
        timeout: anyChange,
        skipsActivate: harmless,
      }),
      dropped: ({ name }) => `drops or changes the check "${name}"`,
      added: (check) => [described(check)],
    }),
    underOrganisation: (organisation, repository, { activate }) => [
      ...organisation.map((check) => ({ ...check, skipsActivate: activate === undefined })),
      ...without(repository, organisation).map((check) =>
        organisation.some(({ name }) => name === check.name) ? { ...check, name: `${check.name} (repository)` } : check
      ),
    ],
  },
};
