// What `harness doctor` asks of the commands, patterns and files that a policy names. Gates call these for their keys.
import { type Diagnosis, failed, warning } from "../core/diagnosis.ts";
import type { Repository } from "../git/repository.ts";
import { git, splitNul } from "../git/run.ts";
import { runWithTools, type ToolOptions } from "../process/command.ts";
import { analyse } from "../shell/analyse.ts";
import { resolve } from "../core/paths.ts";
import { shellQuote } from "../core/text.ts";
import { readContextFiles } from "./context_files.ts";
import { type Glob, globMatcher, isNegation } from "./globs.ts";
import type { PolicyState } from "./state.ts";
import { isPrepared, type ProjectTools } from "./tools.ts";

interface Project {
  readonly repository: Repository;
  readonly home: string;
  readonly deadline: number;
}

/** The programs of `command` that are not installed. `owner` is such as `the check "types"`. */
export async function missingPrograms(
  owner: string,
  command: string,
  project: Project & ProjectTools & { readonly policyState: PolicyState },
  { dir, env: variables }: Pick<ToolOptions, "dir" | "env"> = {},
): Promise<Diagnosis[]> {
  const { repository: { root }, home, deadline, policy: { activate } } = project;
  // Only running `activate` would tell, and nothing runs without trust.
  if (project.policyState.status !== "active" && (activate || variables)) return [];
  const start = resolve(root, dir ?? ".");
  const found: Diagnosis[] = [];
  for (const { name, via, cwd, env } of (await analyse(command, { cwd: start, home })).invocations) {
    // What a wrapper such as npx starts is for that wrapper to find.
    if (!name?.known || via.length > 0 || cwd !== start || env.has("PATH")) continue;
    const options = { activate, dir, env: variables, deadline };
    const { code, notStarted } = await runWithTools(root, `command -v ${shellQuote(name.text)}`, options);
    if (code === 0) continue;
    const problem = `${owner} ${
      notStarted ? `cannot run: ${notStarted.cause}` : `runs "${name.text}", which is not installed`
    }`;
    found.push(
      await isPrepared(project)
        ? failed(problem, notStarted?.remedy ?? "Install it, or change the command.")
        : warning(problem, "`prepare` has yet to run in this work tree. `harness check` runs it."),
    );
    if (notStarted) break;
  }
  return found;
}

/** The files among `paths` that cannot be given to an agent. */
export async function missingFiles(paths: readonly string[], { repository }: Project): Promise<Diagnosis[]> {
  return (await readContextFiles(repository.root, [...new Set(paths)])).flatMap((file) =>
    file.kind === "problem" ? failed(`context: ${file.problem}`, "Add the file, or take it out of harness.yaml.") : []
  );
}

/** A warning for each pattern that matches no file. If none matches and `owner` only runs on a match, they are failures. */
export async function unmatchedPatterns(
  owner: string,
  { globs, runsOnMatch }: { readonly globs: readonly Glob[]; readonly runsOnMatch: boolean },
  { repository }: Project,
): Promise<Diagnosis[]> {
  const wanted = globs.filter(({ pattern }) => !isNegation(pattern));
  if (wanted.length === 0) return [];
  const files = splitNul(await git(repository.root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]));
  const unmatched = wanted.filter((glob) => !files.some(globMatcher([glob])));
  const report = runsOnMatch && unmatched.length === wanted.length ? failed : warning;
  return unmatched.map(({ pattern }) =>
    report(`"${pattern}" of ${owner} matches no file`, "Correct the pattern; it is relative to the repository's root.")
  );
}
