import { shapeOf } from "../../../shell/pattern.ts";
import { isRehearsal } from "../table.ts";
import type { Call, Finding } from "../types.ts";
import { DISCARDS } from "./discard.ts";
import { HISTORY } from "./history.ts";
import { judgeSubcommand } from "./site.ts";

const SUBCOMMANDS = { ...DISCARDS, ...HISTORY };

export function judge(call: Call): Promise<Finding[]> | Finding[] {
  if (call.git) return judgeSubcommand(call, SUBCOMMANDS);
  // The history rewriters that are programs of their own.
  if (isRehearsal(shapeOf(call.args))) return [];
  const git = { command: "filter-repo", args: call.args, dir: call.cwd, config: new Map<string, string>() };
  return judgeSubcommand({ ...call, git }, SUBCOMMANDS);
}
