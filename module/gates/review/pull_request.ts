// The commits that a pull request holds.
import type { RepositoryContext } from "../../gate.ts";
import type { Outgoing, PlannedPullRequest } from "../../git/outgoing.ts";
import { forkPoint, readBranches, remoteTip, targetOf } from "../../github/branches.ts";
import { ghJson, ghRepo, textAt } from "../../github/gh.ts";
import { commitsOf, unfetched } from "../../github/pull_request_commits.ts";
import type { CouldNotRun } from "../../core/outcome.ts";
import { type ReviewTarget, UNKNOWABLE } from "./target.ts";

/** The commits of a planned pull request. `line` is all that the command sends: an earlier push moves the head. */
export function plannedTarget(
  planned: PlannedPullRequest,
  line: readonly Outgoing[],
  context: RepositoryContext,
): Promise<ReviewTarget | CouldNotRun> {
  const earlier = line.slice(0, line.indexOf(planned));
  if (earlier.some((each) => each.kind === "push" && !each.updates)) return Promise.resolve(UNKNOWABLE);
  const pushed = new Map(
    earlier.flatMap((each) => each.kind === "push" ? each.targets : []).map(({ ref, tip }) => [ref, tip]),
  );
  const created = planned.selector
    ? undefined
    : earlier.findLast((each) => each.kind === "pr" && each.verb === "create");
  const request = created?.kind === "pr" ? created : planned;
  if (request.nameUnknown) return Promise.resolve(UNKNOWABLE);
  return request.verb === "create" ? newTarget(request, pushed, context) : commitsOf(request, context, pushed);
}

async function newTarget(
  { selector, base, repo = ghRepo(), head, description }: PlannedPullRequest,
  pushed: ReadonlyMap<string, string>,
  context: RepositoryContext,
): Promise<ReviewTarget | CouldNotRun> {
  const { root } = context.repository;
  const branches = await readBranches(root, repo);
  const branch = selector?.replace(/^[^:]*:/, "") ?? branches.current;
  const ref = `refs/heads/${branch}`;
  // With --head, gh pushes nothing, and the pull request holds what the remote has.
  const tip = selector ? pushed.get(ref) ?? remoteTip(branches, branch) ?? branches.tips.get(ref) : head;
  if (!tip) return selector ? unfetched(branch) : UNKNOWABLE;

  let target = base ? pushed.get(`refs/heads/${base}`) ?? remoteTip(branches, base) : targetOf(branches, branch);
  if (!target && base) return unfetched(base);
  if (!target) {
    const answer = await ghJson(["repo", "view", "--json", "defaultBranchRef", ...repo ? ["--", repo] : []], context);
    if (answer.kind === "could-not-run") return answer;
    const name = textAt(answer.value, "defaultBranchRef", "name");
    target = remoteTip(branches, name);
    if (!target) return unfetched(name);
  }
  return { branch, tip, description, base: await forkPoint(root, target, tip) };
}
