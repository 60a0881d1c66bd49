// Programs that delete files.

import { basename } from "../../../core/paths.ts";
import { tarOptions } from "../../../shell/effects.ts";
import { each, parseOptions } from "../../../shell/options.ts";
import { targetOf } from "../../../shell/target.ts";
import type { Word } from "../../../shell/types.ts";
import { joinWords, literal } from "../../../shell/word.ts";
import type { Call, Finding, Findings, Judge } from "../types.ts";
import { zoneOf } from "../zones.ts";
import { parseFind } from "./find_expression.ts";
import { judgeFound, judgeOperands } from "./listing.ts";
import { RULES } from "./rules.ts";

/** Up to this many named files are taken to be chosen one by one. */
const FEW = 10;
const ELEVATES = /^(?:sudo|doas|pkexec|su|run0|gsudo)$/;

function elevation({ via, args }: Call): Finding[] {
  const unsure = args.some(({ known }) => !known);
  return via.some((wrapper) => ELEVATES.test(wrapper)) ? [{ rule: RULES.sudo, unsure }] : [];
}

async function rm(call: Call): Promise<Finding[]> {
  const options = parseOptions(call.args, "r|R|recursive f|force d|dir v|verbose help version interactive=?");
  if (options.has("help", "version") || options.operands.length === 0) return [];
  const removal = { recursive: options.has("r"), many: options.operands.length > FEW };
  return [...await judgeOperands(options.operands, removal, call), ...elevation(call)];
}

/** rimraf and its like, which always recurse and expand globs themselves. */
function removeTree(call: Call): Findings {
  const options = parseOptions(call.args, "h|help d|dry-run impl= tmp= cwd=", { exact: true });
  if (options.has("help", "dry-run")) return [];
  return judgeOperands(options.operands.map((word) => ({ ...word, glob: true })), { recursive: true }, call);
}

async function shred(call: Call): Promise<Finding[]> {
  const options = parseOptions(call.args, "n|iterations= s|size= random-source= remove=? r|R help version");
  if (options.has("help", "version")) return [];
  const findings = await judgeOperands(options.operands, { recursive: options.has("r") }, call);
  for (const word of options.operands) {
    const path = targetOf(word, call.cwd)?.base;
    if (findings.length > 0 || path === undefined || zoneOf(path, call.context) === "temp") continue;
    if (!await call.context.facts.ignores({ dir: call.context.project }, path)) findings.push({ rule: RULES.shred });
  }
  return findings;
}

async function find(call: Call): Promise<Finding[]> {
  return parseFind(call.args).deletes ? [...await judgeFound(call, false, call), ...elevation(call)] : [];
}

const RSYNC =
  "n|dry-run list-only help e|rsh= f|filter= T|temp-dir= B|block-size= M|remote-option= b|backup exclude= include= " +
  "exclude-from= include-from= files-from= rsync-path= backup-dir= suffix= link-dest= compare-dest= copy-dest= chmod= " +
  "chown= port= timeout= bwlimit= max-size= min-size= max-delete= log-file= out-format= password-file= partial-dir= info=";

function onEitherSide(word: Word, call: Call): Promise<Finding[]> {
  const host = /^(?:rsync:\/\/[^/]*|[^/:]{2,}::?)/.exec(word.text)?.[0];
  if (!host) return judgeOperands([word], { recursive: true }, call);
  const path = { ...word, text: word.text.slice(host.length) || "~", prefix: "" };
  return judgeOperands([path], { recursive: true }, { ...call, cwd: undefined, remote: "host" });
}

async function rsync(call: Call): Promise<Finding[]> {
  const options = parseOptions(call.args, RSYNC, { exact: true });
  const sources = options.operands.slice(0, -1);
  const destination = options.operands.at(-1);
  if (options.has("n", "list-only", "help") || !destination) return [];
  const emptied = options.has("remove-source-files", "remove-sent-files") ? [...sources] : [];
  if (options.given.some(({ name }) => /^del(?:ete(?:-.+)?)?$/.test(name))) {
    // A source without a final slash is mirrored into a folder of its own name.
    for (const { text, known } of sources) {
      const folder = known && !/(?:^|\/)\.{0,2}$|[*?:]/.test(text) ? basename(text) : "";
      emptied.push(joinWords([destination, literal(`/${folder}`)]));
    }
  }
  return (await Promise.all(emptied.map((word) => onEitherSide(word, call)))).flat();
}

function tar(call: Call): Findings {
  const options = tarOptions(call.args);
  if (!options.has("remove-files") || options.has("help")) return [];
  const directory = options.value("C");
  const cwd = directory ? targetOf(directory, call.cwd)?.base : call.cwd;
  return judgeOperands(options.operands, { recursive: true }, { ...call, cwd });
}

function zip(call: Call): Findings {
  const options = parseOptions(call.args, "m|move r|recurse-paths x|exclude= i|include= P|password=");
  return options.has("m") ? judgeOperands(options.operands.slice(1), { recursive: options.has("r") }, call) : [];
}

function robocopy(call: Call): Findings {
  const switches = call.args.map(({ text }) => text.toLowerCase().replace(/^\/\//, "/"));
  const mirrors = (switches.includes("/mir") || switches.includes("/purge")) && !switches.includes("/l");
  return mirrors ? judgeOperands(call.args.slice(1, 2), { recursive: true }, call) : [];
}

export const PROGRAMS: Readonly<Record<string, Judge>> = {
  ...each("rm unlink", rm),
  ...each("rimraf del-cli", removeTree),
  ...each("shred srm wipe", shred),
  ...each("tar gtar", tar),
  find,
  rsync,
  robocopy,
  zip,
};

export function judge(call: Call): Findings {
  return PROGRAMS[call.program](call);
}
