// chmod, chown and their relatives.

import { usualTempRoot } from "../../../core/paths.ts";
import { excerpt } from "../../../core/text.ts";
import { parseOptions } from "../../../shell/options.ts";
import { type Target, targetOf } from "../../../shell/target.ts";
import type { Word } from "../../../shell/types.ts";
import type { Call, Finding } from "../types.ts";
import { type Zone, zoneOf } from "../zones.ts";
import { isStorageDevice, isSystemFile, isSystemTree, isVitalFile } from "./known_paths.ts";
import { listedRoots } from "./listing.ts";
import { RULES } from "./rules.ts";
import { isMadeByLine, realTarget } from "./target.ts";

const OPENS_TO_ALL = /^0*[0-7]?[0-7][0-7][2367]$|(?:^|,)(?:[ugo]*[ao][ugo]*[+=][rxXst]*w|[+=]rwx)/;
const LOCKS_OUT = /^0+$|(?:^|,)(?:a|ugo|u)?(?:-[wx]*r[wx]*|=)(?:,|$)/;
const DISABLES = /\+[rwx]*s|^[4-7][0-7]{3}$|-[rw]*x/;

async function zoneOfTarget(target: Target | undefined, call: Call): Promise<Zone> {
  if (!target) return "outside";
  if (call.remote) return usualTempRoot(target.base) ? "temp" : "outside";
  const { base } = await realTarget({ ...target, follows: true }, call.context);
  return await isMadeByLine(base, call) ? "project" : zoneOf(base, call.context);
}

/** Whether changing this one file breaks the system, or exposes an account. `mode` is undefined for a new owner. */
function breaksSystem({ base, glob }: Target, mode: string | undefined, home: string): boolean {
  const isSystem = isSystemTree(base, home) || isSystemFile([base, ...glob].join("/")) || isStorageDevice(base);
  if (mode === undefined) return isSystem && !base.startsWith("/var/") && !base.startsWith(home);
  if (OPENS_TO_ALL.test(mode) || LOCKS_OUT.test(mode)) {
    return isSystem || isVitalFile(base, home) || base === `${home}/.ssh`;
  }
  return isSystem && (DISABLES.test(mode) || /^\/etc\/(?:g?shadow|sudoers)$/.test(base));
}

function judgeFile(word: Word, mode: string | undefined, { cwd, remote, context }: Call): Finding[] {
  const target = targetOf(word, cwd);
  const isOutside = target && (remote || zoneOf(target.base, context) === "outside");
  if (!isOutside || !breaksSystem(target, mode, context.home)) return [];
  const effect = `change who may use ${excerpt(word.text, 120)}, which the system depends on`;
  return [{ rule: RULES.permissions, effect }];
}

async function judgeTree(word: Word, mode: string | undefined, call: Call): Promise<Finding[]> {
  const zone = await zoneOfTarget(targetOf(word, call.cwd), call);
  const effect = `change the owner or mode of all of ${excerpt(word.text, 120)}, outside the project`;
  const findings: Finding[] = zone === "outside" ? [{ rule: RULES.permissions, effect }] : [];
  if (zone !== "temp" && mode && (OPENS_TO_ALL.test(mode) || LOCKS_OUT.test(mode))) {
    findings.push({ rule: RULES.openToAll });
  }
  return findings;
}

export async function judge(call: Call): Promise<Finding[]> {
  const { program, args } = call;
  // A mode such as `-w` looks like an option.
  const dashed = /^ch(?:mod|attr)$/.test(program) ? args.find(({ text }) => /^-[rwxXstia]+$/.test(text)) : undefined;
  const spec = "R|recursive reference= from= help version" + (program === "setfacl" ? " m|modify= x|remove= set=" : "");
  const options = parseOptions(args.filter((word) => word !== dashed), spec);
  if (options.has("help", "version")) return [];
  const hasSetting = !dashed && !options.has("reference") && program !== "setfacl";
  const mode = program === "chmod"
    ? (dashed ?? (hasSetting ? options.operands[0] : undefined))?.text.slice(0, 100) ?? ""
    : undefined;

  const findings: Finding[] = [];
  for (const { listedBy, ...operand } of options.operands.slice(hasSetting ? 1 : 0)) {
    const judgeWord = options.has("R") || listedBy?.program === "find" ? judgeTree : judgeFile;
    for (const word of (listedBy && listedRoots(listedBy)) ?? [operand]) {
      const unsure = !word.known || !targetOf(word, call.cwd);
      findings.push(...(await judgeWord(word, mode, call)).map((finding) => ({ ...finding, unsure })));
    }
  }
  return findings;
}
