// Which tool a command runs on which package, so that `init` can tell when two commands do the same.
import { type Command, plainWords } from "./command.ts";
import { packageOf } from "./packages.ts";
import type { Project } from "./project.ts";
import { type Tool, toolOf } from "./tools.ts";

/** One program's work on one package. */
export interface Use {
  /** The id of its tool, or for an unknown program its whole command. */
  readonly id: string;
  readonly tool?: Tool;
  readonly scope: Project;
}

/** The tasks that only prepare for a check. The tools in them, such as a compiler, do not count as run. */
const BUILDS = /^(?:pre(?!ttier)|post|build|compile|clean)/;
/** The tools that leave out the packages below the one in which they run. */
const STAYS_IN_PACKAGE = /^(?:tsc|tsgo|vue-tsc|go .*|golangci-lint|staticcheck|mocha|attw|publint)$/;
/** The programs at the ends of a command's tree. */
export function usesOf(command: Command): Use[] {
  const { tool, task = "", calls, words, project, text, hazard } = command;
  if (BUILDS.test(task) || hazard?.kind === "installs") return [];
  if (calls.length > 0 || words.length === 0 || task) {
    const uses = calls.flatMap(usesOf);
    // In `test -z "$(gofmt -l .)"`, the other programs only serve the tool.
    return words.length === 0 && uses.some(({ tool }) => tool) ? uses.filter(({ tool }) => tool) : uses;
  }
  // `mypy backend/app` is the work of the package in backend/.
  const named = new Set(words.slice(1).flatMap(({ value }) => project.at(value) ?? []).map(packageOf));
  const scope = named.size === 1 && isAbove(project, [...named][0]) ? [...named][0] : packageOf(project);
  // The tests of a few files do not stand for the whole suite.
  const isPartial = tool?.kind === "test" && text.includes("{files}");
  return [{ id: tool && !isPartial ? tool.id : text, tool, scope }];
}

export function isTest({ tool }: Use): boolean {
  return tool?.kind === "test";
}

export function isAbove(outer: Project, inner: Project): boolean {
  return inner.upwards.includes(outer);
}

/** Whether `adopted` already does the work of `use`. */
export function covers(adopted: Use, use: Use): boolean {
  const reachesDown = use.tool !== undefined && !STAYS_IN_PACKAGE.test(use.id);
  return adopted.id === use.id && (reachesDown ? isAbove(adopted.scope, use.scope) : adopted.scope === use.scope);
}

/** The tests that a command such as `docker compose run app pytest` runs somewhere else. */
export function testsInside({ words, project }: Command): Use[] {
  return plainWords(words).flatMap((_, at, values) => toolOf(values.slice(at).join(" ")) ?? [])
    .map((tool) => ({ id: tool.id, tool, scope: packageOf(project) })).filter(isTest);
}

/** The commands in a tree that run a known tool, other than for a build. */
export function toolRuns(command: Command): Command[] {
  return command.tool ? [command] : BUILDS.test(command.task ?? "") ? [] : command.calls.flatMap(toolRuns);
}
