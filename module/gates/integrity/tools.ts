// The tools that checks run, where each keeps its settings, and the options that make one easier to satisfy.
import { basename } from "../../core/paths.ts";

export interface Tool {
  /** A tool may be replaced by another with the same job. */
  readonly job: "test" | "lint" | "types" | "format" | "coverage" | "several";
  /** The names of its own settings files. */
  readonly files?: RegExp;
  /** The keys that are its own in a file that tools share. */
  readonly section?: RegExp;
  /** Options, beside `LAX_OPTION`, that make it run less or forgive more. */
  readonly lax?: RegExp;
}

export const SHARED_SETTINGS = /^(?:package\.json|deno\.jsonc?|pyproject\.toml|setup\.cfg|tox\.ini|Cargo\.toml)$/;

const PYTEST: Tool = {
  job: "test",
  files: /^(?:\.?pytest\.(?:ini|toml)|\.coveragerc|conftest\.py)$/,
  section: /^(?:tool[.:])?(?:pytest|coverage)\b/,
  lax: /^(?:-[km]|--co|--collect-only|--lf|--last-failed|--no-cov|--runxfail|--setup-(?:only|plan))$/,
};
const NYC: Tool = { job: "coverage", files: /^\.(?:nyc|c8)rc|^(?:nyc|c8)\.config\./, section: /^(?:nyc|c8)\./ };
const CLIPPY: Tool = {
  job: "lint",
  files: /^\.?clippy\.toml$/,
  section: /^(?:workspace\.)?lints\./,
  lax: /^(?:-A|--cap-lints)/,
};
const MAVEN: Tool = {
  job: "several",
  files: /^pom\.xml$/,
  lax: /^(?:-D.*(?:skip|ignore|test=).*|-fn|--fail-never|-pl)$/i,
};
const GRADLE: Tool = { job: "several", files: /^build\.gradle(?:\.kts)?$/, lax: /^(?:-x|-m|--tests)$/ };
const TSC: Tool = { job: "types", files: /^[tj]sconfig.*\.json$/, lax: /^--(?:noCheck|showConfig|listFilesOnly)$/ };
const PRE_COMMIT: Tool = { job: "several", files: /^\.pre-commit-config\.ya?ml$/ };

/** By the program's name, with its subcommand where that matters. */
export const TOOLS: ReadonlyMap<string, Tool> = new Map(Object.entries<Tool>({
  "jest": { job: "test", files: /^jest\.config\./, section: /^jest\./, lax: /^(?:-[tou]|--listTests)$/ },
  "vitest": { job: "test", files: /^vite(?:st)?\.config\./, lax: /^(?:-[tu]|--changed)$/ },
  "mocha": { job: "test", files: /^\.mocharc/, section: /^mocha\./, lax: /^(?:-[gfi]|--fgrep|--invert)$/ },
  "playwright": { job: "test", files: /^playwright\.config\./, lax: /^(?:-[gu]|--list)$/ },
  "ava": { job: "test", files: /^ava\.config\./, section: /^ava\./, lax: /^(?:-m|--match)$/ },
  "node --test": { job: "test" },
  "bun test": { job: "test", files: /^bunfig\.toml$/, lax: /^-t$/ },
  "deno test": { job: "test", section: /^(?:test\.|exclude)/ },
  "deno lint": { job: "lint", section: /^(?:lint\.|exclude)/ },
  "deno fmt": { job: "format", section: /^(?:fmt\.|exclude)/ },
  "deno check": { job: "types", section: /^(?:compilerOptions\.|exclude)/ },
  "c8": NYC,
  "nyc": NYC,
  "eslint": {
    job: "lint",
    files: /^\.eslint(?:rc|ignore)|^eslint\.config\./,
    section: /^eslint(?:Config|Ignore)/,
    lax: /^--(?:quiet|rule|no-eslintrc|no-config-lookup|suppress-\w+)$/,
  },
  "oxlint": { job: "lint", files: /^\.oxlintrc/, lax: /^(?:-A|--quiet)$/ },
  "biome": { job: "lint", files: /^biome\.jsonc?$/ },
  "stylelint": { job: "lint", files: /^\.stylelint|^stylelint\.config\./ },
  "prettier": { job: "format", files: /^\.prettierignore$/ },
  "tsc": TSC,
  "tsgo": TSC,
  "vue-tsc": TSC,
  "pytest": PYTEST,
  "unittest": { job: "test", lax: /^-k$/ },
  "coverage": { job: "coverage", files: /^\.coveragerc$/, section: /^(?:tool\.)?coverage\b/ },
  "ruff": {
    job: "lint",
    files: /^\.?ruff\.toml$/,
    section: /^tool\.ruff\./,
    lax: /^(?:-e|--select|--isolated|--fix-only)$/,
  },
  "ruff format": { job: "format", files: /^\.?ruff\.toml$/, section: /^tool\.ruff\.(?:format|(?:extend-)?exclude)/ },
  "flake8": { job: "lint", files: /^\.flake8$/, section: /^flake8\./, lax: /^--select$/ },
  "pylint": { job: "lint", files: /^\.?pylintrc$/, section: /^(?:tool\.)?pylint\b/, lax: /^(?:-[dE]|--errors-only)$/ },
  "black": { job: "format", section: /^tool\.black\./ },
  "mypy": {
    job: "types",
    files: /^\.?mypy\.ini$/,
    section: /^(?:tool\.)?mypy\b/,
    lax: /^--(?:follow-imports|no-(?:strict|warn|check).*|allow-.*)$/,
  },
  "pyright": { job: "types", files: /^pyrightconfig\.json$/, section: /^tool\.pyright\./ },
  "ty": { job: "types", files: /^ty\.toml$/, section: /^tool\.ty\./ },
  "tox": { job: "several", files: /^tox\.toml$/, section: /^(?:tool\.)?tox\.|^testenv/ },
  "pre-commit": PRE_COMMIT,
  "prek": PRE_COMMIT,
  "go test": { job: "test", lax: /^-(?:run|skip|short|list|c|vet)$/ },
  "gotestsum": { job: "test", lax: /^-(?:run|skip|short)$/ },
  "go vet": { job: "lint" },
  "gofmt": { job: "format" },
  "staticcheck": { job: "lint", files: /^staticcheck\.conf$/, lax: /^-checks$/ },
  "golangci-lint": {
    job: "lint",
    files: /^\.golangci\./,
    lax: /^(?:-[Dn]|--(?:new.*|issues-exit-code|no-config|fast.*|enable-only|tests))$/,
  },
  "cargo test": { job: "test", lax: /^(?:-p|--(?:lib|doc|bins?|test|package|list))$/ },
  "cargo nextest": { job: "test", lax: /^(?:-[pE]|--(?:lib|package))$/ },
  "cargo clippy": CLIPPY,
  "cargo check": { ...CLIPPY, job: "types" },
  "cargo fmt": { job: "format", files: /^\.?rustfmt\.toml$/ },
  "mvn": MAVEN,
  "mvnw": MAVEN,
  "gradle": GRADLE,
  "gradlew": GRADLE,
  "rspec": { job: "test", files: /^\.(?:rspec|simplecov)$/, lax: /^(?:-[et]|--(?:tag|example|failure-exit-code))$/ },
  "minitest": { job: "test", files: /^\.simplecov$/ },
  "rubocop": { job: "lint", files: /^\.rubocop.*\.ya?ml$/, lax: /^--(?:except|fail-level|lint)$/ },
  "shellcheck": { job: "lint", files: /^\.shellcheckrc$/, lax: /^(?:-[eS]|--severity)$/ },
}));

/** Options, without their values, that make any tool run less or forgive more. */
export const LAX_OPTION =
  /^--(?:pass-?with-?no-?tests|exit-zero.*|(?:extend-)?(?:ignore(?!-path|-unknown|-scripts)|exclude|per-file-ignores).*|disable(?!-warning).*|skip(?!Lib).*|deselect|omit|grep.*|filter|only.*|test-?(?:name|path|skip)-?(?:ignore)?-?patterns?|test-only|update-?snapshots?|no-run|dry-run|version|help)$/i;

/** Options, with their values, whose loss makes a tool forgive more. */
export const STRICT_OPTION =
  /^(?:--(?:strict.*|check(?:-coverage)?|coverage|100|disallow-.*|warn-.*|deny.*|forbid-only|error-on-warn.*|workspace|all-targets|noImplicit.*)|-race|-W ?error.*|-D [\w:]+)$/;

/** A setting or option that holds the least that will pass. */
export const FLOOR =
  /(?:fail.?under|threshold.*|(?:^|\W)(?:lines|branches|functions|statements|minimum(?:_coverage)?))$/i;

/** A setting or option that holds the most that will pass. */
export const CEILING = /max.?(?:warnings|complexity|violations|allowed.?violations)$|min-complexity$/i;

export function isSettingsFile(path: string): boolean {
  const name = basename(path);
  return SHARED_SETTINGS.test(name) || TOOLS.values().some(({ files }) => files?.test(name));
}
