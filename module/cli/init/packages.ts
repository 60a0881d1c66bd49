// The packages of a repository, and how those of a monorepo belong together.
import { compileGlob } from "../../policy/compile_glob.ts";
import { globMatcher } from "../../policy/globs.ts";
import { fields, type Project, texts } from "./project.ts";

export const MANIFESTS = {
  node: ["package.json"],
  deno: ["deno.json", "deno.jsonc"],
  rust: ["Cargo.toml"],
  go: ["go.mod"],
  python: ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "ruff.toml", "mypy.ini", "pytest.ini"],
  ruby: ["Gemfile"],
  java: ["pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"],
} as const;

export const LOCK_FILES = {
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
} as const;

export type Manager = keyof typeof LOCK_FILES;

/** Folders whose manifests are not the project's own. */
const SKIPPED =
  /(?:^|\/)(?:\.[^/]*|examples?|samples?|_*fixtures?_*|_*tests?_*|testdata|vendor|third_party|templates?|node_modules)\//;
const MOST_LEVELS = 3;

/** The folders that hold one of `names`, the root first, to a depth of three. */
export function foldersWith(top: Project, names: readonly string[]): Project[] {
  return holders(top, names).filter(({ prefix }) =>
    !SKIPPED.test(prefix) && prefix.split("/").length <= MOST_LEVELS + 1
  );
}

function holders(project: Project, names: readonly string[]): Project[] {
  const folders = project.files.filter((path) => names.includes(path.slice(path.lastIndexOf("/") + 1)))
    .map((path) => path.slice(0, path.lastIndexOf("/") + 1));
  return [...new Set(folders)].sort().flatMap((folder) => project.at(`./${folder}`) ?? []);
}

/** The package that a folder belongs to, or the root. */
export function packageOf(project: Project): Project {
  return project.upwards.find((each) => each.has(...Object.values(MANIFESTS).flat())) ?? project.top;
}

const MEMBERS = new WeakMap<Project, Project[]>();

/** The packages of the JavaScript workspace that this folder declares. */
export function membersOf(project: Project): Project[] {
  return MEMBERS.getOrInsertComputed(project, () => {
    const { workspaces } = project.data("package.json");
    const patterns = [workspaces, fields(workspaces).packages, project.data("pnpm-workspace.yaml").packages]
      .flatMap(texts).map((pattern) => pattern.replace(/^(!?)(?:\.\/)?(.*?)\/*$/s, "$1/$2/package.json"));
    if (patterns.length === 0) return [];
    const matches = globMatcher(patterns.map(compileGlob));
    return holders(project, MANIFESTS.node)
      .filter((each) => each !== project && matches(`${each.prefix.slice(project.prefix.length)}package.json`));
  });
}

/** The folder in which a JavaScript package is installed: its workspace's root, or its own. */
export function workspaceOf(project: Project): Project {
  return project.upwards.find((each) => membersOf(each).includes(project)) ?? project;
}

export function managerOf(project: Project): Manager {
  const home = workspaceOf(project);
  const managers = Object.keys(LOCK_FILES) as Manager[];
  return managers.find((each) => texts(home.data("package.json").packageManager)[0]?.startsWith(`${each}@`)) ??
    managers.find((each) => home.has(...LOCK_FILES[each])) ?? (home.has("pnpm-workspace.yaml") ? "pnpm" : "npm");
}

export function dependenciesOf(project: Project): string[] {
  return ["dependencies", "devDependencies", "peerDependencies"]
    .flatMap((key) => Object.keys(project.data("package.json", key)));
}

/** The package itself, and those of its workspace that it needs, directly or not. */
export function withSiblingsNeeded(project: Project): Project[] {
  const found = new Set([project]);
  const siblings = workspaceOf(project) === project ? [] : membersOf(workspaceOf(project));
  for (const each of found) {
    const names = dependenciesOf(each);
    for (const other of siblings) if (names.includes(texts(other.data("package.json").name)[0])) found.add(other);
  }
  return [...found];
}
