// Most of an agent's commands only look around or run the build. Telling so from a list of the plainly harmless spares a
// cold hook the analyser and the guard, which are most of its cost. The list can only pass a line, and a property test
// holds it to what those two would say.
import type { Command } from "unbash";
import { flatCommands } from "./syntax/flat.ts";

const READS = new RegExp(`^(?:${
  [
    "ls|cat|head|tail|wc|grep|rg|jq|echo|pwd|which|stat|du|df|diff|cut|tr|nl|true|test|sleep|ps",
    "uniq(?= -\\w+$|$)",
    "sort(?!.* -(?:\\w*o|-o))",
    "sed -n [\\d,]+p(?!.* -)",
    "find(?!.* -(?:delete|exec|ok|fprint|fls))",
    "git (?:-C \\. )?(?:status|log|diff|show|show-ref|rev-parse|rev-list|ls-files|ls-tree|blame|merge-base)(?!.* --?o(?!neline|thers))",
    "git branch(?: -[arv]+| --show-current)*$",
  ].join("|")
})(?: |$)`);

const BUILDS = new RegExp(`^(?:${
  [
    "(?:npm|pnpm|yarn|bun) (?:test|ci|install|run (?:build|test|lint|check|typecheck)\\S*)",
    "(?:npm run|mise run|deno task) \\w\\S*",
    "go (?:build|test|vet|run|install|mod)",
    "cargo (?:build|test|check|clippy)",
    "deno (?:test|check|lint)",
    "git (?:-C \\. )?(?:add|fetch)(?!.*(?::| --?o))",
    "gh (?:pr|issue|run) (?:view|list|diff|checks|status)",
    "gh api(?!.* -(?:\\w*X|-me|-re))",
    "pytest|make|tsc|vitest|jest|eslint|ruff|mypy|golangci-lint",
  ].join("|")
})(?: |$)`);
/** Words with which one of BUILDS is left to the rules. */
const DOUBTFUL = /db:|prisma|unpublish|delete|remove|patch|setup|cli\/main|hooks\//i;

export interface Skim {
  readonly programs: readonly string[];
  /** Whether it leaves the work tree as it is. */
  readonly onlyReads: boolean;
}

/** Undefined unless no built-in rule can object to the line, and it neither leaves `cwd` nor names a file to write. */
export function skim(line: string, cwd: string): Skim | undefined {
  const commands = flatCommands(line);
  if (!commands?.every(writesNoFile)) return undefined;
  const others = commands.map(unquoted).filter((text) => !READS.test(text) && text !== "cd ." && text !== `cd ${cwd}`);
  if (!others.every((text) => BUILDS.test(text) && !DOUBTFUL.test(text))) return undefined;
  return { programs: commands.map(({ name }) => name!.text), onlyReads: others.length === 0 };
}

/** The words on one line. The name keeps its quotes, so that only a plain one is listed. */
function unquoted({ name, args }: Command): string {
  return [name!.text, ...args.map(({ text }) => text.replace(/["'\\]/g, "").replace(/\s/g, "_"))].join(" ");
}

function writesNoFile({ redirects }: Command): boolean {
  return redirects.every((each) =>
    each.type === "Redirect" && (each.operator === ">&" ? /^[12]$/ : /^\/dev\/null$/).test(each.target?.text ?? "")
  );
}
