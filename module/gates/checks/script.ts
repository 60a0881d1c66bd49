import { parse, type Statement } from "unbash";

/**
 * `script` with `|| exit` after each statement whose failure `set -e` would pass over: `! command` in every shell, and
 * `[[ ]]` and `(( ))` in bash 3.2, which is macOS's `sh`.
 */
export function withExits(script: string): string {
  const parsed = parse(script);
  const ends = parsed.errors?.length ? [] : endsIn(parsed.commands);
  return ends.reduceRight((text, end) => `${text.slice(0, end)} || exit${text.slice(end)}`, script);
}

/** Conditions and functions are left alone, since a failure there is an answer. */
function endsIn(statements: readonly Statement[]): number[] {
  return statements.flatMap(({ command, background }) => {
    if (background) return [];
    if (command.type === "TestCommand" || command.type === "ArithmeticCommand") return [command.end];
    if (command.type === "Pipeline") return command.prefixes.some(({ type }) => type === "Negation") ? command.end : [];
    if (command.type === "For" || command.type === "While") return endsIn(command.body.commands);
    if (command.type !== "If") return [];
    return [command.then, ...command.elif.map(({ then }) => then), command.else]
      .flatMap((list) => endsIn(list?.commands ?? []));
  });
}
