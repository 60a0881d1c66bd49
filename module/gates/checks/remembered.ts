// How a check ended on some content, kept so that a later failure can be compared with it. It never stands in for a run
// on content that is to be committed or pushed. Like a pass, it belongs to its environment.
import { digest } from "../../core/text.ts";
import type { RepositoryContext } from "../../gate.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import type { Result } from "./execute.ts";
import type { Failure } from "./failure.ts";
import { commandOf, environmentsToRead, environmentToWrite, findPass } from "./passes.ts";
import type { Job } from "./scope.ts";

/** A longer output is not kept. */
const MOST_LENGTH = 1024 * 1024;

const ENDING: MarkerKind<Failure> = { name: "check-ending" };
/** A pass, as a failure that holds nothing. */
export const PASSED: Failure = { code: 0, output: "", root: "/" };

export function endingOf({ verdict, wholeOutput = "" }: Result, { repository }: RepositoryContext): Failure {
  if (verdict.kind !== "rejected") return PASSED;
  return { code: verdict.code, output: wholeOutput, root: repository.root };
}

function subjectOf(
  { check, files = [] }: Job,
  tree: string,
  environment: string,
  context: RepositoryContext,
): Promise<string> {
  return digest(commandOf(check, context), tree, environment, files.join("\0"));
}

export async function remember(result: Result, tree: string, context: RepositoryContext): Promise<void> {
  const data = endingOf(result, context);
  if (data.output.length > MOST_LENGTH) return;
  const subject = await subjectOf(result.job, tree, await environmentToWrite(context), context);
  const outcome = data.code === 0 ? "passed" : "rejected";
  context.store.attempt("record a check's result", () => context.store.write(ENDING, subject, { outcome, data }));
}

export async function recall(job: Job, tree: string, context: RepositoryContext): Promise<Failure | undefined> {
  if (await findPass({ ...job, head: undefined }, tree, context)) return PASSED;
  for await (const environment of environmentsToRead(context)) {
    const marker = context.store.read(ENDING, await subjectOf(job, tree, environment, context));
    if (marker) return marker.data;
  }
}
