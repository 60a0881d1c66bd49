import { splitArguments } from "../../../shell/pattern.ts";
import { isDryRun } from "../table.ts";
import type { Call, Findings } from "../types.ts";
import { judgeCleanIgnored } from "./clean_ignored.ts";
import { DISCARDS } from "./discard.ts";
import { HISTORY } from "./history.ts";
import { judgeSubcommand, type Subcommand } from "./site.ts";

const clean: Subcommand = {
  ...DISCARDS.clean,
  judge: async (
    site,
    options,
  ) => [...await DISCARDS.clean.judge(site, options), ...await judgeCleanIgnored(site, options)],
};

export const SUBCOMMANDS = { ...DISCARDS, clean, ...HISTORY };

export function judge(call: Call): Findings {
  if (call.git) return judgeSubcommand(call, SUBCOMMANDS);
  // A history rewriter that is a program of its own, such as bfg, is judged as `git filter-repo`.
  if (isDryRun(splitArguments(call.args))) return [];
  const git = { command: "filter-repo", args: call.args, dir: call.cwd, config: new Map<string, string>() };
  return judgeSubcommand({ ...call, git }, SUBCOMMANDS);
}
