// A shell command meets the gates as up to three events: the command, what it commits or pushes, and its `harness` calls.
import type { Decision } from "../core/decision.ts";
import type { EventOf } from "../core/event.ts";
import { type Context, requireHook } from "../gate.ts";
import type { Repository } from "../git/repository.ts";
import { placeOf, pushes, withScripts } from "../shell/place.ts";
import type { Invocation, Line } from "../shell/types.ts";
import { inOrder, type IsApproved, walk } from "./walk.ts";

/** The most folders that one line may have looked up. */
const MOST_PLACES = 200;

export async function onCommand(
  event: EventOf<"command"> & { readonly line: Line },
  context: Context,
  isApproved: IsApproved,
): Promise<Decision[]> {
  const { line } = event;
  const places = await placesOf(line, context);
  const isOwn = (repository?: Repository): boolean => repository?.commonDir === context.repository?.commonDir;
  // The hook that handed the line over has judged all of it. This clone's policy adds its rules for what runs here.
  const own = context.policyState.source === null ? [] : line.invocations.filter((each) => isOwn(places.get(each)));
  const command = { ...event, ownLine: context.partial ? { invocations: own } : line };
  function outgoing(): Promise<typeof import("./outgoing.ts")> {
    requireHook(context);
    return import("./outgoing.ts");
  }

  return await inOrder([
    () => walk([[command, context]], isApproved),
    ...line.invocations.some(sendsContent)
      ? [
        async () => context.partial ? [] : await (await outgoing()).refuseUnreadable(line, context),
        async () => await walk(await (await outgoing()).eventsOfLine(line, context), isApproved),
      ]
      : [],
    ...withScripts(line.invocations).some((each) => each.script && sendsContent(each))
      ? [async () => await walk(await (await outgoing()).eventsOfScripts(line, context), isApproved)]
      : [],
    () => context.handOver([...places.values()].filter((each) => !isOwn(each))),
    async () => {
      const calls = line.invocations.filter(({ program }) => program === "harness");
      if (calls.length === 0) return [];
      requireHook(context);
      const repo = calls.flatMap(({ env }) => env.get("GH_REPO") ?? []).at(-1);
      if (repo) (await import("../github/gh.ts")).useGhRepo(repo.text);
      return await walk([[{ ...command, kind: "harness-command" }, context]], isApproved);
    },
  ], isApproved);
}

function sendsContent(invocation: Invocation): boolean {
  const { git, program, args, remote } = invocation;
  const mayBePullRequest = program === "gh" && args.some(({ text }) => /^(?:create|new|ready|merge)$/.test(text));
  return !remote && (mayBePullRequest || git?.command === "commit" || pushes(invocation));
}

/** The repository in which each invocation runs, for those that run in one. */
async function placesOf(line: Line, context: Context): Promise<Map<Invocation, Repository>> {
  const places = new Map<Invocation, Repository>();
  const dirs = new Set<string>();
  for (const invocation of line.invocations) {
    const dir = placeOf(invocation);
    if (invocation.remote || dir === undefined) continue;
    if (dirs.add(dir).size > MOST_PLACES) throw new Error(`the command runs in more than ${MOST_PLACES} folders`);
    const repository = await context.findRepository(dir);
    if (repository) places.set(invocation, repository);
  }
  return places;
}
