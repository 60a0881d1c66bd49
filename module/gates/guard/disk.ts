import { hasOption, splitArguments } from "../../shell/pattern.ts";
import { targetOf } from "../../shell/target.ts";
import { DISK_RULES, FORMAT } from "./command_rules.ts";
import { isStorageDevice } from "./filesystem/known_paths.ts";
import { isDryRun, judgeByTable } from "./table.ts";
import type { Call, Finding } from "./types.ts";

/** A file system in an image file harms nothing, so only a device, or what may be one, counts. */
function formatsDevice({ program, args, cwd }: Call): boolean {
  const split = splitArguments(args);
  if (isDryRun(split) || (/ext[234]|mke2fs/.test(program) && hasOption(split, "-n"))) return false;
  const last = args.at(-1);
  if (last && (!targetOf(last, cwd ?? "/") || /^r?disk\d/.test(last.text))) return true;
  return args.some((word) => isStorageDevice(targetOf(word, cwd)?.base ?? word.text) || word.text.startsWith("/dev/$"));
}

export function judge(call: Call): Finding[] {
  if (/^(?:mk|newfs)/.test(call.program)) {
    return formatsDevice(call) ? [{ rule: FORMAT, unsure: call.args.at(-1)?.known === false }] : [];
  }
  const isImage = call.program === "wipefs" && /\.(?:img|raw|iso)$/.test(call.args.at(-1)?.text ?? "");
  return isImage ? [] : judgeByTable(call, DISK_RULES);
}
