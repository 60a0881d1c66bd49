// The commits that a pull request holds.
import type { RepositoryContext } from "../../gate.ts";
import type { Outgoing, PlannedPullRequest } from "../../git/outgoing.ts";
import { tryGit } from "../../git/run.ts";
import { excerpt } from "../../core/text.ts";
import { forkPoint, isRemoteOf, readBranches, remoteTip, targetOf } from "../../github/branches.ts";
import { ghJson, ghRepo, textAt } from "../../github/gh.ts";
import { type PullRequestName, viewPullRequest } from "../../github/pull_requests.ts";
import { type CouldNotRun, couldNotRun } from "../../core/outcome.ts";
import { runLimited } from "../../process/limited.ts";
import { type ReviewTarget, UNKNOWABLE } from "./target.ts";

const FETCH_MS = 90_000;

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
  return request.verb === "create" ? newTarget(request, pushed, context) : openTarget(request, context, pushed);
}

async function newTarget(
  { selector, base, repo = ghRepo(), head }: PlannedPullRequest,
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
  return { branch, tip, base: await forkPoint(root, target, tip) };
}

function unfetched(branch: string): CouldNotRun {
  return couldNotRun(`this clone has not fetched the branch "${branch}"`, "Run `git fetch`, and try again.");
}

/** Asks GitHub about a pull request, and fetches its commits if this clone lacks them. No ref moves. */
export async function openTarget(
  name: PullRequestName,
  context: RepositoryContext,
  pushed: ReadonlyMap<string, string> = new Map(),
): Promise<ReviewTarget | CouldNotRun> {
  const { root } = context.repository;
  const answer = await viewPullRequest(name, context);
  if (answer.kind === "could-not-run") return answer;
  const { url, branch, head: headId, baseBranch: baseName, base: baseId } = answer.value;
  const home = url.replace(/\/pull\/\d+$/, "");
  const branches = await readBranches(root, home);
  const tip = pushed.get(`refs/heads/${branch}`) ?? headId;
  const target = baseId || remoteTip(branches, baseName);
  if (!target) return unfetched(baseName);
  if (![tip, target].every((id) => /^[0-9a-f]{40,64}$/.test(id))) {
    return couldNotRun(`gh did not name the commits of ${url}`, "Upgrade gh.");
  }

  if (await tryGit(root, ["rev-parse", `${tip}^{commit}`, `${target}^{commit}`, "--"]) === undefined) {
    const remote = branches.remotes.find((each) => isRemoteOf(each, home));
    if (!remote) return couldNotRun(`this clone has no remote for ${home}`, "Run the command in a clone of it.");
    const quiet = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
    const fetched = await runLimited("git", ["-C", root, "fetch", ...quiet, "--", remote.name, headId, target], {
      env: { GIT_TERMINAL_PROMPT: "0" },
      deadline: Math.min(context.deadline, Date.now() + FETCH_MS),
    });
    if (typeof fetched === "string" || fetched.code !== 0) {
      const why = typeof fetched === "string" ? "it timed out" : excerpt(fetched.stderr, 200);
      return couldNotRun(`git cannot fetch ${url} (${why})`, "Fetch it with `gh pr checkout`, and try again.");
    }
  }
  return { branch, tip, base: await forkPoint(root, target, tip) };
}
