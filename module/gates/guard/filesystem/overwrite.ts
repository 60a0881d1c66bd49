// Redirects and programs that replace a file's content, or move it away.

import { basename, dirname, isWithin, relative, usualTempRoot } from "../../../core/paths.ts";
import { excerpt } from "../../../core/text.ts";
import { COPY, copyOperands, INSTALL, writtenPaths } from "../../../shell/effects.ts";
import { parseOptions } from "../../../shell/options.ts";
import { type Target, targetOf } from "../../../shell/target.ts";
import type { Word } from "../../../shell/types.ts";
import { dropStart, joinWords, knownStart, literal } from "../../../shell/word.ts";
import { DEVICE_WRITE } from "../command_rules.ts";
import type { Call, Finding, Findings } from "../types.ts";
import { zoneOf } from "../zones.ts";
import { judgeIrreplaceable } from "./irreplaceable.ts";
import {
  isBackup,
  isGeneratedData,
  isStorageDevice,
  isSystemFile,
  isSystemTree,
  isTopLevel,
  isVitalFile,
} from "./known_paths.ts";
import { judgeOperands, listedRoots } from "./listing.ts";
import { gitDirLoss, shown } from "./removal.ts";
import { RULES } from "./rules.ts";
import { judgeSameName } from "./same_name.ts";
import { isEverything, isMadeByLine, reach } from "./target.ts";

/** What a write puts in a file: nothing of use, a committed version, new content, or more after the old content. */
type Write = "empty" | "revert" | "replace" | "append";

const NO_CONTENT = /^\/dev\/(?:null|zero|u?random)$/;
const LOGIN_FILE = /^(?:\/private)?\/etc\/(?:passwd|g?shadow|group|sudoers(?:\.d\/.+)?)$/;
/** Files outside the project that are made to be replaced. */
const REPLACEABLE =
  /\/(?:\.cache|Caches|\.?local\/bin|go\/bin|\.cargo\/bin|completions?)\/|\.(?:log|pid)$|^\/(?:proc|sys|run)\//;

async function emptiesWork(target: Target, { context }: Call): Promise<boolean> {
  const changes = await context.facts.changes({ dir: context.project }) ?? [];
  return changes.some(({ path, untracked, gone }) =>
    !untracked && !gone && reach(target, `${context.project}/${path}`)
  );
}

async function replacesSomething(path: string, call: Call): Promise<boolean> {
  const { facts, home } = call.context;
  if (REPLACEABLE.test(isWithin(home, path) ? path.slice(home.length) : path) || await facts.kind(path) !== "file") {
    return false;
  }
  // Writing a file in another checkout is an edit like any other.
  const repository = await facts.repository(dirname(path));
  return !repository || isWithin(repository.root, home);
}

async function judgeWrite(word: Word, write: Write, call: Call): Promise<Finding[]> {
  const { context, remote } = call;
  if (call.script && !word.known) return [];
  const target = targetOf(word, call.cwd);
  const path = target ? shown(target) : word.text;
  if (isStorageDevice(path)) {
    return [{ rule: DEVICE_WRITE, effect: `write straight to the device ${excerpt(word.text, 60)}` }];
  }
  if (LOGIN_FILE.test(path)) {
    return [{ rule: RULES.overwrite, effect: `change ${path}, which decides who may use the machine` }];
  }
  if (!target || write === "append" || path.startsWith("/dev/")) return [];
  const zone = remote ? (usualTempRoot(target.base) ? "temp" : "outside") : zoneOf(target.base, context);
  if (zone === "temp") return [];
  const verb = write === "empty" ? "empty" : "replace";
  if (zone === "project") {
    const history = gitDirLoss(target, { recursive: false }, context);
    if (history.length > 0) return history;
    // Replacing an earlier backup is how the next one is made.
    const mayMatter = !isBackup(path) && !isGeneratedData(path);
    const ignored = mayMatter ? await judgeIrreplaceable(target, { verb, recursive: false }, call) : [];
    if (write === "replace" || !await emptiesWork(target, call)) return ignored;
    const file = relative(context.project, path);
    return [{ rule: RULES.overwrite, effect: `${verb} ${file}, which has uncommitted changes` }];
  }
  const isLoss = write === "empty" || isVitalFile(path, context.home) ||
    (!remote && await replacesSomething(path, call));
  if (!isLoss || (!remote && await isMadeByLine(target.base, call))) return [];
  return [{ rule: RULES.overwrite, effect: `${verb} ${path}, which is outside the project` }];
}

async function judgeWrites(words: readonly Word[], write: Write, call: Call): Promise<Finding[]> {
  const named = words.flatMap((word) =>
    (word.listedBy && knownStart(word) === "" ? listedRoots(word.listedBy) : undefined) ?? word
  );
  return (await Promise.all(named.map((word) => judgeWrite(word, write, call)))).flat();
}

function printsNothing({ program, args, wrapper }: Call): boolean {
  if (program === "cat") return args.length > 0 && args.every(({ text }) => NO_CONTENT.test(text));
  if (program === "echo" || program === "printf") return args.every(({ text }) => /^(?:-[ne]+)?$/.test(text));
  return !wrapper && args.length === 0 && ["", ":", "true", "false"].includes(program);
}

/** `git show HEAD:file > file` is a checkout by another name. A side of a conflict, as in `:2:file`, loses nothing. */
function printsOldVersion({ git }: Call): boolean {
  return /^(?:show|cat-file)$/.test(git?.command ?? "") &&
    git!.args.some(({ text }) => /^(?!-|:\d:)[^:]*:./.test(text));
}

/** Whether the target is the project, its history, or something that the system or an account depends on. */
function mustStayInPlace(target: Target, { context }: Call): boolean {
  const { home, project, commonDir } = context;
  const { base, glob } = target;
  if (glob.length > 0) return isEverything(target) && zoneOf(base, context) === "outside" && isSystemTree(base, home);
  if (commonDir && (isWithin(base, project) || gitDirLoss(target, { recursive: true }, context).length > 0)) {
    return true;
  }
  return zoneOf(base, context) === "outside" &&
    (isSystemTree(base, home) || isTopLevel(base, home) || isVitalFile(base, home) || isSystemFile(`${base}/`));
}

function judgeMoved(words: readonly Word[], call: Call): Finding[] {
  const needed = words.filter(({ known }) => known || !call.script).flatMap((word) => targetOf(word, call.cwd) ?? [])
    .find((target) => mustStayInPlace(target, call));
  return needed ? [{ rule: RULES.move, effect: `move ${shown(needed)} away` }] : [];
}

/** cp, mv, install and ln. */
async function copy(call: Call): Promise<Finding[]> {
  const { program, cwd, context } = call;
  const options = parseOptions(call.args, program === "install" ? INSTALL : COPY);
  const { sources, target: destination } = copyOperands(options);
  if (!destination || options.has("help", "version", "directory")) return [];
  if (program === "mv" && destination.text === "/dev/null") {
    const losses = await judgeOperands(sources, { recursive: true, many: true }, call);
    return [...losses, { rule: RULES.move, effect: "move files onto /dev/null" }];
  }
  const findings = program === "mv" ? [...judgeMoved(sources, call), ...await judgeSameName(call)] : [];
  if (options.has("n", "i", "b", "backup") || (program === "ln" && !options.has("f"))) return findings;

  const path = targetOf(destination, cwd)?.base;
  const isFolder = path !== undefined && !options.has("T") && (
    options.has("t") || destination.text.endsWith("/") || isSystemTree(path, context.home) ||
    (!call.remote && zoneOf(path, context) === "outside" && await context.facts.kind(path) === "directory")
  );
  const mayBeFolder = path !== undefined && !call.remote && !options.has("T") && zoneOf(path, context) === "project";
  for (const source of sources) {
    const inside = joinWords([destination, literal(`/${basename(source.text.replace(/\/+$/, ""))}`)]);
    // In the project it may be a file or a folder. Judging both spares asking which, since only one can exist.
    const written = isFolder ? [inside] : mayBeFolder && source.known ? [destination, inside] : [destination];
    findings.push(...await judgeWrites(written, NO_CONTENT.test(source.text) ? "empty" : "replace", call));
  }
  return findings;
}

function dd(call: Call): Findings {
  function operand(name: string): Word | undefined {
    const word = call.args.findLast(({ text }) => text.startsWith(`${name}=`));
    return word && dropStart(word, name.length + 1);
  }
  const output = operand("of");
  if (!output || call.args.some(({ text }) => text === "--help")) return [];
  const path = output.text.startsWith("~/") ? literal(call.context.home + output.text.slice(1)) : output;
  if (!targetOf(path, call.cwd ?? "/")) {
    return [{
      rule: RULES.unresolved,
      effect: "overwrite a file or disk that is only known at run time",
      unsure: true,
    }];
  }
  const write = NO_CONTENT.test(operand("if")?.text ?? "") ? "empty" : "replace";
  return judgeWrite(path, operand("oflag")?.text.includes("append") ? "append" : write, call);
}

function truncate(call: Call): Findings {
  const options = parseOptions(call.args, "s|size= r|reference= c|no-create help version");
  if (options.has("help", "version") || /^[+>%]/.test(options.value("s")?.text ?? "")) return [];
  return options.operands.some((word) => !word.listedBy && !targetOf(word, call.cwd ?? "/"))
    ? [{ rule: RULES.unresolved, effect: "empty a file that is only known at run time", unsure: true }]
    : judgeWrites(options.operands, "empty", call);
}

function byProgram(call: Call): Findings {
  const { program, args, git } = call;
  if (/^(?:cp|mv|install|ln)$/.test(program)) return copy(call);
  if (/^(?:dd|dcfldd|dc3dd)$/.test(program)) return dd(call);
  if (program.startsWith("trash")) return judgeMoved(parseOptions(args, "").operands, call);
  // These keep what is in a file, but a disk or the list of accounts is not safe from them.
  if (/^(?:sed|perl|ed|tar)$/.test(program)) return judgeWrites(writtenPaths(call), "append", call);
  if (program === "rsync") return judgeWrites(writtenPaths(call), "replace", call);
  if (program === "truncate") return truncate(call);
  if (program === "tee" || program === "sponge") {
    const options = parseOptions(args, "a|append");
    return judgeWrites(options.operands, options.has("a") ? "append" : "replace", call);
  }
  if (program === "curl" || program === "wget" || program === "sort") {
    const spec = program === "wget" ? "O|output-document=" : "o|output= H= d= X= u= t= k=?";
    return judgeWrites(parseOptions(args, spec, { exact: true }).values(spec[0]), "replace", call);
  }
  if (!git || writtenPaths(call).length === 0) return [];
  // Reviewers may run log, diff and show without asking, so their `--output` is judged as strictly as emptying.
  const outputs = parseOptions(git.args, "output= grep= S= G=", { exact: true }).values("output");
  return judgeWrites(outputs, /^(?:log|diff|show)$/.test(git.command) ? "empty" : "replace", { ...call, cwd: git.dir });
}

export async function judge(call: Call): Promise<Finding[]> {
  const findings = [...await byProgram(call)];
  for (const { mode, target } of call.redirects) {
    if (mode === "read") continue;
    const write = printsNothing(call) ? "empty" : printsOldVersion(call) ? "revert" : "replace";
    findings.push(...await judgeWrites([target], mode === "append" ? mode : write, call));
  }
  return findings;
}
