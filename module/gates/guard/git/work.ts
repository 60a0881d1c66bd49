import { shapeOf } from "../../../shell/pattern.ts";
import { isDryRun } from "../table.ts";
import type { Call, Findings } from "../types.ts";
import { DISCARDS } from "./discard.ts";
import { HISTORY } from "./history.ts";
import { judgeSubcommand } from "./site.ts";

export const SUBCOMMANDS = { ...DISCARDS, ...HISTORY };

export function judge(call: Call): Findings {
  if (call.git) return judgeSubcommand(call, SUBCOMMANDS);
  // The history rewriters that are programs of their own.
  if (isDryRun(shapeOf(call.args))) return [];
  const git = { command: "filter-repo", args: call.args, dir: call.cwd, config: new Map<string, string>() };
  return judgeSubcommand({ ...call, git }, SUBCOMMANDS);
}
