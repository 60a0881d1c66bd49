// Makes a script of several lines fail where a person expects it to, which `set -e` alone does not.
import { type AndOr, parse, type PipelineNode, type Statement } from "unbash";

const TEST = /^(?:\[\[?|test)\s|^\(\(/;
/** Commands that ask a question, so that `&&` after one of them means "if". */
const LOOK_UP = /^(?:command\s+-[vV]|which|type|hash)\s/;
const QUIET_GREP = /^(?:[ef]?grep|git grep|rg)\s(?:.*\s)?(?:-[a-zA-Z]*q|--quiet|--silent)/s;

/**
 * `script` with `|| exit` after each command whose failure `set -e` would pass over: the left side of `&&` and
 * `! command` in every shell, and `[[ ]]` and `(( ))` in bash 3.2, which is macOS's `sh`.
 */
export function withExits(script: string): string {
  const parsed = parse(script);
  // After `set +e`, the script deals with failures itself.
  const exempt = (at: number): boolean => [...script.slice(0, at).matchAll(/\bset +([-+])\w*e/g)].at(-1)?.[1] === "+";
  const commands = parsed.errors?.length ? [] : passedOver(parsed.commands, script).filter(({ pos }) => !exempt(pos));
  const insertions = commands.flatMap(({ pos, end }) => [[pos, "{ "], [end, " || exit; }"]] as const);
  return insertions.toSorted(([a], [b]) => a - b)
    .reduceRight((text, [at, added]) => text.slice(0, at) + added + text.slice(at), script);
}

/** Conditions and functions are left alone, since a failure there is an answer. */
function passedOver(statements: readonly Statement[], script: string): PipelineNode[] {
  return statements.flatMap(({ command, background }) =>
    background ? [] : command.type === "AndOr" ? inList(command, script) : inCommand(command, script)
  );
}

function inCommand(command: PipelineNode, script: string): PipelineNode[] {
  switch (command.type) {
    case "TestCommand":
    case "ArithmeticCommand":
      return [command];
    case "Pipeline":
      return isNegated(command) ? [command] : [];
    case "Redirected":
      return /^(?:Test|Arithmetic)Command$/.test(command.command.type) ? [command] : inCommand(command.command, script);
    case "For":
    case "While":
    case "BraceGroup":
    case "Subshell":
      return passedOver(command.body.commands, script);
    case "Case":
      return command.items.flatMap(({ body }) => passedOver(body.commands, script));
    case "If":
      return [command.then, ...command.elif.map(({ then }) => then), command.else]
        .flatMap((list) => passedOver(list?.commands ?? [], script));
    default:
      return [];
  }
}

function inList({ commands, operators }: AndOr, script: string): PipelineNode[] {
  const textOf = ({ pos, end }: PipelineNode): string => script.slice(pos, end).replace(/^!\s+/, "");
  const last = commands.at(-1)!;
  // A failure before `||` is dealt with there.
  const left = commands.slice(operators.lastIndexOf("||") + 1, -1);
  const onlyTests = commands.every((each) => TEST.test(textOf(each)));
  const isQuestion = (each: PipelineNode): boolean =>
    !onlyTests && TEST.test(textOf(each)) || LOOK_UP.test(textOf(each)) ||
    !isNegated(each) && QUIET_GREP.test(textOf(each.type === "Pipeline" ? each.commands.at(-1)! : each));
  return [...actsOnAnswer(last) ? [] : left.filter((each) => !isQuestion(each)), ...inCommand(last, script)];
}

function isNegated(command: PipelineNode): boolean {
  return command.type === "Pipeline" && command.prefixes.some(({ type }) => type === "Negation");
}

/** As in `grep TODO a && exit 1` and `grep TODO a && found=1`, where all is well when the left side fails. */
function actsOnAnswer(command: PipelineNode | AndOr | undefined): boolean {
  if (command?.type === "BraceGroup" || command?.type === "Subshell") {
    return actsOnAnswer(command.body.commands.at(-1)?.command);
  }
  return command?.type === "Command" && /^(?:|exit|return|false|break|continue)$/.test(command.name?.text ?? "");
}
