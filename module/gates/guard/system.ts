import { judgeBroadKill } from "./broad_kill.ts";
import { CRONTAB, KILL_ALL, SYSTEM_RULES } from "./command_rules.ts";
import { judgeByTable } from "./table.ts";
import type { Call, Finding } from "./types.ts";

function killsAll({ program, args }: Call): boolean {
  const words = args.map(({ text }) => text);
  if (program === "kill") {
    // A first `-1` is a signal, and a later one is every process.
    return !/^-(?:0|l|L)$/.test(words[0]) &&
      words.some((word, at) => word === "1" ? !/^-[sn]$/.test(words[at - 1]) : word === "-1" && at > 0);
  }
  const user = words.findIndex((word) => /^(?:-[uU]|--user)$/.test(word));
  return /^(?:pkill|killall)$/.test(program) && user >= 0 &&
    words.every((word, at) => at === user + 1 || word.startsWith("-"));
}

export function judge(call: Call): Finding[] {
  const isEmptyTable = call.program === "crontab" && call.stdin?.known && call.stdin.text.trim() === "";
  if (isEmptyTable) return [{ rule: CRONTAB }];
  return killsAll(call) ? [{ rule: KILL_ALL }] : [...judgeByTable(call, SYSTEM_RULES), ...judgeBroadKill(call)];
}
