import { hasOperands, hasOption, matchesPattern, type Shape, shapeOf } from "../../shell/pattern.ts";
import type { Call, Finding, Rule } from "./types.ts";

/** A rule that the command's words alone decide. */
export interface CommandRule extends Rule {
  /** Patterns, as pattern.ts describes them. */
  readonly commands: readonly string[];
  /** Patterns that take precedence. */
  readonly except?: readonly string[];
}

const REHEARSAL =
  "--help|-help|--dry-run|-dry-run|--dryrun|--what-if|-whatif|--preview|--preview-only|--pretend|--simulate|--generate-cli-skeleton";

/** Whether the command only prints its help or says what it would do. */
export function isRehearsal(shape: Shape): boolean {
  return (hasOption(shape, REHEARSAL) && !hasOption(shape, "--dry-run=none")) ||
    hasOperands(shape, ["help"]) || hasOperands(shape, ["/[?]"]) ||
    (shape.options.at(-1)?.name === "-h" && shape.options.at(-1)?.value === undefined);
}

export function judgeByTable(
  { program, args }: Pick<Call, "program" | "args">,
  rules: readonly CommandRule[],
): Finding[] {
  const shape = shapeOf(args);
  if (isRehearsal(shape)) return [];
  function matches(pattern: string): boolean {
    return matchesPattern(program, shape, pattern);
  }
  return rules.filter((rule) => rule.commands.some(matches) && !rule.except?.some(matches)).map((rule) => ({ rule }));
}
