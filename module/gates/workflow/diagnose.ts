// Whether the programs, files, agents and skills that the workflows name exist.
import { type Diagnosis, failed, warning } from "../../core/diagnosis.ts";
import { messageOf } from "../../core/text.ts";
import type { RepositoryContext } from "../../gate.ts";
import { missingFiles, missingPrograms, unmatchedPatterns } from "../../policy/diagnose.ts";
import { locateAgent, locateSkill } from "./locate.ts";
import { resolveWorkflow, type Step } from "./resolve.ts";

export async function diagnose(context: RepositoryContext): Promise<Diagnosis[]> {
  const { policy } = context;
  const steps = Object.keys(policy.workflows).flatMap((name) => resolveWorkflow(policy, name).gates);
  return (await Promise.all([
    ...steps.map(({ skill, verify }) => missingPrograms(`the gate "${skill}"`, verify ?? "", context)),
    missingFiles(Object.values(policy.personas).flatMap((persona) => persona.context), context),
    missingInstructions(steps, context).catch((error) => [failed(messageOf(error), "Mend that file.")]),
    ...Object.entries(policy.paths)
      .map(([name, { include }]) => unmatchedPatterns(`paths.${name}`, { globs: include, runsOnMatch: true }, context)),
  ])).flat();
}

async function missingInstructions(steps: readonly Step[], context: RepositoryContext): Promise<Diagnosis[]> {
  const found: Diagnosis[] = [];
  for (const agent of new Set(steps.flatMap(({ members }) => members.map(({ agent }) => agent)))) {
    if (await locateAgent(agent, context)) continue;
    const remedy = `Write .claude/agents/${agent}.md, or name a persona or a built-in agent.`;
    found.push(
      /^(?!harness:).+:/.test(agent)
        ? warning(`the agent "${agent}" belongs to another plugin`, "Keep that plugin installed. Codex cannot run it.")
        : failed(`there is no agent "${agent}"`, remedy),
    );
  }
  const unexplained = steps.filter(({ members, verify, output }) => members.length === 0 && !verify && !output);
  for (const skill of new Set(unexplained.map(({ skill }) => skill))) {
    if (await locateSkill(skill, context)) continue;
    const remedy = `Write .claude/skills/${skill}/SKILL.md.`;
    found.push(failed(`there is no skill "${skill}" to tell the agent what that gate is for`, remedy));
  }
  return found;
}
