// The checks and formatters that a repository already has. Finding them runs none of the project's programs.
import { basename } from "../../core/paths.ts";
import { git, splitNul } from "../../git/run.ts";
import { type AdoptedCheck, Adoption } from "./adopt.ts";
import { activateOf, prepareOf } from "./environment.ts";
import { LOCK_FILES, withSiblingsNeeded, workspaceOf } from "./packages.ts";
import { Project } from "./project.ts";
import { namedSteps, usualSteps } from "./sources/conventions.ts";
import { hookManagerSteps } from "./sources/hook_managers.ts";
import { preCommitSteps } from "./sources/pre_commit.ts";
import { fromRoot, patternPrefix } from "./sources/step.ts";
import { workflowSteps } from "./sources/workflows.ts";
import { type Kind, LANGUAGES } from "./tools.ts";

/** The order of one package's checks in the file. */
const ORDER: readonly Kind[] = ["types", "lint", "format", "test"];

export interface FoundCheck {
  readonly name: string;
  readonly run: string;
  readonly dir?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly files?: readonly string[];
  readonly on: readonly ("commit" | "push" | "stop")[];
  readonly timeout?: number;
  /** Where the team runs it. */
  readonly from: string;
}

export interface Findings {
  readonly activate?: string;
  readonly prepare?: string;
  readonly checks: readonly FoundCheck[];
  readonly format: readonly { readonly files: readonly string[]; readonly run: string }[];
  /** What was found but left out, and why. */
  readonly omissions: readonly string[];
}

/** The files of the work tree that git does not ignore. */
export async function listFiles(root: string): Promise<string[]> {
  return [...new Set(splitNul(await git(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"])))];
}

export async function detect(root: string): Promise<Findings> {
  const top = Project.open(root, await listFiles(root));
  const preCommit = preCommitSteps(top);
  const adoption = new Adoption();
  // The first step that runs a tool wins. Git hooks come first, since the team made those to be quick.
  for (const step of [...preCommit.direct, ...hookManagerSteps(top), ...workflowSteps(top)]) await adoption.add(step);
  for (const choices of namedSteps(top)) await adoption.add(...choices);
  for (const step of [...preCommit.managed, ...usualSteps(top)]) await adoption.add(step);

  const formatters = adoption.formatters.all;
  const checks = [...Map.groupBy(adoption.checks, scopeOf).values()]
    .flatMap((group) => group.toSorted((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind)));
  const users = [...checks.flatMap(({ uses }) => uses), ...formatters].map(({ scope }) => scope);
  const names = namesOf(checks);
  return {
    activate: users.length > 0 ? activateOf(top) : undefined,
    prepare: prepareOf(users),
    checks: checks.map((check, at) => ({
      name: names[at],
      run: check.run,
      dir: check.project.prefix.slice(0, -1) || undefined,
      env: Object.keys(check.env).length > 0 ? check.env : undefined,
      files: filesOf(check),
      on: [check.step.hook ?? (check.kind === "test" ? "push" : "commit")],
      from: check.step.isFallback ? "the usual command" : check.step.label,
    })),
    format: formatters.map(({ files, run }) => ({ files, run })),
    omissions: [...top.shared.omissions],
  };
}

/** The package that a check is about. */
function scopeOf({ uses, project }: AdoptedCheck): Project {
  return uses.every(({ scope }) => scope === uses[0].scope) ? uses[0].scope : project;
}

/** A check is named for its package and its kind, or for its tool where a package has several of one kind. */
function namesOf(checks: readonly AdoptedCheck[]): string[] {
  const taken = new Set<string>();
  return checks.map((check) => {
    const scope = scopeOf(check);
    const isOnly = !checks.some((other) => other !== check && other.kind === check.kind && scopeOf(other) === scope);
    const [{ tool, id }] = check.uses;
    const own = isOnly
      ? check.kind
      : (check.uses.length === 1 && tool?.id || check.task || tool?.id || id).slice(0, 24);
    const base = [basename(`/${scope.prefix.slice(0, -1)}`).slice(0, 32), own.trim().replace(/\W+/g, "-")].filter(
      Boolean,
    ).join("-");
    let name = base;
    for (let count = 2; taken.has(name); count++) name = `${base}-${count}`;
    taken.add(name);
    return name;
  });
}

function filesOf(check: AdoptedCheck): readonly string[] | undefined {
  const { uses, kind, run, step: { files: given = [] } } = check;
  if (given.some((pattern) => !pattern.startsWith("!"))) return given;
  const scope = scopeOf(check);
  const takesFiles = run.includes("{files}");
  // Tests read fixtures, and JavaScript's linters read many kinds of file.
  const readsAnything = !takesFiles && (kind === "test" || kind !== "types" && uses[0].tool?.language === "javascript");
  const languages = uses.map(({ tool }) => tool?.language && LANGUAGES[tool.language]);
  const patterns = readsAnything || languages.includes(undefined)
    ? ["**"]
    : [...new Set(languages.flatMap((each) => [...each!.sources, ...takesFiles ? [] : each!.settings]))];
  if (scope.prefix === "" && patterns[0] === "**" && given.length === 0) return undefined;
  if (takesFiles) return [...patterns.map((pattern) => fromRoot(pattern, scope)), ...given];
  // A package also depends on those beside it that it imports, and on the lock file above it.
  const isMember = workspaceOf(scope) !== scope;
  const home = isMember ? workspaceOf(scope) : scope.upwards.find((each) => each.has("uv.lock")) ?? scope;
  const lock = home !== scope &&
    home.first(...isMember ? [...Object.values(LOCK_FILES).flat(), "package.json"] : ["uv.lock"]);
  return [
    ...withSiblingsNeeded(scope).flatMap((each) =>
      (isMember ? ["**"] : patterns).map((pattern) => fromRoot(pattern, each))
    ),
    ...lock ? [`/${patternPrefix(home)}${lock}`] : [],
    ...given,
  ];
}
