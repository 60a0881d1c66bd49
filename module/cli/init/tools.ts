// The checking and formatting tools that `init` knows. Each pattern is tried on a command's words, joined by spaces.

export type Kind = "types" | "lint" | "format" | "test";
export type Language = keyof typeof LANGUAGES;

/** The files that a language's tools take, and the others that can change their result. */
export const LANGUAGES = {
  javascript: {
    sources: ["*.{ts,tsx,mts,cts,js,jsx,mjs,cjs,vue,svelte,astro}"],
    settings: ["*.{json,jsonc,lock}", "pnpm-lock.yaml"],
  },
  python: { sources: ["*.{py,pyi}"], settings: ["*.{toml,ini,cfg,lock,flake8,pylintrc}"] },
  go: { sources: ["*.go"], settings: ["go.mod", "go.sum", ".golangci.*"] },
  rust: { sources: ["*.rs"], settings: ["*.toml", "Cargo.lock"] },
  ruby: { sources: ["*.{rb,rake,gemspec}"], settings: ["Gemfile*", ".rubocop*.yml", ".standard.yml"] },
  java: { sources: ["*.{java,kt}"], settings: ["*.{xml,gradle,kts,properties}"] },
} as const;

export interface Tool {
  readonly id: string;
  readonly kind: Kind;
  readonly language?: Language;
  readonly pattern: RegExp;
}

/** By language and kind, each tool's id. A pattern follows the id where that is not the start of the command. */
const TABLE: Readonly<Record<Language | "any", Partial<Record<Kind, readonly (string | [string, RegExp])[]>>>> = {
  javascript: {
    types: ["tsc", "tsgo", "vue-tsc", "svelte-check", "astro check", "deno check", "tsd"],
    format: ["prettier", "biome format", "deno fmt", "oxfmt"],
    lint: [
      ["eslint", /^(?:eslint|next lint|ng lint|vue-cli-service lint)/],
      ["biome", /^biome (?:check|lint|ci)/],
      ...["oxlint", "stylelint", "xo", "standard", "knip", "attw", "publint", "deno lint"],
    ],
    test: [
      ["node test", /^(?:node|tsx)(?: .*)? --test/],
      ["jest", /^(?:jest|react-scripts test)/],
      ...["vitest", "mocha", "ava", "tap", "jasmine", "bun test", "deno test"],
    ],
  },
  python: {
    types: ["mypy", "pyright", "basedpyright", "ty check", "pyrefly check"],
    format: ["ruff format", "black", "isort"],
    lint: [["ruff", /^ruff check/], "flake8", "pylint", "bandit"],
    test: ["pytest", "unittest", ["django", /^(?:python[\d.]* \S*)?manage\.py test/]],
  },
  go: {
    types: [["go build", /^go build -o \/dev\/null/]],
    format: [["gofmt", /^(?:gofmt|go fmt)/], "gofumpt", "goimports"],
    lint: [["golangci-lint", /^golangci-lint run/], "go vet", "staticcheck"],
    test: [["go test", /^(?:(?:rich)?go test|gotestsum)/]],
  },
  rust: {
    types: ["cargo check"],
    format: [["rustfmt", /^(?:rustfmt|cargo(?: \+\S+)? fmt)/]],
    lint: [["clippy", /^cargo(?: \+\S+)? clippy/]],
    test: [["cargo test", /^cargo(?: \+\S+)? (?:test|nextest run)/]],
  },
  ruby: {
    lint: ["rubocop", "standardrb"],
    test: [["ruby tests", /^(?:rspec|rails test|rake(?:$| (?:test|spec|default)))/]],
  },
  java: {
    lint: [["java lint", /^(?:mvnw?|gradlew?)(?: -\S+)* (?:(?:spotless|checkstyle):check|spotlessCheck|ktlintCheck)$/]],
    test: [[
      "java tests",
      /^(?:mvnw?|gradlew?)(?!.* (?:-DskipTests|-Dmaven\.test\.skip|-x test))(?: .*)? (?:test|verify|check|build|package)/,
    ]],
  },
  any: {
    format: ["shfmt", "dprint", "clang-format"],
    lint: [
      ["markdownlint", /^markdownlint(?:-cli2)?/],
      ...["shellcheck", "typos", "codespell", "cspell", "yamllint", "actionlint", "zizmor", "hadolint"],
    ],
  },
};

const TOOLS = Object.entries(TABLE).flatMap(([language, kinds]) =>
  Object.entries(kinds).flatMap(([kind, entries]) =>
    entries.map((entry): Tool => {
      const [id, { source }] = typeof entry === "string" ? [entry, new RegExp(`^${entry}`)] : entry;
      const pattern = new RegExp(`${source}(?= |$)`);
      return { id, kind: kind as Kind, language: language === "any" ? undefined : language as Language, pattern };
    })
  )
);

export function toolOf(line: string): Tool | undefined {
  return / (?:--version|--help|version)$/.test(line) ? undefined : TOOLS.find(({ pattern }) => pattern.test(line));
}

/** The kind of check that a script, a target or a file of this name would be, if it sounds like one. */
export function kindNamed(name: string): Kind | undefined {
  const words = name.toLowerCase().split(/[^a-z]+/);
  const has = (pattern: RegExp): boolean => words.some((word) => pattern.test(word));
  if (has(/^(?:fix|update|watch|gen|generate|setup|install|clean|build|e2?e?|ui|bench|docs?)$/)) return undefined;
  if (has(/^(?:typecheck|typing|tsc|mypy)$/) || has(/^types?$/) && has(/^(?:check|test|lint)$/)) return "types";
  if (has(/^(?:fmt|format|formatting)$/)) return has(/^(?:check|lint|verify)$/) ? "format" : undefined;
  return has(/^(?:tests?|unittests?|spec)$/)
    ? "test"
    : has(/^(?:lint|check|vet|verify|validate)$/)
    ? "lint"
    : undefined;
}
