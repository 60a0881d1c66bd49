// What a project has by convention: targets and scripts with the usual names, and each language's usual commands.
import { dependenciesOf, foldersWith, LOCK_FILES, MANIFESTS, membersOf, workspaceOf } from "../packages.ts";
import type { Project } from "../project.ts";
import { isAvailable } from "../programs.ts";
import { RECIPE_FILES, recipesOf } from "../tasks/recipes.ts";
import { callOf, scriptsOf } from "../tasks/scripts.ts";
import type { Step } from "./step.ts";

/** The usual names of each kind of script or target, best first. */
const NAMES = [
  ["typecheck", "type-check", "check-types", "check:types", "types:check", "lint:types", "test:types", "tsc", "mypy"],
  ["lint:check", "lint-check", "lint", "lint:ci", "clippy"],
  ["vet"],
  ["format:check", "fmt:check", "check:format", "format-check", "fmt-check", "check-format", "check-fmt"],
  ["format", "fmt"],
  ["test", "tests", "test:ci", "test:run", "test:unit", "test-unit"],
  ["check"],
] as const;

const PLACEHOLDER = /no tests? specified/i;

/** Each inner list holds steps that serve the same end, of which one is enough. */
export function namedSteps(top: Project): Step[][] {
  const choices = (names: readonly string[], step: (name: string) => Step): Step[][] =>
    NAMES.map((usual) => usual.filter((name) => names.includes(name)).map(step));
  const recipes = (["just", "make"] as const).flatMap((program) =>
    foldersWith(top, RECIPE_FILES[program])
      .filter((project) => project === top || project.has(...Object.values(MANIFESTS).flat()))
      .flatMap((project) =>
        choices([...recipesOf(program, project).keys()], (name) => {
          return { label: `\`${program} ${name}\`${placeOf(project)}`, run: `${program} ${name}`, project };
        })
      )
  );
  const scripts = ([["scripts", nodePackages(top)], ["tasks", outermost(top, MANIFESTS.deno)]] as const)
    .flatMap(([source, projects]) =>
      projects.flatMap((project) => {
        const all = Object.entries(scriptsOf(project, source));
        const names = all.filter(([, command]) => !PLACEHOLDER.test(JSON.stringify(command))).map(([name]) => name);
        return choices(names, (name) => {
          return { label: `the script "${name}"${placeOf(project)}`, run: callOf(name, project, source), project };
        });
      })
    );
  return [...recipes, ...scripts];
}

function placeOf({ prefix }: Project): string {
  return prefix && ` in ${prefix}`;
}

/** The folders with one of `manifests` that lie in no other such folder. */
function outermost(top: Project, manifests: readonly string[]): Project[] {
  return foldersWith(top, manifests).filter(({ upwards }) => !upwards.slice(1).some((each) => each.has(...manifests)));
}

/** The packages that are installed on their own, and the members of their workspaces. */
function nodePackages(top: Project): Project[] {
  const locked = foldersWith(top, MANIFESTS.node).filter((each) => each.has(...Object.values(LOCK_FILES).flat()));
  return [...new Set([...outermost(top, MANIFESTS.node), ...locked].flatMap((each) => [each, ...membersOf(each)]))];
}

type Commands = readonly (string | false)[];

export function usualSteps(top: Project): Step[] {
  const kinds: readonly (readonly [Project[], (project: Project) => Commands])[] = [
    [nodePackages(top), node],
    [outermost(top, MANIFESTS.deno), deno],
    [outermost(top, MANIFESTS.rust), cargo],
    [foldersWith(top, MANIFESTS.go), go],
    [[...new Set([...outermost(top, MANIFESTS.python), ...foldersWith(top, ["pyproject.toml"])])], python],
    [outermost(top, MANIFESTS.ruby), ruby],
    [outermost(top, MANIFESTS.java), java],
  ];
  return kinds.flatMap(([projects, commandsOf]) =>
    projects.flatMap((project) =>
      commandsOf(project).filter((run) => run !== false)
        .map((run) => ({ label: `\`${run}\`${placeOf(project)}`, run, project, isFallback: true }))
    )
  );
}

function node(project: Project): Commands {
  const declared = dependenciesOf(project);
  const biome = project.text("biome.json", "biome.jsonc");
  const usesBiome = biome !== "" || declared.includes("@biomejs/biome") && workspaceOf(project) === project;
  const biomeFormats = usesBiome && !/"formatter"\s*:\s*\{\s*"enabled"\s*:\s*false/.test(biome);
  const usesPrettier = declared.includes("prettier") || "prettier" in project.data("package.json") ||
    project.hasFile(/^(?:\.prettierrc|prettier\.config\.)[^/]*$/);
  const { references, include } = project.data("tsconfig.json");
  // In a workspace, a root whose settings name files checks the types of all. Otherwise each member checks its own.
  const home = workspaceOf(project);
  const rootChecks = ["references", "include", "files"].some((key) => key in home.data("tsconfig.json"));
  const hasCompiler = project.upwards.some((each) => dependenciesOf(each).includes("typescript"));
  const isChecked = home === project ? rootChecks || membersOf(project).length === 0 : !rootChecks && hasCompiler;
  return [
    // With references, the root's own settings often name no file at all.
    project.has("tsconfig.json") && isChecked && `tsc ${references && !include ? "--build " : ""}--noEmit`,
    usesBiome && "biome lint .",
    project.hasFile(/^eslint\.config\.\w+$/) && "eslint .",
    biomeFormats ? "biome format --write ." : usesPrettier && "prettier --write .",
  ];
}

function deno(project: Project): Commands {
  // Each of Deno's own commands fails when it finds no file.
  const hasCode = project.hasFile(/\.[cm]?[jt]sx?$/);
  const hasTests = project.hasFile(/(?:^|[/_.])test\.[cm]?[jt]sx?$/);
  return [hasCode && "deno check", hasCode && "deno lint", hasTests && "deno test --allow-all", "deno fmt"];
}

function cargo(project: Project): Commands {
  const all = "workspace" in project.data("Cargo.toml") ? " --workspace" : "";
  const clippy = isAvailable("cargo-clippy", project) && `cargo clippy${all} --all-targets`;
  return [`cargo check${all} --all-targets`, clippy, `cargo test${all}`, "cargo fmt"];
}

function go(project: Project): Commands {
  const golangci = project.upwards.some((each) => each.hasFile(/^\.golangci\.\w+$/)) && "golangci-lint run";
  // Without -o, a lone main package would leave its program in the work tree.
  return ["go build -o /dev/null ./...", golangci, "go vet ./...", "go test ./...", "gofmt -w ."];
}

function python(project: Project): Commands {
  const requirements = project.files.filter((path) => /^requirements[^/]*(?:\/[^/]+)?\.txt$/.test(path));
  const settings = project.text("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "mypy.ini", ".mypy.ini");
  const declared = `${settings}\n${project.text("setup.py", ...requirements)}`.replace(/#.*/g, "");
  const uses = (tool: string): boolean => new RegExp(`(?<![\\w-])${tool}\\b`).test(declared);
  const usesRuff = uses("ruff") || project.has("ruff.toml", ".ruff.toml");
  const namesFiles = /^\[(?:tool\.)?mypy\](?:(?!^\[)[^])*^(?:files|packages|modules)\s*=/m.test(settings);
  // Pytest fails when it finds no test, and looks for a flat project's own modules only if it is told to.
  const members = foldersWith(project, ["pyproject.toml"]).filter((each) => each !== project);
  const hasTests = project.files.some((path) =>
    /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/.test(path) &&
    !members.some(({ prefix }) => (project.prefix + path).startsWith(prefix))
  );
  const findsModules = project.hasFile(/^(?:src\/|conftest\.py$)/) || /^pythonpath\s*=/m.test(settings);
  return [
    uses("mypy") && (namesFiles ? "mypy" : "mypy ."),
    usesRuff && "ruff check .",
    hasTests && (findsModules ? "pytest -q" : "pytest -q -o pythonpath=."),
    uses("black") ? "black ." : usesRuff && "ruff format .",
  ];
}

function ruby(project: Project): Commands {
  const hasRakeTests = project.has("Rakefile") && project.hasFile(/^test\/.*\.rb$/);
  return [
    project.has(".rubocop.yml") && /^ {4}rubocop \(/m.test(project.text("Gemfile.lock")) && "bundle exec rubocop",
    project.hasFile(/^spec\/.*_spec\.rb$/) ? "bundle exec rspec" : hasRakeTests && "bundle exec rake test",
  ];
}

function java(project: Project): Commands {
  if (project.has("pom.xml")) return [`${project.has("mvnw") ? "./mvnw" : "mvn"} --batch-mode --quiet test`];
  return [`${project.has("gradlew") ? "./gradlew" : "gradle"} test`];
}
