import type { Project } from "../project.ts";

/** A named piece of shell that a runner starts: a package script, a make target, a just recipe or a tox environment. */
export interface Task {
  readonly name: string;
  /** Where it runs. */
  readonly project: Project;
  /** Its scripts, in order, each for a shell of its own. What it depends on comes as a call of the runner. */
  readonly scripts: readonly string[];
  /** Whether the runner puts the project's own programs on PATH. */
  readonly bringsPrograms?: boolean;
  /** The command that runs it alone in its own folder, when the call came from elsewhere or named several. */
  readonly call?: string;
}

/** Gives the tasks that a command starts, or undefined if the command is not this runner's. */
export type Runner = (words: readonly string[], project: Project) => Task[] | undefined;

/** The values of an option, given as `-e x`, `-e=x` or `--env=x`, and the words that are left. */
export function takeOption(words: readonly string[], option: RegExp): { values: string[]; rest: string[] } {
  const values: string[] = [];
  const rest: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const [name, ...value] = words[at].split("=");
    if (!option.test(name)) rest.push(words[at]);
    else values.push(value.length > 0 ? value.join("=") : words[++at] ?? "");
  }
  return { values, rest };
}
