// Package scripts and Deno tasks, and the programs that run them.
import { shellQuote } from "../../../core/text.ts";
import { foldersWith, managerOf, MANIFESTS, membersOf, workspaceOf } from "../packages.ts";
import { fields, type Project, texts } from "../project.ts";
import { takeOption, type Task } from "./task.ts";

const MANAGERS = /^(?:npm|pnpm|yarn|bun|deno|node|nr)$/;
/** Programs that run each script that their arguments name. */
const RUNS_SEVERAL = /^(?:run-[sp]|npm-run-all2?|concurrently)$/;
const RUNS_IN_PACKAGES = /^(?:turbo|lerna|nx|wsrun)$/;
const IN_ALL_PACKAGES = /^(?:-r|-ws|--ws|--recursive|--workspaces|workspaces)$/;
/** The words that may stand between the program and the script's name. */
const VERBS = /^(?:-.*|run|run-script|run-many|affected|task|workspaces|foreach)$/;

type Source = "scripts" | "tasks";

/** The scripts of a folder's package.json, or the tasks of its deno.json. */
export function scriptsOf(project: Project, source: Source): Readonly<Record<string, unknown>> {
  return project.data(source === "scripts" ? "package.json" : project.first(...MANIFESTS.deno), source);
}

export function callOf(name: string, project: Project, source: Source = "scripts"): string {
  const manager = managerOf(project);
  if (source === "tasks") return `deno task ${shellQuote(name)}`;
  // `bun test` is Bun's own runner, not the script.
  return name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${shellQuote(name)}`;
}

export function packageScripts([program, ...args]: readonly string[], project: Project): Task[] | undefined {
  if (RUNS_SEVERAL.test(program)) {
    const names = args.filter((word) => !word.startsWith("-"));
    // `concurrently` takes whole commands, and reads "npm:lint" as "npm run lint".
    const scripts = names.flatMap((word) => {
      const name = word.replace(/^(?:npm|pnpm|yarn|bun):/, "");
      return program === "concurrently" && name === word
        ? word
        : matching(name, project).map((each) => callOf(each, project));
    });
    return [{ name: "", project, scripts, bringsPrograms: true }];
  }
  if (!MANAGERS.test(program) && !RUNS_IN_PACKAGES.test(program)) return undefined;
  if (program === "deno" && args[0] !== "task" || program === "node" && args[0] !== "--run") return undefined;
  if (program === "bun" && args[0] === "test") return undefined;

  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const own = args.slice(0, end).map((word) => program === "pnpm" && word === "-w" ? "--workspace-root" : word);
  const folder = takeOption(own, /^(?:-C|--prefix|--dir|--cwd)$/);
  const { values: filters, rest } = takeOption(folder.rest, /^(?:-w|-F|--workspace|--filter|--scope|workspace)$/);
  const [first, ...more] = rest.map((word) => word.replace(/^--targets?=/, "")).filter((word) => !VERBS.test(word));
  const here = project.at(folder.values[0] ?? ".");
  if (!here || first === undefined) return undefined;

  const isEverywhere = RUNS_IN_PACKAGES.test(program) || rest.some((word) => IN_ALL_PACKAGES.test(word));
  const packages = isEverywhere || filters.length > 0 ? chosen(here, filters) : [here];
  const names = RUNS_IN_PACKAGES.test(program) ? [first, ...more] : [first === "t" ? "test" : first];
  const passed = program === "npm"
    ? args.slice(end + 1)
    : RUNS_IN_PACKAGES.test(program)
    ? []
    : [...rest.slice(rest.indexOf(first) + 1), ...args.slice(end + 1)].filter((word) => word !== "--if-present");
  // Turbo and Nx first build what a package needs, which a check of that package alone would not.
  const buildsFirst = /^(?:turbo|nx)$/.test(program) && /"dependsOn"\s*:\s*\[\s*"/.test(here.text(`${program}.json`));
  const source = program === "deno" ? "tasks" : "scripts";
  const tasks = packages.flatMap((each) =>
    names.filter((name) => Object.hasOwn(scriptsOf(each, source), name)).map((name): Task => {
      const extra = passed.map((word) => word === "{files}" ? word : shellQuote(word));
      const isApart = each !== project && workspaceOf(each) !== each && !buildsFirst;
      const call = [
        callOf(name, each, source),
        ...extra.length > 0 && managerOf(each) === "npm" ? ["--"] : [],
        ...extra,
      ];
      const scripts = bodyOf(name, each, source, extra);
      return { name, project: each, scripts, bringsPrograms: true, call: isApart ? call.join(" ") : undefined };
    })
  );
  return tasks.length > 0 ? tasks : undefined;
}

/** A script with the words that its caller adds, between the scripts that run with it. */
function bodyOf(name: string, project: Project, source: Source, extra: readonly string[]): string[] {
  const all = scriptsOf(project, source);
  const entry = all[name] === "wireit" ? project.data("package.json", "wireit", name) : all[name];
  const [command = ""] = texts(fields(entry).command ?? entry);
  const calls = (names: readonly string[]): string[] =>
    names.filter((each) => Object.hasOwn(all, each)).map((each) => callOf(each, project, source));
  const before = calls([...texts(fields(entry).dependencies), `pre${name}`]);
  return [...before, [command, ...extra].join(" "), ...calls([`post${name}`])];
}

/** The packages that `filters` name, by name or by path. All of them, if there is no filter or none that is plain. */
function chosen(project: Project, filters: readonly string[]): Project[] {
  const members = membersOf(workspaceOf(project));
  const all = members.length > 0 ? members : foldersWith(project, MANIFESTS.node).filter((each) => each !== project);
  const named = all.filter((each) =>
    filters.some((filter) => project.at(filter) === each || each.data("package.json").name === filter)
  );
  return named.length > 0 ? named : all;
}

/** The scripts that a name with `*` stands for. `concurrently` leaves out those that "(!fix)" matches. */
function matching(name: string, project: Project): string[] {
  const [, wanted, unwanted] = /^([^ (]*)(?:\(!(\w+)\))?/.exec(name)!;
  const parts = wanted.split(/(\*+)/).map((part) =>
    part === "*" ? "[^:]*" : part === "**" ? ".*" : RegExp.escape(part)
  );
  const pattern = new RegExp(`^${unwanted ? `(?!.*${unwanted})` : ""}${parts.join("")}$`);
  return Object.keys(scriptsOf(project, "scripts")).filter((each) => pattern.test(each));
}
