// Picks, from the changed files, the settings of the tools that the checks really run.
import { basename, dirname, isWithin, resolve } from "../../core/paths.ts";
import { type Change, type Edit, readEdits, type Tree } from "./change.ts";
import { type Entry, readEntries } from "./entries.ts";
import type { Run } from "./follow.ts";
import { NOT_OURS } from "./languages.ts";
import { isSettingsFile, SHARED_SETTINGS, type Tool, TOOLS } from "./tools.ts";

export interface Setting extends Entry {
  readonly path: string;
}

export interface ToolSettings {
  readonly tool: Tool;
  readonly old: readonly Setting[];
  readonly next: readonly Setting[];
}

/** The parts of a build file that concern neither tests nor analysis. */
const BUILD_ONLY = [
  /(?:^|\.)(?:dependenc\w+|optimizeDeps|resources?)\./,
  /\.plugin\.(?![\w-]*(?:surefire|failsafe|compiler|checkstyle|jacoco|pmd|spotbugs|spotless|enforcer))/,
  /properties\.(?![\w.]*(?:test|checkstyle|jacoco|pmd|spotbugs|spotless|enforcer|compiler|skipITs))/i,
];
const MOST_PROJECTS = 200;

export async function changedSettings(runs: readonly Run[], change: Change): Promise<ToolSettings[]> {
  const edits = await readEdits(change, (path) => isSettingsFile(path) && !NOT_OURS.test(path));
  if (edits.length === 0) return [];
  const listings = await Promise.all([change.before.paths(), change.after.paths()]);
  // The settings of a package that is new, or gone, exempt nothing that was checked.
  const lasting = edits.filter(({ path }) =>
    listings.every((all) => all.some((each) => isWithin(dirOf(path), `/${each}`)))
  );
  const changed: ToolSettings[] = [];
  for (const [program, uses] of Map.groupBy([...runs, ...await delegated(runs, change.before)], (run) => run.program)) {
    const tool = TOOLS.get(program);
    if (!tool) continue;
    const projects = tool.files?.test("tsconfig.json") && await typeScriptProjects(uses, change.before);
    const isRead = ({ path }: Edit): boolean =>
      projects ? projects.has(path) : uses.some(({ dir }) => isWithin(dir, dirOf(path)) || isWithin(dirOf(path), dir));
    const [old, next] = (["before", "after"] as const).map((side) =>
      lasting.filter(isRead).flatMap((edit) => settingsOf(tool, edit.path, edit[side]))
    );
    changed.push({ tool, old, next });
  }
  return changed;
}

/** The folder of a file, with the root of the repository as "/". */
export function dirOf(path: string): string {
  return resolve("/", dirname(path));
}

/** The tsconfig files that these runs name, with those that they extend or refer to. */
async function typeScriptProjects(runs: readonly Run[], tree: Tree): Promise<Set<string>> {
  const candidates = (dir: string, name: string): string[] =>
    (name.endsWith(".json") ? [name] : [`${name}/tsconfig.json`, `${name}.json`]).map((each) =>
      resolve(dir, each).slice(1)
    );
  const projects = new Set(
    runs.flatMap(({ dir, args }) =>
      candidates(
        dir,
        args.find((arg, at) => !arg.startsWith("-") && /^(?:-[pb]|--project|--build)$/.test(args[at - 1])) ?? ".",
      )
    ),
  );
  for (const path of projects) {
    if (projects.size > MOST_PROJECTS) break;
    for (const { key, value } of readEntries(path, (await tree.read([path]))[0] ?? "")) {
      if (key === "extends" || key === "references.path") {
        candidates(dirOf(path), value).forEach((each) => projects.add(each));
      }
    }
  }
  return projects;
}

/** The tools that pre-commit or tox runs, going by the names in their settings. */
async function delegated(runs: readonly Run[], tree: Tree): Promise<Run[]> {
  const found = runs.filter(({ program }) => /^(?:pre-commit|prek|tox)$/.test(program)).map(async (run) => {
    const names = run.program === "tox" ? ["tox.ini", "tox.toml", "pyproject.toml"] : [".pre-commit-config.yaml"];
    const paths = names.map((name) => resolve(run.dir, name).slice(1));
    const texts = await tree.read(paths);
    return paths.flatMap((path, at) => settingsOf(TOOLS.get(run.program)!, path, texts[at] ?? ""))
      .filter(({ key }) => /\.(?:id|entry|commands)$/.test(key))
      .flatMap(({ value }) => value.split(/\s|-check$/)).map((program) => ({ ...run, program }));
  });
  return (await Promise.all(found)).flat();
}

function settingsOf({ files, section }: Tool, path: string, text: string): Setting[] {
  const isOwn = files?.test(basename(path));
  if (!isOwn && !SHARED_SETTINGS.test(basename(path))) return [];
  const counts = (key: string): boolean =>
    path.endsWith(".py") ? key.startsWith("collect_") : !BUILD_ONLY.some((part) => part.test(key));
  return readEntries(path, text).filter(({ key }) => (isOwn || section?.test(key)) && counts(key))
    .map(({ key, value, line }) => ({
      path,
      key,
      line,
      value: value.replace(/^(?:True|False)$/, (word) => word.toLowerCase()),
    }));
}
