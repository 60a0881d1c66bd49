// What keeps a command from being a check. A check ends by itself, needs only the project, and changes nothing.

export interface Hazard {
  /**
   * "ships" rules out the whole script that holds the command, and "service" rules out its tests. With the others, only
   * the command itself is left out.
   */
  readonly kind: "ships" | "service" | "rewrites" | "installs" | "other";
  /** A clause, such as "it watches for changes". */
  readonly why: string;
}

/** The options that make a linter or a test runner mend what it finds. */
const FIX_OPTION =
  /^--(?:write(?:-changes)?|fix|fix-only|apply|apply-unsafe|in-place|auto-?fix|auto-?correct(?:-all)?|(?:test-)?update-?snapshots?|snapshot-update)(?:=true)?$/i;
/** Those that mean something only beside one of them. */
const BESIDE_FIX = /^--(?:unsafe|unsafe-fixes|exit-non-zero-on-fix|show-fixes|allow-dirty|allow-staged)$/;
/** The programs with short options for it. */
const SHORT_FIX_OPTIONS: readonly (readonly [RegExp, RegExp])[] = [
  [/^(?:prettier|gofmt|gofumpt|goimports|shfmt|codespell|typos|buf)\b/, /^-[a-z]?w[a-z]?$/],
  [/^(?:jest|vitest|ava|playwright|react-scripts)\b/, /^(?:-u|--update)$/],
  [/^(?:sed|perl|clang-format|autopep8|yapf)$/, /^-[a-z]?i/],
  [/^markdownlint/, /^-f$/],
  [/^(?:rubocop|standardrb)$/, /^-[aAx]$/],
];

/** The programs that rewrite unless they are told not to, and those that always do. */
const REWRITES = [
  /^(?:(?:deno|dprint|cargo(?: \+\S+)?|go|terraform|golangci-lint) fmt|ruff format|vue-cli-service lint|black|isort|rustfmt|oxfmt|pretty-quick|sort-package-json)(?!\S)(?!.* --?(?:check|diff|no-fix|list-different))/,
  /^(?:gts|ultracite|cargo|go) fix\b|^go (?:generate|mod tidy(?!.* -diff))|^pyupgrade\b|\bspotless(?::apply|Apply)\b/,
  /^git (?:add|commit|stash|checkout|restore|reset|clean|apply|update-index)\b/,
];

/** Each is tried on the words of a command, joined by spaces. */
const PATTERNS: readonly (readonly [Hazard["kind"], string, RegExp])[] = [
  [
    "ships",
    "it deploys or publishes",
    /^(?:npm|pnpm|yarn|bun|deno|jsr|cargo|uv|poetry|hatch|flit|pdm|lerna|changeset|vsce|gem|twine|docker|git|rake|mvnw?|gradlew?)(?: .*)? (?:publish\w*|deploy|release(?::\w+)?|upload|push)(?: |$)|^(?:semantic-release|release-it|goreleaser|gh-pages|gh|aws|gcloud|az|kubectl|vercel|netlify|wrangler|firebase|fly|flyctl|heroku|serverless|pulumi|ansible-playbook|ssh|scp|rsync)(?: |$)|^(?:terraform|tofu|helm|cdk|mkdocs) (?:apply|destroy|install|upgrade|deploy|gh-deploy)|^(?:(?:ba)?sh |node |python3? )?\S*\b(?:deploy|publish)(?:[._-]\S*)?(?: |$)/,
  ],
  [
    "service",
    "it needs a container, a database or a browser",
    /^(?:docker|docker-compose|podman|psql|pg_isready|createdb|mysql|redis-server|mongod|playwright|cypress|start-server-and-test|wait-on|wait-for-it\S*|xvfb-run|systemctl|service)(?: |$)|^alembic upgrade|^prisma (?:migrate|db)\b|^(?:rails|rake) db:/,
  ],
  [
    "installs",
    "it installs or downloads",
    /^(?:(?:npm|pnpm|yarn|bun|pip3?|pipx|uv(?: pip| tool| python)?|poetry|pdm|pipenv|cargo|go|gem|bundle|brew|rustup(?: \w+)?)(?: -\S+)* (?:install|i|ci|add|sync|get|update|dlx|mod download)|yarn$|bundle$|sudo|apt|apt-get|curl|wget|corepack|codecov|coveralls)(?: |$)|^(?:npx|bunx|uvx)(?: -\S+)* (?:-p|--package|\S+@\S+)(?:[ =]|$)|^(?:mvnw?)(?: .*)? install(?: |$)/,
  ],
  [
    "other",
    "it watches for changes",
    /--watch(?:All)?(?![\w-]|[= ]false\b)|^(?:tsc|vitest|cargo)\b.* (?:-w|watch)(?: |$)|^(?:nodemon|watchexec|ptw)\b/,
  ],
];

function isFixOption(word: string, at: number, words: readonly string[]): boolean {
  return FIX_OPTION.test(word) && words[at + 1] !== "false" ||
    SHORT_FIX_OPTIONS.some(([program, option]) => program.test(words[0]) && option.test(word));
}

/** `words` start with the program's bare name. */
export function hazardOf(words: readonly string[]): Hazard | undefined {
  const line = words.join(" ");
  const found = PATTERNS.find(([, , pattern]) => pattern.test(line));
  if (found) return { kind: found[0], why: `${found[1]} (${line})` };
  return words.some(isFixOption) || REWRITES.some((pattern) => pattern.test(line)) ? rewrites(line) : undefined;
}

export function rewrites(line: string): Hazard {
  return { kind: "rewrites", why: `it rewrites files (${line})` };
}

/** Whether the word at `at` is one that the check form of a fixer goes without. */
export function servesFixing(at: number, words: readonly string[]): boolean {
  return isFixOption(words[at], at, words) || BESIDE_FIX.test(words[at]);
}
