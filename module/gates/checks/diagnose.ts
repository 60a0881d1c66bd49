import type { Diagnosis } from "../../core/diagnosis.ts";
import type { RepositoryContext } from "../../gate.ts";
import { missingPrograms, unmatchedPatterns } from "../../policy/diagnose.ts";

export async function diagnose(context: RepositoryContext): Promise<Diagnosis[]> {
  return (await Promise.all(context.policy.checks.flatMap(({ name, run, dir, env, files }) => [
    missingPrograms(`the check "${name}"`, run, context, { dir, env }),
    unmatchedPatterns(`the check "${name}"`, { globs: files ?? [], runsOnMatch: true }, context),
  ]))).flat();
}
