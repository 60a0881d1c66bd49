// `harness check`. When an agent types it, the hook runs the checks and the command only reports them: the hook has the
// host's environment, so its passes count, and it can write the git dir, which Codex's sandbox cannot.
import { resolve } from "../../core/paths.ts";
import { digest } from "../../core/text.ts";
import type { RepositoryContext } from "../../gate.ts";
import { scanCrowded } from "../../git/crowded.ts";
import { pathChanges, snapshotWorkTree } from "../../git/snapshot.ts";
import { expectAfter, noteAfter } from "../../marker/after.ts";
import { ageMs, type MarkerKind } from "../../marker/marker.ts";
import { changesNothing } from "../../shell/effects.ts";
import { parseOptions } from "../../shell/options.ts";
import type { Invocation, Line } from "../../shell/types.ts";
import type { Result } from "./execute.ts";
import { runChecks } from "./run.ts";
import { jobsFor } from "./scope.ts";

/** The words of one `harness check`. */
export interface CheckRequest {
  readonly name: string | undefined;
  readonly again: boolean;
}

const RESULTS: MarkerKind<readonly Result[]> = { name: "check-results" };
/** The subjects of the `RESULTS` that a tool call has left. */
const LEFT: MarkerKind<readonly string[]> = { name: "check-results-left" };
/** If the user takes longer than this to allow the command, it runs the checks itself. */
const FRESH_MS = 2 * 60_000;

function subjectOf({ name = "", again }: CheckRequest, { session, repository }: RepositoryContext): Promise<string> {
  return digest(session, repository.gitDir, name, `${again}`);
}

/** Runs the checks on the work tree. `{files}` stands for the uncommitted files, or for all if none of those matches. */
export async function checkWorkTree({ name, again }: CheckRequest, context: RepositoryContext): Promise<Result[]> {
  await scanCrowded(context);
  const snapshot = await snapshotWorkTree(context);
  const [changed, all] = await Promise.all(
    [snapshot.head, undefined].map((from) => pathChanges(context.repository.root, from, snapshot.tree)),
  );
  const jobs = context.policy.checks.filter((check) => name === undefined || check.name === name)
    .flatMap((check) => jobsFor([check], changed)[0] ?? jobsFor([check], all));
  return await runChecks({ ...snapshot, jobs }, context, { snapshot, again });
}

export async function runTypedChecks({ invocations }: Line, home: RepositoryContext): Promise<void> {
  const requests = invocations.map(requestOf);
  // Another command on the line could change the files first.
  const isAlone = invocations.every((each, at) => requests[at] || changesNothing(each));
  const subjects = [];
  for (const request of requests) {
    const repository = request && await home.findRepository(request.dir);
    if (!request || repository?.commonDir !== home.repository.commonDir) continue;
    const context = await home.at(repository);
    const subject = await subjectOf(request, context);
    home.store.remove(RESULTS, subject);
    if (!isAlone || request.setsVariables) continue;
    home.store.write(RESULTS, subject, { data: await checkWorkTree(request, context) });
    subjects.push(subject);
  }
  if (subjects.length > 0) expectAfter(home.store, home.call, LEFT, subjects);
}

/** Undefined for any other command, for help, and for words that are wrong or not yet known. */
function requestOf(invocation: Invocation): CheckRequest & { dir: string; setsVariables: boolean } | undefined {
  const { program, args, cwd, env, remote } = invocation;
  if (program !== "harness" || remote || cwd === undefined || args.some(({ known }) => !known)) return undefined;
  const options = parseOptions(args, "C|directory= again json", { exact: true });
  const [verb, name, extra] = options.operands.map(({ text }) => text);
  if (verb !== "check" || extra || options.given.some(({ name }) => !/^(?:C|again|json)$/.test(name))) return undefined;
  const dir = resolve(cwd, options.value("C")?.text ?? ".");
  return { name, again: options.has("again"), dir, setsVariables: env.size > 0 };
}

/** The results that the hook has just left for this command, if any. */
export async function resultsFromHook(
  request: CheckRequest,
  context: RepositoryContext,
): Promise<readonly Result[] | undefined> {
  const marker = context.store.read(RESULTS, await subjectOf(request, context));
  return marker && ageMs(marker) < FRESH_MS ? marker.data : undefined;
}

/** Removes what the hook left for a command that has now ended. */
export function dropResults({ store, call }: RepositoryContext): void {
  for (const subject of noteAfter(store, call, LEFT) ?? []) store.remove(RESULTS, subject);
}
