import type { Options } from "../../../shell/options.ts";
import { DISABLE_HOOKS, SKIP_HOOKS } from "../command_rules.ts";
import { judgeByTable } from "../table.ts";
import type { Call, Finding, Findings } from "../types.ts";
import { zoneOf } from "../zones.ts";
import { type GitSite, judgeSubcommand, type Subcommand } from "./site.ts";

const OFF = /^(?:0|false)$/;
/** Variables that switch a hook manager off with such a value, and those that do it with any other. */
const ENABLES = /^(?:HUSKY|LEFTHOOK|HK)$/;
const DISABLES =
  /^(?:HUSKY_SKIP_HOOKS|LEFTHOOK_EXCLUDE|(?:PREK_)?SKIP|PRE_COMMIT_ALLOW_NO_CONFIG|SKIP_SIMPLE_GIT_HOOKS|OVERCOMMIT_DISABLE|HK_SKIP_(?:STEPS|HOOK))$/;

function runsHooks({ env, git }: GitSite, options: Options): Finding[] {
  if (options.has("dry-run", "abort", "quit")) return [];
  const isSwitchedOff = [...env].some(([name, { text }]) =>
    text !== "" && (OFF.test(text) ? ENABLES : DISABLES).test(name)
  );
  const isConfiguredOff = [...git.config].some(([key, value]) =>
    key === "core.hookspath" || (/^hook\..+\.enabled$/.test(key) && OFF.test(value))
  );
  return options.has("no-verify") || isSwitchedOff || isConfiguredOff ? [{ rule: SKIP_HOOKS }] : [];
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
  return [{ rule: DISABLE_HOOKS }];
}

const VERIFY = "verify no-verbose abort quit";
const MESSAGE = "m|message= F|file= S|gpg-sign=? cleanup=";
const STRATEGY = "s|strategy= X|strategy-option=";

export const SUBCOMMANDS: Readonly<Record<string, Subcommand>> = {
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

export function judge(call: Call): Findings {
  if (call.git) return judgeSubcommand(call, SUBCOMMANDS);
  return call.cwd && zoneOf(call.cwd, call.context) === "temp" ? [] : judgeByTable(call, [DISABLE_HOOKS]);
}
