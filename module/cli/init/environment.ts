// The `activate` and `prepare` that a project needs. Both suit a teammate who has other version managers, or none.
import { shellQuote } from "../../core/text.ts";
import { dependenciesOf, LOCK_FILES, managerOf, membersOf, workspaceOf } from "./packages.ts";
import { hasNpmInstall, isAvailable, MISE_FILES, virtualEnvironmentOf } from "./programs.ts";
import type { Project } from "./project.ts";

export function activateOf(top: Project): string | undefined {
  const venv = virtualEnvironmentOf(top);
  const usesMise = top.has(...MISE_FILES) || top.has(".tool-versions") && isAvailable("mise", top);
  return lines([
    usesMise && 'if command -v mise >/dev/null; then eval "$(mise env -s bash)"; fi',
    top.has(".nvmrc") && 'nvm_sh="${NVM_DIR:-$HOME/.nvm}/nvm.sh"',
    top.has(".nvmrc") && 'if [ -s "$nvm_sh" ]; then . "$nvm_sh" --no-use && nvm use; fi',
    top.has(".nvmrc") && isAvailable("fnm", top) &&
    'if command -v fnm >/dev/null; then eval "$(fnm env)" && fnm use; fi',
    venv !== undefined && `if [ -f ${venv}/bin/activate ]; then . ${venv}/bin/activate; fi`,
  ]);
}

/** `users` are the folders that have a check or a formatter. An install that is already there is left alone. */
export function prepareOf(users: readonly Project[]): string | undefined {
  const folders = [...new Set(users.flatMap(({ upwards }) => upwards.toReversed()))];
  return lines(
    folders.flatMap((project) =>
      [nodeInstall(project), pythonInstall(project), rubyInstall(project)].map((line) =>
        line && project.prefix ? `(cd ${shellQuote(`./${project.prefix.slice(0, -1)}`)}; ${line})` : line
      )
    ),
  );
}

function lines(all: readonly (string | false)[]): string | undefined {
  return all.filter(Boolean).join("\n") || undefined;
}

function nodeInstall(project: Project): string | false {
  const hasDependencies = [project, ...membersOf(project)].some((each) => dependenciesOf(each).length > 0);
  if (!hasDependencies || workspaceOf(project) !== project || !hasNpmInstall(project)) return false;
  const manager = managerOf(project);
  if (manager === "yarn" && project.has(".yarnrc.yml")) return "yarn install --immutable";
  const npm = project.has(...LOCK_FILES.npm) ? "npm ci" : "npm install";
  return `test -d node_modules || ${manager === "npm" ? npm : `${manager} install --frozen-lockfile`}`;
}

function pythonInstall(project: Project): string | false {
  if (project.has("uv.lock") && isAvailable("uv", project)) {
    const isWorkspace = "workspace" in project.data("pyproject.toml", "tool", "uv");
    return `uv sync --locked --inexact${isWorkspace ? " --all-packages" : ""}`;
  }
  if (project.has("poetry.lock") && isAvailable("poetry", project)) return "poetry install";
  const venv = virtualEnvironmentOf(project);
  const requirements = project.files.filter((path) => /^requirements(?:[-_/](?:dev|tests?))?\.txt$/.test(path));
  const options = requirements.map((path) => `-r ${path}`).join(" ");
  return venv !== undefined && options !== "" &&
    `test -d ${venv} || { python3 -m venv ${venv} && ${venv}/bin/pip install ${options}; }`;
}

function rubyInstall(project: Project): string | false {
  return project.has("Gemfile.lock") && isAvailable("bundle", project) && "bundle check || bundle install";
}
