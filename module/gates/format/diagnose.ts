import type { Diagnosis } from "../../core/diagnosis.ts";
import type { RepositoryContext } from "../../gate.ts";
import { missingPrograms, unmatchedPatterns } from "../../policy/diagnose.ts";

export async function diagnose(context: RepositoryContext): Promise<Diagnosis[]> {
  return (await Promise.all(context.policy.format.flatMap(({ run, files }) => [
    missingPrograms("a formatter", run, context),
    unmatchedPatterns("a formatter", { globs: files, runsOnMatch: true }, context),
  ]))).flat();
}
