import { splitArguments } from "../../../shell/pattern.ts";
import { isDryRun } from "../table.ts";
import type { Call, Findings } from "../types.ts";
import { DISCARDS } from "./discard.ts";
import { HISTORY } from "./history.ts";
import { judgeSubcommand } from "./site.ts";

export const SUBCOMMANDS = { ...DISCARDS, ...HISTORY };

export function judge(call: Call): Findings {
  if (call.git) return judgeSubcommand(call, SUBCOMMANDS);
  // A history rewriter that is a program of its own, such as bfg, is judged as `git filter-repo`.
  if (isDryRun(splitArguments(call.args))) return [];
  const git = { command: "filter-repo", args: call.args, dir: call.cwd, config: new Map<string, string>() };
  return judgeSubcommand({ ...call, git }, SUBCOMMANDS);
}
