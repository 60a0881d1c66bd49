// Whether the project's policy is in force, and all that it names exists.
import { type Glob, globMatcher } from "../../policy/globs.ts";
import { gatesOf } from "../../gates/workflow/resolve.ts";
import type { Policy } from "../../policy/policy.ts";
import { readPolicyFile } from "../../engine/policy.ts";
import type { RepositoryContext } from "../../gate.ts";
import { readContextFiles } from "../../policy/context_files.ts";
import { policyTrouble } from "../../gates/trust/notices.ts";
import { git, splitNul } from "../../git/run.ts";
import { lostGitHooks } from "../init/git_hooks.ts";
import type { HostPlace } from "../setup/places.ts";
import { run } from "../../process/run.ts";
import { analyse } from "../../shell/analyse.ts";
import { messageOf } from "../../core/text.ts";
import { resolveWorkflow } from "../../gates/workflow/resolve.ts";
import { locateAgent, locateSkill } from "../../gates/workflow/locate.ts";
import { type Diagnosis, failed, ok, warning } from "../../core/diagnosis.ts";
import { diagnoseLogins } from "./logins.ts";

export async function diagnoseProject(context: RepositoryContext, hosts: readonly HostPlace[]): Promise<Diagnosis[]> {
  const { store, repository, policyState } = context;
  const trouble = policyTrouble(context);
  const remedy = policyState.status === "broken" ? "Mend those lines." : "Read it, then run `harness trust`.";
  const found = [
    trouble ? failed(trouble, remedy) : ok(
      policyState.source === null ? "no harness.yaml: the guard and the secret scan run" : "harness.yaml is in force",
    ),
  ];
  // A file that waits for trust is looked at too, so that one round of repairs is enough.
  const parsed = trouble ? await (await readPolicyFile(repository)).parse() : undefined;
  const policy = parsed?.kind === "policy" ? parsed.policy : context.policy;
  const named = (await Promise.all([
    missingPrograms(policy, context),
    missingFiles(policy, context),
    missingInstructions(policy, context),
    idleGlobs(policy, context),
  ])).flat();
  if (named.length === 0 && policyState.source !== null) named.push(ok("all that the policy names exists"));

  store.attempt("keep markers", () => store.scratch()[Symbol.dispose]());
  const unwritable = [...store.problems].map((problem) =>
    failed(problem, "Check that path's permissions and disk space.")
  );
  return [
    ...found,
    ...named,
    ...await diagnoseGitHooks(context),
    ...await diagnoseLogins(policy, hosts),
    ...unwritable,
  ];
}

async function diagnoseGitHooks(context: RepositoryContext): Promise<Diagnosis[]> {
  const lost = await lostGitHooks(context);
  if (!lost) return [];
  if (lost.length === 0) return [ok("git's own hooks run the gates")];
  return [failed(`git's hooks no longer start Harness: ${lost.join(", ")}`, "Run `harness init --git-hooks` again.")];
}

async function missingPrograms(
  policy: Policy,
  { repository: { root }, home }: RepositoryContext,
): Promise<Diagnosis[]> {
  const commands = [
    ...policy.checks.map((check) => [`the check "${check.name}"`, check.run]),
    ...policy.format.map((formatter) => ["a formatter", formatter.run]),
    ...Object.values(policy.workflows).flatMap(gatesOf).map((
      { skill, verify },
    ) => [`the gate "${skill}"`, verify ?? ""]),
  ];
  const found: Diagnosis[] = [];
  for (const [owner, command] of commands) {
    const { invocations } = await analyse(command, { cwd: root, home });
    // What a wrapper such as npx starts is for that wrapper to find.
    for (const { name, via, cwd, env } of invocations) {
      if (!name?.known || via.length > 0 || cwd !== root || env.has("PATH")) continue;
      if ((await run(["sh", "-c", 'command -v "$1"', "sh", name.text], { cwd })).code === 0) continue;
      found.push(failed(`${owner} runs "${name.text}", which is not installed`, "Install it, or change the command."));
    }
  }
  return found;
}

async function missingFiles(policy: Policy, { repository }: RepositoryContext): Promise<Diagnosis[]> {
  const paths = new Set([...policy.context, ...Object.values(policy.personas).flatMap((persona) => persona.context)]);
  return (await readContextFiles(repository.root, [...paths])).flatMap((file) =>
    file.kind === "problem" ? failed(`context: ${file.problem}`, "Add the file, or take it out of harness.yaml.") : []
  );
}

async function missingInstructions(policy: Policy, context: RepositoryContext): Promise<Diagnosis[]> {
  const gates = Object.keys(policy.workflows).flatMap((name) => resolveWorkflow(policy, name).gates);
  const agents = new Set(gates.flatMap(({ members }) => members.map(({ agent }) => agent)));
  const skills = new Set(
    gates.filter(({ members, verify, output }) => members.length === 0 && !verify && !output).map(({ skill }) => skill),
  );
  const found: Diagnosis[] = [];
  try {
    for (const agent of agents) {
      if (await locateAgent(agent, context)) continue;
      found.push(
        /^(?!harness:).+:/.test(agent)
          ? warning(
            `the agent "${agent}" belongs to another plugin`,
            "Keep that plugin installed. Codex cannot run it.",
          )
          : failed(
            `there is no agent "${agent}"`,
            `Write .claude/agents/${agent}.md, or name a persona or a built-in agent.`,
          ),
      );
    }
    for (const skill of skills) {
      if (await locateSkill(skill, context)) continue;
      found.push(
        failed(
          `there is no skill "${skill}" to tell the agent what that gate is for`,
          `Write .claude/skills/${skill}/SKILL.md.`,
        ),
      );
    }
  } catch (error) {
    found.push(failed(messageOf(error), "Mend that file."));
  }
  return found;
}

/** A gate whose patterns match nothing never runs. */
async function idleGlobs(policy: Policy, { repository }: RepositoryContext): Promise<Diagnosis[]> {
  const lists: (readonly [key: string, globs: readonly Glob[], gates: boolean])[] = [
    ...policy.checks.map(({ name, files }) => [`the check "${name}"`, files ?? [], true] as const),
    ...policy.format.map(({ files }) => ["a formatter", files, true] as const),
    ...Object.entries(policy.paths).map(([name, { include }]) => [`paths.${name}`, include, true] as const),
    ["secrets.allow_paths", policy.secrets.allow_paths, false],
    ["review.exclude", policy.review?.exclude ?? [], false],
  ];
  if (lists.every(([, globs]) => globs.length === 0)) return [];
  const files = splitNul(await git(repository.root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]));
  return lists.flatMap(([owner, globs, gates]) => {
    const wanted = globs.filter(({ pattern }) => !pattern.startsWith("!"));
    const idle = wanted.filter((glob) => !files.some(globMatcher([glob])));
    const report = gates && idle.length === wanted.length ? failed : warning;
    return idle.map(({ pattern }) =>
      report(
        `"${pattern}" of ${owner} matches no file`,
        "Correct the pattern; it is relative to the repository's root.",
      )
    );
  });
}
