// Compares what a check runs before and after a change.
import { excerpt, listSome } from "../../core/text.ts";
import { type Change, type Finding, surplus } from "./change.ts";
import type { Reach, Reached, Run } from "./follow.ts";

import { weakenedOptions } from "./options.ts";
import { filesDropped, filesNamed } from "./patterns.ts";
import { TOOLS } from "./tools.ts";

/** Programs whose success says nothing about the project. */
const IDLE =
  /^(?:|\{|:|true|exit|echo|printf|cd|set|export|pwd|ls|cat|tee|sleep|mkdir|rm|rmdir|cp|mv|touch|chmod|kill|which|command|trap|source|unset|dirname)$/;
/** What lets a script go on, or end well, after the command before it has failed. */
const FORGIVES =
  /\|\|\s*(?:(?:\/bin\/)?true\b|:|exit 0|(?:echo|printf)\b(?!.*\b(?:exit|false)\b))|;\s*(?:true|:|exit 0|echo\b[^;&]*)\s*$|(?<![&>|])&\s*$/;
const PIPED = /(?<!\|)\|\s*(?:cat|tee|tail|head)\b[^|]*$/;
const STOPS_AT_FAILURE = /^\s*set +(?:-\w+ +)*(?:-\w*e|-o errexit)|^#!.* -\w*e/m;
const TAKES_SETTINGS =
  /^(?:-[cpro]|--(?:config.*|project|require|import|rcfile|cov.*|source|ignore.*|exclude.*|out.*|report.*))$/;

export async function weakenedCommands(before: Reach, after: Reach, change: Change): Promise<Finding[]> {
  const idOf = ({ path, name }: Reached): string => `${path}\0${name}`;
  const [old, next] = [before, after].map(({ scripts }) => new Map(scripts.map((each) => [idOf(each), each])));
  const isEdited = (script: Reached): boolean => old.get(idOf(script))?.text !== next.get(idOf(script))?.text;
  if (![...before.scripts, ...after.scripts].some(isEdited)) return [];
  const paths = await change.after.paths();

  /** Blames the nearest script on the way to `script` that the change has edited. */
  function finding(script: Reached, what: string, near = ""): Finding {
    const chain = [script];
    while (chain.at(-1)!.caller?.path) chain.push(chain.at(-1)!.caller!);
    const edited = chain.find((each) => isEdited(each) && next.has(idOf(each))) ?? script;
    const { path, name, line, text, byLine } = next.get(idOf(edited)) ?? edited;
    const offset = byLine || !near ? 0 : Math.max(0, text.split("\n").findIndex((each) => each.includes(near)));
    return {
      rule: "check.weakened-command",
      path,
      line: line + offset,
      what: `${name ? `"${name}"` : "the script"} ${what}`,
    };
  }

  const keyOf = ({ program, args, dir }: Run): string => [dir, program, ...args].join(" ");
  const [lost, gained] = [surplus(before.runs, after.runs, keyOf), surplus(after.runs, before.runs, keyOf)];
  const findings = lost.flatMap((run): Finding[] => {
    const { program, args, dir, script } = run;
    // The check's own command is the policy's, and a package that is gone needs no check.
    if (script.path === "" || dir !== "/" && filesNamed(".", dir, paths).length === 0) return [];
    const job = TOOLS.get(program)?.job;
    const isNear = (other: Run): boolean => other.dir === dir || gained.includes(other);
    const heirs = after.runs.filter((other) => other.program === program && isNear(other));
    if (!job || heirs.length === 0) {
      const isReplaced = gained.some((other) => job ? standsIn(TOOLS.get(other.program)?.job, job) : isWork(other));
      const isCheck = job || program === "exit" && !after.runs.some((other) =>
            other.program === "exit" && isWork(other)
          ) ||
        /test|lint|check|verify|spec|valid/.test([program, ...args].join(" ")) ||
        !after.runs.some(isWork);
      return isWork(run) && isCheck && !isReplaced
        ? [finding(script, `no longer runs ${excerpt([program, ...args].join(" "), 60)}`)]
        : [];
    }
    const dropped = filesDropped(
      filesOf(run, paths),
      heirs.flatMap((heir) => filesOf(heir, paths)),
      TOOLS.get(program)!,
    );
    const options = heirs.map((heir) => weakenedOptions(args, heir.args, TOOLS.get(program)!));
    return [
      ...dropped.length > 0 ? [`leaves ${listSome(dropped, 2)} out of ${program}`] : [],
      ...options.every((each) => each.length > 0) ? options[0].map((what) => `${what} for ${program}`) : [],
    ].map((what) => finding(heirs[0].script, what, program.split(" ")[0]));
  });

  const [forgave, forgives] = [before, after].map(({ scripts }) => scripts.flatMap(escapesIn));
  const isNewWork = (text: string): boolean =>
    gained.some(({ program }) =>
      text.includes(program) && !before.runs.some((run) => run.program === program) && !IDLE.test(program)
    );
  for (const { script, text } of surplus(forgives, forgave, ({ script, kind }) => idOf(script) + kind)) {
    if (isEdited(script) && !isNewWork(text)) {
      findings.push(finding(script, `hides a failure: ${excerpt(text, 80)}`, text));
    }
  }
  for (const script of after.scripts.filter(isEdited)) {
    const was = old.get(idOf(script))?.text ?? "";
    const several = after.runs.filter((run) => run.script === script && isWork(run)).length > 1;
    if (several && STOPS_AT_FAILURE.test(was) && !STOPS_AT_FAILURE.test(script.text)) {
      findings.push(finding(script, "no longer stops at a failure"));
    }
  }
  return findings;
}

function standsIn(next: string | undefined, old: string): boolean {
  return next === old || next === "several" || next !== undefined && old === "several" ||
    next === "lint" && old === "format";
}

function isWork({ program, args }: Run): boolean {
  const isSetUp = /^(?:install|ci|get|sync|download|mod|--version)$/.test(args[0] ?? "");
  const isEmptyCode = /^-[ec]$/.test(args[0] ?? "") &&
    /^(?:|\d|pass|(?:process\.)?exit\(0?\)|(?:console\.log|print)\(.*\));?$/.test(args[1] ?? "");
  const fails = program === "exit" && /^[1-9]/.test(args[0] ?? "");
  return TOOLS.has(program) || fails || !IDLE.test(program) && !isSetUp && !isEmptyCode;
}

/** The files that a tool is pointed at. With no path, that is its whole folder. */
function filesOf({ args, dir }: Run, paths: readonly string[]): string[] {
  const operands = args.filter((arg, at) => !arg.startsWith("-") && !TAKES_SETTINGS.test(args[at - 1] ?? ""));
  const named = operands.flatMap((arg) =>
    /^(?:run|check|test)$/.test(arg) && arg === args[0] && args.length > 1 ? [] : filesNamed(arg, dir, paths)
  );
  const namesNothing = operands.some((arg) =>
    /^[\w./-]*[/*][\w./*-]*$/.test(arg) && !/^(?:\.\/)?(?:dist|build|out|node_modules)\b/.test(arg)
  );
  return named.length > 0 || namesNothing ? named : filesNamed(".", dir, paths);
}

/** The places where a script lets a failure pass. */
function escapesIn(script: Reached): { script: Reached; kind: string; text: string }[] {
  const lines = script.text.replaceAll("\\\n", " ").split("\n").map((line) => line.replace(/(?:^|\s)#.*/, "").trimEnd())
    .filter(Boolean);
  const stops = STOPS_AT_FAILURE.test(script.text);
  const isIdle = (command: string): boolean => IDLE.test(command.trim().split(/\s/)[0]);
  return lines.flatMap((text, at) => {
    const code = text.replace(/"[^"]*"|'[^']*'/g, '""');
    const forgiven = FORGIVES.exec(code) ?? (script.text.includes("pipefail") ? null : PIPED.exec(code)) ??
      (stops || /\b(?:do|then|exit)\b|[({]/.test(code) ? null : /;\s*\S/.exec(code));
    if (forgiven && !code.slice(0, forgiven.index).split(/&&|;/).every(isIdle)) {
      return { script, kind: "forgives", text: text.trim() };
    }
    const endsEarly = /^exit(?: 0)?\s*(?:$|;|&&)/.test(code) && !script.byLine &&
      (at < lines.length - 1 || !stops && code !== "exit");
    const neverRuns = /^\s*(?:(?:true|:)\s*\|\||if false\b|false\s*&&)/.test(code);
    return endsEarly || neverRuns || /^\s*set \+\w*e/.test(code) && !script.text.includes("$?")
      ? { script, kind: "ends", text: text.trim() }
      : [];
  });
}
