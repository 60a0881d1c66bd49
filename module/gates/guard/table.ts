import { type Arguments, hasOperands, hasOption, matchesPattern, splitArguments } from "../../shell/pattern.ts";
import type { Call, CommandRule, Finding } from "./types.ts";

const DRY_RUN =
  "--help|-help|--dry-run|-dry-run|--dryrun|--what-if|-whatif|--preview|--preview-only|--pretend|--simulate|--generate-cli-skeleton";

/** Whether the command only prints its help or says what it would do. */
export function isDryRun(split: Arguments): boolean {
  return (hasOption(split, DRY_RUN) && !hasOption(split, "--dry-run=none")) ||
    hasOperands(split, ["help"]) || hasOperands(split, ["/[?]"]) ||
    (split.options.at(-1)?.name === "-h" && split.options.at(-1)?.value === undefined);
}

/** The rules whose patterns the call matches. */
export function judgeByTable(
  { program, args }: Pick<Call, "program" | "args">,
  rules: readonly CommandRule[],
): Finding[] {
  const candidates = rules.filter((rule) => programsOf(rule).test(program));
  if (candidates.length === 0) return [];
  const split = splitArguments(args);
  const matches = (pattern: string): boolean => matchesPattern(program, split, pattern);
  const broken = candidates.filter((rule) => rule.commands.some(matches) && !rule.except?.some(matches));
  return isDryRun(split) ? [] : broken.map((rule) => ({ rule }));
}

const programs = new Map<CommandRule, RegExp>();

/** Matches the programs that a rule's patterns start with, which spares most calls the patterns themselves. */
function programsOf(rule: CommandRule): RegExp {
  return programs.getOrInsertComputed(rule, ({ commands }) => {
    const names = commands.map((pattern) => pattern.split(" ")[0]).join("|");
    return new RegExp(`^(?:${names.replace(/[^\w|-]+/g, ".*")})$`, "i");
  });
}
