// How a check or a formatter starts one of the project's programs.
import { shellQuote } from "../../core/text.ts";
import { dependenciesOf, LOCK_FILES, managerOf, workspaceOf } from "./packages.ts";
import { type Project, stat } from "./project.ts";
import { toolOf } from "./tools.ts";

/** The npm packages whose program has another name. */
const NPM_NAMES: Readonly<Record<string, string>> = { tsc: "typescript", biome: "@biomejs/biome" };

export const MISE_FILES = [
  "mise.toml",
  ".mise.toml",
  ".config/mise.toml",
  ".config/mise/config.toml",
  "mise/config.toml",
];

export function isOnPath(program: string): boolean {
  return (Deno.env.get("PATH") ?? "").split(":").some((dir) => dir !== "" && stat(`${dir}/${program}`)?.isFile);
}

export function virtualEnvironmentOf(project: Project): string | undefined {
  return [".venv", "venv"].find((dir) => project.has(`${dir}/bin/activate`));
}

/** Whether the bare name will start the program, once the `activate` that `init` proposes has run. */
export function isAvailable(program: string, { top }: Project): boolean {
  if (program.includes("/") || isOnPath(program)) return true;
  const venv = virtualEnvironmentOf(top);
  if (venv && top.has(`${venv}/bin/${program}`)) return true;
  const nvm = `${Deno.env.get("NVM_DIR") || `${Deno.env.get("HOME")}/.nvm`}/nvm.sh`;
  const tool = program.replace(/^np[mx]$/, "node").replace(/^cargo$|^rustfmt$/, "rust").replace(/^gofmt$/, "go");
  if (tool === "node" && top.has(".nvmrc") && (stat(nvm) || isOnPath("fnm"))) return true;
  return isOnPath("mise") && new RegExp(`\\b${RegExp.escape(tool)}\\b`).test(top.text(...MISE_FILES, ".tool-versions"));
}

/** Whether `prepare` can install this folder's npm packages without leaving a new lock file behind. */
export function hasNpmInstall(home: Project): boolean {
  return (home.has(...Object.values(LOCK_FILES).flat()) || /^package-lock\s*=\s*false/m.test(home.text(".npmrc"))) &&
    isAvailable(managerOf(home), home);
}

/**
 * The words that start `program` with the dependencies of `project`, for a command that runs in the folder `from`.
 * Undefined if it is not installed, and `prepare` will not install it.
 */
export function startOf(program: string, project: Project, from: Project = project): string | undefined {
  if (program.includes("/")) return shellQuote(program);
  const pathTo = (folder: Project, path: string): string => {
    const shared = from.upwards.findIndex((each) => folder.upwards.includes(each));
    return "../".repeat(shared) + folder.prefix.slice(from.upwards[shared].prefix.length) + path;
  };

  // Going around npx saves a start of Node.
  const bin = `node_modules/.bin/${program}`;
  const installed = project.upwards.find((each) => each.has(bin));
  if (installed) return shellQuote(pathTo(installed, bin));
  const declaring = project.upwards.find((each) => dependenciesOf(each).includes(NPM_NAMES[program] ?? program));
  if (declaring) {
    const home = workspaceOf(declaring);
    const isPlugAndPlay = home.has(".pnp.cjs") ||
      home.has(".yarnrc.yml") && (home.data(".yarnrc.yml").nodeLinker ?? "pnp") === "pnp";
    if (isPlugAndPlay && isAvailable("yarn", home)) {
      return `yarn ${from === declaring ? "" : `--cwd ${shellQuote(pathTo(declaring, "."))} `}run ${program}`;
    }
    const isHoisted = managerOf(home) !== "pnpm" && !/"configVersion": [1-9]/.test(home.text("bun.lock"));
    if (!home.at("node_modules") && hasNpmInstall(home)) return shellQuote(pathTo(isHoisted ? home : declaring, bin));
  }

  const isPythonTool = toolOf(`${program} check`)?.language === "python";
  for (const each of /^(?:uv|poetry)$/.test(program) ? [] : project.upwards) {
    const venv = [".venv", "venv"].find((dir) => each.has(`${dir}/bin/${program}`));
    const isLocked = each.text("uv.lock", "poetry.lock").includes(`\nname = "${program}"`);
    if (each.has("uv.lock") && (isLocked || venv || isPythonTool && isOnPath(program)) && isAvailable("uv", each)) {
      return `uv run ${from === project ? "" : `--project ${shellQuote(pathTo(project, "") || ".")} `}${program}`;
    }
    if (venv) return shellQuote(pathTo(each, `${venv}/bin/${program}`));
    if (isLocked && from === project && each.has("poetry.lock") && isAvailable("poetry", each)) {
      return `poetry run ${program}`;
    }
  }
  const isGem = new RegExp(`^ {4}${RegExp.escape(program)} \\(`, "m").test(project.text("Gemfile.lock"));
  if (isGem && from === project && isAvailable("bundle", project)) return `bundle exec ${program}`;
  return isAvailable(program, project) ? shellQuote(program) : undefined;
}

export function whyMissing(program: string, project: Project): string {
  return project.upwards.some((each) => dependenciesOf(each).includes(NPM_NAMES[program] ?? program))
    ? `${program}: it is not installed; \`${managerOf(project)} install\` should bring it`
    : `${program}: it is not on PATH`;
}
