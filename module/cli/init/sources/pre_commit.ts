// The hooks of pre-commit. Many of them rewrite files, so they are adopted one by one, never as a whole.
import { shellQuote } from "../../../core/text.ts";
import { startOf } from "../programs.ts";
import { type Fields, fields, listOf, type Project, texts } from "../project.ts";
import { LANGUAGES } from "../tools.ts";
import { regexToGlobs } from "./regex_globs.ts";
import type { Step } from "./step.ts";

/** What the hooks of other repositories run: the command, and the arguments that hold unless the project gives its own. */
const PUBLISHED: Readonly<Record<string, readonly [command: string, args?: string]>> = {
  "ruff": ["ruff check --force-exclude"],
  "ruff-check": ["ruff check --force-exclude"],
  "ruff-format": ["ruff format --force-exclude"],
  "black": ["black"],
  "isort": ["isort --filter-files"],
  "flake8": ["flake8"],
  "pylint": ["pylint"],
  "mypy": ["mypy"],
  "pyright": ["pyright"],
  "bandit": ["bandit"],
  "prettier": ["prettier --write --ignore-unknown"],
  "eslint": ["eslint"],
  "biome-check": ["biome check --write --files-ignore-unknown=true --no-errors-on-unmatched"],
  "typos": ["typos", "--write-changes --force-exclude"],
  "codespell": ["codespell"],
  "shellcheck": ["shellcheck"],
  "yamllint": ["yamllint"],
  "markdownlint": ["markdownlint"],
  "actionlint": ["actionlint"],
  "rubocop": ["rubocop --force-exclusion --autocorrect"],
};
/** These judge by the packages around them, which differ between pre-commit's environment and the project's. */
const NEEDS_OWN_ENVIRONMENT = /^(?:mypy|pyright|pylint)$/;
/** The published hooks that only read. */
const READS_ONLY =
  /^(?:check-|detect-|forbid-|validate-|python-(?:check|no|use)-|rst-|debug-statements$|name-tests-test$)/;

/** The files of pre-commit's `types`, and of the published hooks that are for no language of `LANGUAGES`. */
const TYPES: Readonly<Record<string, readonly string[]>> = {
  python: LANGUAGES.python.sources,
  pyi: LANGUAGES.python.sources,
  go: LANGUAGES.go.sources,
  rust: LANGUAGES.rust.sources,
  ruby: LANGUAGES.ruby.sources,
  javascript: ["*.{js,mjs,cjs}"],
  ts: ["*.{ts,mts,cts}"],
  shell: ["*.{sh,bash}"],
  shellcheck: ["*.{sh,bash}"],
  yaml: ["*.{yaml,yml}"],
  yamllint: ["*.{yaml,yml}"],
  markdown: ["*.md"],
  markdownlint: ["*.md"],
  actionlint: [".github/workflows/*"],
};

/** `direct` run their tools themselves. `managed` go through pre-commit, which is slower. */
export function preCommitSteps(top: Project): { direct: Step[]; managed: Step[] } {
  const file = top.first(".pre-commit-config.yaml", ".pre-commit-config.yml");
  const config = top.data(file);
  const hooks = listOf(config.repos).flatMap((repo) =>
    listOf(fields(repo).hooks).map((hook): Fields => ({ ...fields(hook), repo: fields(repo).repo }))
  );
  const runner = ["pre-commit", "prek"].map((program) => startOf(program, top)).find(Boolean);
  const options = `${file?.endsWith(".yml") ? ` -c ${file}` : ""} --files {files}`;
  const direct: Step[] = [];
  const managed: Step[] = [];
  const readers: string[] = [];
  const others: string[] = [];

  for (const hook of hooks) {
    const [id = ""] = texts(hook.id);
    const stages = texts(hook.stages ?? config.default_stages ?? "commit").map((stage) => stage.replace(/^pre-/, ""));
    const stage = (["commit", "push"] as const).find((each) => stages.includes(each));
    if (!stage || hook.repo === "meta") continue;
    const isLocal = hook.repo === "local";
    const [command, defaults = ""] = (isLocal ? texts(hook.entry) : Object.hasOwn(PUBLISHED, id) && PUBLISHED[id]) ||
      [];
    if (command === undefined || /^(?:pygrep|fail|docker)/.test(texts(hook.language).join())) {
      const reads = /^(?:pygrep|fail)$/.test(texts(hook.language).join()) || READS_ONLY.test(id);
      (reads && stage === "commit" ? readers : others).push(id);
      continue;
    }
    const args = hook.args ? texts(hook.args).map(shellQuote).join(" ") : defaults;
    const run = [command.trim(), args, hook.pass_filenames === false ? "" : "{files}"].filter(Boolean).join(" ");
    const files = filesOf(hook, config, isLocal ? [] : [id]);
    const step = { label: `the hook "${id}" of ${file}`, project: top, hook: stage, files: files || undefined };
    const program = command.trim().split(/\s/)[0];
    const isPlain = !hook.additional_dependencies && (isLocal || !NEEDS_OWN_ENVIRONMENT.test(id));
    if (files !== false && (isPlain && startOf(program, top) || !runner)) direct.push({ ...step, run });
    else if (runner) {
      const through = `${runner} run ${shellQuote(id)}${stage === "push" ? " --hook-stage push" : ""}${options}`;
      managed.push({ ...step, run: through, standsFor: run });
    } else top.omit(`${step.label}: pre-commit is not on PATH`);
  }

  const named = (ids: readonly string[]): string => `the hooks ${ids.join(", ")} of ${file}`;
  if (others.length > 0) top.omit(`${named(others)}: they may rewrite files`);
  if (readers.length > 0 && !runner) top.omit(`${named(readers)}: pre-commit is not on PATH`);
  else if (readers.length > 0) {
    const skipped = hooks.flatMap(({ id }) => texts(id)).filter((id) => !readers.includes(id));
    const env = skipped.length > 0 ? { SKIP: [...new Set(skipped)].join() } : undefined;
    managed.push({
      label: named(readers),
      project: top,
      hook: "commit",
      run: `${runner} run${options}`,
      env,
      standsFor: "",
    });
  }
  return { direct, managed };
}

/** A hook's files as patterns. Undefined when it names none, and false when only pre-commit can tell. */
function filesOf(hook: Fields, config: Fields, implied: readonly string[]): string[] | undefined | false {
  const globs = (value: unknown): (string[] | undefined)[] =>
    texts(value).filter((regex) => regex !== "" && regex !== "^$").map(regexToGlobs);
  const [included, excluded] = [
    globs(hook.files ?? config.files),
    globs([hook.exclude, config.exclude].flatMap(texts)),
  ];
  if (included.includes(undefined) || excluded.includes(undefined)) return false;
  const types = [...texts(hook.types), ...texts(hook.types_or)].filter((type) => !/^(?:text|file)$/.test(type))
    .flatMap((type) => TYPES[type] ?? `*.${type}`).concat(implied.flatMap((id) => TYPES[id] ?? []));
  const paths = (included.flat() as string[]).flatMap((glob) =>
    glob.endsWith("/**") && types.length > 0 ? types.map((type) => `${glob}/${type}`) : glob
  );
  const all = [...new Set(paths.length > 0 ? paths : types), ...excluded.flat().map((glob) => `!${glob}`)];
  return all.length > 0 ? all : undefined;
}
