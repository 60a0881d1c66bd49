// Reads a script into the tree of all that it runs: through launchers, package scripts, recipes and shell files.
import { parse, type SyntaxNode } from "unbash";
import { basename } from "../../core/paths.ts";
import { shellQuote } from "../../core/text.ts";
import { analyse } from "../../shell/analyse.ts";
import { type Hazard, hazardOf, rewrites } from "./hazards.ts";
import { isAvailable, whyMissing } from "./programs.ts";
import type { Project } from "./project.ts";
import type { Step } from "./sources/step.ts";
import { recipes } from "./tasks/recipes.ts";
import { packageScripts } from "./tasks/scripts.ts";
import type { Runner, Task } from "./tasks/task.ts";
import { environments } from "./tasks/tox.ts";
import { type Tool, toolOf } from "./tools.ts";

export interface Word {
  /** As the script has it. */
  readonly text: string;
  /** Without quotes. */
  readonly value: string;
}

/** Where a command runs, and with what. */
export interface Place {
  readonly project: Project;
  readonly env: Readonly<Record<string, string>>;
  /** Whether a runner or a launcher above it puts the project's own programs on PATH. */
  readonly hasPrograms?: boolean;
  /** The tasks that are under way, so that one which calls itself is read once. */
  readonly within: readonly string[];
  /** How many more commands may be read for this step. */
  readonly budget: { commands: number };
}

export interface Command extends Place {
  /** Shell that runs it. */
  readonly text: string;
  /** Empty unless it is a simple command. The `calls` of any other cannot run without it. */
  readonly words: readonly Word[];
  readonly calls: readonly Command[];
  /** The name of the script, recipe or file that it runs. */
  readonly task?: string;
  /** Set when each of its `calls` makes a better check than the whole, as when they are for several packages. */
  readonly spreads?: boolean;
  readonly tool?: Tool;
  /** What is wrong with the command itself, apart from its `calls`. */
  readonly hazard?: Hazard;
  /** The options that stop a tool whose settings tell it to fix. */
  readonly noFix?: readonly string[];
}

/** A step that leads to more commands than this is not followed to its end, and so is no check. */
const MOST_COMMANDS = 2000;

const RUNNERS: readonly Runner[] = [packageScripts, recipes, environments, shellFile];

/** The start of a command that only runs the rest of its words. */
const WRAPPER =
  /^(?:(?:env|cross-env|time|exec|nice)|timeout \d+\w?|(?:c8|nyc)(?: --\S+)*(?! report| check-coverage)) (?=[^-])/;
/** The same, for those that also put the project's programs on PATH. */
const LAUNCHER =
  /^(?:npx|bunx|uvx|(?:npm|pnpm|yarn|bundle|mise) exec|bun x|(?:uv|poetry|pdm|pipenv|hatch) run|pnpm|yarn|(?:python[\d.]*|coverage run)(?: (?:-[WX] \S+|--?[a-z-]{2,}\S*|-[A-Z]))* -[A-Z]*m)(?: (?:--(?:group|only-group|extra|with|python|project|package)|-p) \S+| -\S*)* (?=[^-])/;

/** Programs that neither check anything nor prepare for it. The hook managers' own settings are read instead. */
const IDLE =
  /^(?:set|echo|printf|true|:|exit|source|\.|ls|pwd|cat|which|command|pre-commit|prek|lefthook|lint-staged|husky|commitlint|harness)$|^\S+ (?:--version|version|report|html|xml)(?: |$)/;

const IN_BACKGROUND = { hazard: { kind: "service", why: "it starts a program in the background" } } as const;

export function readStep({ run, standsFor, project, env = {} }: Step): Promise<Command[]> {
  const place = { project, env, hasPrograms: standsFor !== undefined, within: [], budget: { commands: MOST_COMMANDS } };
  return readScript(standsFor ?? run, place);
}

/** The commands of `script`, in order. */
async function readScript(script: string, start: Place): Promise<Command[]> {
  const parsed = parse(script);
  if (parsed.errors?.length) return [refused(script, start, "it is not valid shell")];
  if (parsed.commands.some(({ command }) => command.type === "Function")) return [await readCompound(script, start)];
  const parts = parsed.commands.flatMap((statement): readonly SyntaxNode[] => {
    const { command, background } = statement;
    if (background) return [statement];
    return command.type === "AndOr" && command.operators.every((each) => each === "&&") ? command.commands : [command];
  });
  const commands: Command[] = [];
  let place = start;
  for (const node of parts) {
    const text = script.slice(node.pos, node.end);
    if (node.type !== "Command" || node.redirects.length > 0 || /\$\(|`|^(?:xargs|find|eval) /.test(text)) {
      commands.push({ ...await readCompound(text, place), ...node.type === "Statement" && IN_BACKGROUND });
      continue;
    }
    const words = [...node.prefix, ...node.name ? [node.name] : [], ...node.suffix].map((word): Word => {
      const text = script.slice(word.pos, word.end);
      if (word.type === "Assignment" && word.value.type === "Word") {
        return { text, value: `${word.name}=${word.value.value}` };
      }
      return { text, value: word.type === "Word" ? word.value : text };
    }).filter(({ value }) => !/^\$\{?[@*]\}?$/.test(value));
    if (/^(?:cd|pushd)$/.test(words[0]?.value)) {
      const project = place.project.at(words[1]?.value ?? "/");
      if (!project) {
        // What follows cannot run without the `cd`. A script may make the folder first; a step of CI has lost that.
        const rest = await readCompound(script.slice(node.pos), place);
        const isLost = place.within.length === 0 && !text.includes("$");
        return [...commands, isLost ? { ...rest, hazard: { kind: "other", why: "its folder does not exist" } } : rest];
      }
      place = { ...place, project };
    } else if (words[0]?.value === "export" || !node.name) place = withVariables(words, place);
    else commands.push(...await readWords(words, place));
  }
  return commands;
}

function refused(text: string, place: Place, why: string): Command {
  return { ...place, text, words: [], calls: [], hazard: { kind: "other", why } };
}

function withVariables(words: readonly Word[], place: Place): Place {
  const pairs = words.flatMap(({ value }) => {
    const [, name, text] = /^(\w+)=([^$]*)$/.exec(value) ?? [];
    return name ? [[name, text]] : [];
  });
  return { ...place, env: { ...place.env, ...Object.fromEntries(pairs) } };
}

/** A pipeline, a loop or the like. */
async function readCompound(text: string, place: Place): Promise<Command> {
  const { invocations, overLimit } = await analyse(text, { cwd: place.project.dir, home: "/" });
  if (overLimit) return refused(text, place, `it has ${overLimit}`);
  const calls: Command[] = [];
  for (const { name, args, cwd, wrapper } of invocations) {
    if (!name || wrapper || /^(?:cd|export)$/.test(name.text)) continue;
    const words = [name, ...args].map(({ text }) => ({ text: shellQuote(text), value: text }));
    // It may test for a program before it runs it, so a missing one is no fault.
    const project = place.project.at(cwd ?? ".") ?? place.project;
    calls.push(...await readWords(words, { ...place, project, hasPrograms: true }));
  }
  return { ...place, text, words: [], calls };
}

/** A simple command, or nothing if it is idle. */
async function readWords(all: readonly Word[], outer: Place): Promise<Command[]> {
  const start = all.findIndex(({ value }) => !/^\w+=/.test(value));
  if (start < 0) return [];
  outer.budget.commands--;
  const place = withVariables(all.slice(0, start), outer);
  const words = all.slice(start);
  const values = plainWords(words);
  const line = values.join(" ");
  if (IDLE.test(values[0]) || IDLE.test(line)) return [];
  // A variable whose value needs the shell stays in the text.
  const computed = all.slice(0, start).filter(({ value }) => value.includes("$"));
  const base = { ...place, words, text: [...computed, ...words].map(({ text }) => text).join(" "), calls: [] };
  const hazard = hazardOf(values);
  const missing = place.hasPrograms || isAvailable(words[0].value, place.project)
    ? undefined
    : { kind: "other", why: whyMissing(values[0], place.project) } as const;

  const tasks = RUNNERS.reduce<Task[] | undefined>(
    (found, runner) => found ?? runner([words[0].value, ...values.slice(1)], place.project),
    undefined,
  );
  if (tasks) {
    const spreads = tasks.some(({ call }) => call !== undefined);
    const calls: Command[] = [];
    for (const task of tasks) {
      calls.push(
        ...task.call ? await readScript(task.call, { ...place, project: task.project }) : await readTask(task, place),
      );
    }
    const ships = /\b(?:deploy|publish|release)\b/.test(tasks.map(({ name }) => name).join(" "));
    const own = ships ? { kind: "ships", why: `it deploys or publishes (${line})` } as const : missing;
    return [{ ...base, calls, spreads, task: spreads ? undefined : tasks[0]?.name || undefined, hazard: own }];
  }

  const inner = /^(?:ba|z)?sh(?: -\S+)* -\w*c /.exec(line);
  if (inner) return [{ ...base, calls: await readScript(values[inner[0].split(" ").length - 1], place) }];
  // `npx tool@latest` downloads, whatever the tool. After `uv run`, a hazard is that of the command inside.
  const launcher = hazard && hazard.kind !== "rewrites" && !/ (?:exec|run) /.test(line) ? null : LAUNCHER.exec(line);
  const [head] = launcher ?? WRAPPER.exec(line) ?? [];
  if (head) {
    const hasPrograms = place.hasPrograms || launcher !== null;
    const calls = await readWords(words.slice(head.split(" ").length - 1), { ...place, hasPrograms });
    return calls.length > 0 ? [{ ...base, calls, task: calls[0].task, hazard: missing }] : [];
  }
  const tool = toolOf(line);
  const noFix = optionsAgainstFixing(tool, line, place.project);
  return [{ ...base, tool, noFix, hazard: hazard ?? (noFix.length > 0 ? rewrites(line) : tool && missing) }];
}

/** The words' values, with the program's bare name first. */
export function plainWords(words: readonly Word[]): string[] {
  return words.map(({ value }, at) => at === 0 ? basename(value).replace(/\.[cm]?js$/, "") : value);
}

async function readTask({ name, project, scripts, bringsPrograms }: Task, outer: Place): Promise<Command[]> {
  const key = [project.prefix, name, ...scripts].join("\0");
  if (outer.within.includes(key)) return [];
  if (outer.budget.commands <= 0) return [refused(name, outer, `it runs more than ${MOST_COMMANDS} commands`)];
  const place = { ...outer, project, within: [...outer.within, key], hasPrograms: outer.hasPrograms || bringsPrograms };
  const commands: Command[] = [];
  for (const script of scripts) commands.push(...await readScript(script, place));
  return commands;
}

function shellFile([program, ...args]: readonly string[], project: Project): Task[] | undefined {
  const isShell = /^(?:ba|z)?sh$/.test(basename(program));
  // `sh -n` only checks the syntax.
  if (isShell && args[0] === "-n") return undefined;
  const path = isShell ? args.find((word) => !word.startsWith("-")) : program.includes("/") ? program : undefined;
  if (!path || !project.at(`${path}/..`) || /(?:^|\/)(?:mvnw|gradlew|\.bin\/.*|\.?venv\/.*)$/.test(path)) {
    return undefined;
  }
  if (!project.top.files.includes(project.at(`${path}/..`)!.prefix + basename(path))) return undefined;
  const text = project.text(path);
  return isShell || /^#!.*\b(?:ba|z)?sh\b/.test(text)
    ? [{ name: basename(path), project, scripts: [text] }]
    : undefined;
}

/** Some linters fix by default, or because their settings say so. */
function optionsAgainstFixing(tool: Tool | undefined, line: string, project: Project): string[] {
  const settings = (...names: string[]): string => project.upwards.map((each) => each.text(...names)).join("\n");
  if (/ --(?:no-fix|fix=false|diff)\b/.test(line)) return [];
  if (line.startsWith("vue-cli-service")) return ["--no-fix"];
  if (tool?.id === "golangci-lint") {
    const names = ["yml", "yaml", "toml", "json"].map((extension) => `.golangci.${extension}`);
    return /\bfix"?\s*[:=]\s*true/.test(settings(...names)) ? ["--fix=false"] : [];
  }
  if (tool?.id !== "ruff") return [];
  const fixes = settings("pyproject.toml", "ruff.toml", ".ruff.toml").matchAll(/^\s*(fix|fix-only)\s*=\s*true/gm);
  return [...new Set([...fixes].map(([, key]) => `--no-${key}`))];
}

/** The command, and all that it runs. */
export function everything(command: Command): Command[] {
  return [command, ...command.calls.flatMap(everything)];
}
