// Finds out where a check of several commands stopped, so that an old failure does not hide the commands after it.
import { parse } from "unbash";
import type { Job } from "./scope.ts";

const MARK = "harness-step-";
/** With the line that `set -x` adds. */
const MARKS = new RegExp(`(?:\\++ echo )?${MARK}(\\d+)\n`, "g");

/** Commands that check nothing. */
const IDLE = /^(?:echo|printf|true|:|cd|popd|exit)(?:\s|$)/;
/** A command that only reports, so that those after it can do without it. */
const REPORTS =
  /lint|fmt|format|prettier|biome|ruff|black|flake8|mypy|pyright|clippy|rubocop|phpstan|shellcheck|spell|grep|type-?check|tests?\b|\b(?:vet|jest|mocha|r?spec|phpunit|tox|check|audit)\b/i;
/** One whose output later commands may read, even when it fails. */
const BUILDS = /build|compile|\btsc\b/i;
/** One that may be there to keep the later ones from running, such as a check that the database is a local one. */
const GUARDS =
  /^(?:test|cd|source|\.|export)\s|^\[|(?<![a-z])(?:db|database|env|assert|ensure|require|guard|wait|ready|safe|prod)/i;

interface Step {
  readonly pos: number;
  readonly end: number;
}

/** The script's own commands, and each side of an `&&` between them. */
function stepsOf(script: string): Step[] {
  const parsed = parse(script);
  return (parsed.errors?.length ? [] : parsed.commands).flatMap(({ command, background }): readonly Step[] =>
    background ? [] : command.type === "AndOr" && !command.operators.includes("||") ? command.commands : [command]
  );
}

/** `script`, printing a mark before each step but the first. A step that reads the last exit code gets none. */
export function withMarks(script: string): string {
  return stepsOf(script).reduceRight(
    (text, { pos, end }, at) =>
      at === 0 || /\$\{?(?:\?|PIPESTATUS)/.test(script.slice(pos, end))
        ? text
        : `${text.slice(0, pos)}echo ${MARK}${at} && ${text.slice(pos)}`,
    script,
  );
}

export function withoutMarks(output: string): string {
  return output.replace(MARKS, "");
}

/** What a failed run with marks left out. `rest` runs it, unless that may be unsafe. */
export function leftOut(job: Job, output: string): { commands: string[]; rest?: Job } {
  const { check, check: { run } } = job;
  const textOf = ({ pos, end }: Step): string => run.slice(pos, end);
  const [failed, ...later] = stepsOf(run).slice(Number([...output.matchAll(MARKS)].at(-1)?.[1] ?? 0));
  const commands = later.map(textOf).filter((text) => !IDLE.test(text));
  const text = commands.length > 0 ? textOf(failed) : "";
  const builds = BUILDS.test(text);
  // A here-document's text lies outside its command, so that has to stay.
  if (GUARDS.test(text) || !builds && !REPORTS.test(text)) return { commands };
  const instead = builds || text.includes("<<") ? `{ ${text} || true; }` : "true";
  const name = job.restOf ? check.name : `${check.name}, past its old failure`;
  const rest = { ...check, name, run: run.slice(0, failed.pos) + instead + run.slice(failed.end) };
  return { commands, rest: { ...job, check: rest, restOf: job.restOf ?? check.name } };
}
