import { splitArguments } from "../../../shell/pattern.ts";
import { isDryRun } from "../table.ts";
import type { Call, Findings } from "../types.ts";
import { DISCARDS } from "./discard.ts";
import { HISTORY } from "./history.ts";
import { judgeCleanIgnored, judgeWorktreeIgnored } from "./ignored.ts";
import { judgeSubcommand, type Subcommand } from "./site.ts";

function withJudge({ spec, judge }: Subcommand, more: Subcommand["judge"]): Subcommand {
  return { spec, judge: async (site, options) => [...await judge(site, options), ...await more(site, options)] };
}

export const SUBCOMMANDS = {
  ...DISCARDS,
  ...HISTORY,
  clean: withJudge(DISCARDS.clean, judgeCleanIgnored),
  worktree: withJudge(DISCARDS.worktree, judgeWorktreeIgnored),
};

export function judge(call: Call): Findings {
  if (call.git) return judgeSubcommand(call, SUBCOMMANDS);
  // A history rewriter that is a program of its own, such as bfg, is judged as `git filter-repo`.
  if (isDryRun(splitArguments(call.args))) return [];
  const git = { command: "filter-repo", args: call.args, dir: call.cwd, config: new Map<string, string>() };
  return judgeSubcommand({ ...call, git }, SUBCOMMANDS);
}
