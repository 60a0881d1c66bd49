import type { Options } from "../../../shell/options.ts";
import { type CommandRule, judgeByTable } from "../table.ts";
import type { Call, Finding, Rule } from "../types.ts";
import { zoneOf } from "../zones.ts";
import { type GitSite, judgeSubcommand, type Subcommand } from "./site.ts";

const NEXT = "Let the hooks run, and fix what they report.";

const SKIP: Rule = { id: "git-hooks.skip", verdict: "confirm", summary: "skip the repository's git hooks", next: NEXT };

const DISABLE: CommandRule = {
  id: "git-hooks.disable",
  verdict: "confirm",
  summary: "switch the repository's git hooks off for good",
  next: NEXT,
  commands: [
    "pre-commit|prek|lefthook|husky|hk uninstall",
    "overcommit --uninstall|-u",
    "rm|mv ... .husky|.husky/|.husky/pre-*|.husky/commit-msg|./.husky*",
  ],
};

export const HOOK_RULES: readonly Rule[] = [SKIP, DISABLE];

const OFF = /^(?:0|false)$/;
const SET = /^(?!0$|false$)./;

/** The variables by which hook managers are switched off, and the values that do it. */
const SWITCHES: Readonly<Record<string, RegExp>> = {
  HUSKY: OFF,
  HUSKY_SKIP_HOOKS: SET,
  LEFTHOOK: OFF,
  LEFTHOOK_EXCLUDE: SET,
  SKIP: SET,
  PREK_SKIP: SET,
  PRE_COMMIT_ALLOW_NO_CONFIG: SET,
  SKIP_SIMPLE_GIT_HOOKS: SET,
  OVERCOMMIT_DISABLE: SET,
  HK: OFF,
  HK_SKIP_STEPS: SET,
  HK_SKIP_HOOK: SET,
};

function runsHooks({ env, git }: GitSite, options: Options): Finding[] {
  if (options.has("dry-run", "abort", "quit")) return [];
  const isSwitchedOff = Object.entries(SWITCHES).some(([name, value]) => value.test(env.get(name)?.text ?? ""));
  const isConfiguredOff = [...git.config].some(([key, value]) =>
    key === "core.hookspath" || (/^hook\..+\.enabled$/.test(key) && OFF.test(value))
  );
  return options.has("no-verify") || isSwitchedOff || isConfiguredOff ? [{ rule: SKIP }] : [];
}

function config(_: GitSite, options: Options): Finding[] {
  const words = options.operands.map(({ text }) => text);
  const verb = /^(?:set|unset|get|list)$/.test(words[0]) ? words.shift() : undefined;
  const [key, value] = words;
  if (key?.toLowerCase() !== "core.hookspath" || verb === "get" || options.has("get", "get-all", "get-regexp")) {
    return [];
  }
  const unsets = verb === "unset" || options.has("unset", "unset-all");
  if (!unsets && value === undefined) return [];
  // Pointing git at a project's own hooks is how they are installed.
  if (!unsets && /^(?:\.\/)?\.husky|hooks\/?$/i.test(value) && !/^\/|^\.\.|no-?hooks|empty/i.test(value)) return [];
  return [{ rule: DISABLE }];
}

const VERIFY = "verify no-verbose abort quit";
const MESSAGE = "m|message= F|file= S|gpg-sign=? cleanup=";
const STRATEGY = "s|strategy= X|strategy-option=";

const SUBCOMMANDS: Readonly<Record<string, Subcommand>> = {
  commit: {
    spec:
      `n|no-verify ${VERIFY} ${MESSAGE} dry-run C|reuse-message= c|reedit-message= t|template= u|untracked-files=? ` +
      "author= date= fixup= squash= trailer= pathspec-from-file=",
    judge: runsHooks,
  },
  push: { spec: `no-verify ${VERIFY} n|dry-run o|push-option= repo=`, judge: runsHooks },
  merge: { spec: `no-verify no-verify-signatures ${VERIFY} ${MESSAGE} ${STRATEGY}`, judge: runsHooks },
  pull: { spec: `no-verify no-verify-signatures ${VERIFY} ${STRATEGY} dry-run`, judge: runsHooks },
  rebase: { spec: `no-verify ${VERIFY} ${STRATEGY} x|exec= onto=`, judge: runsHooks },
  am: { spec: `n|no-verify ${VERIFY} S|gpg-sign=?`, judge: runsHooks },
  "cherry-pick": { spec: `no-verify ${VERIFY}`, judge: runsHooks },
  revert: { spec: `no-verify ${VERIFY}`, judge: runsHooks },
  config: { spec: "f|file= t|type= default= get get-all get-regexp unset unset-all", judge: config },
};

export function judge(call: Call): Promise<Finding[]> | Finding[] {
  if (call.git) return judgeSubcommand(call, SUBCOMMANDS);
  return call.cwd && zoneOf(call.cwd, call.context) === "temp" ? [] : judgeByTable(call, [DISABLE]);
}
