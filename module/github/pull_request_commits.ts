// The commits of an open pull request, in this clone.
import { type CouldNotRun, couldNotRun } from "../core/outcome.ts";
import { excerpt } from "../core/text.ts";
import { tryGit } from "../git/run.ts";
import { runLimited } from "../process/limited.ts";
import { forkPoint, isRemoteOf, readBranches, remoteTip } from "./branches.ts";
import type { GhContext } from "./gh.ts";
import { type PullRequestName, viewPullRequest } from "./pull_requests.ts";

const FETCH_MS = 90_000;

export interface PullRequestCommits {
  /** Its URL. */
  readonly pr: string;
  readonly branch: string;
  readonly tip: string;
  /** Where `tip` left the base branch; undefined when they share nothing. */
  readonly base: string | undefined;
}

export function unfetched(branch: string): CouldNotRun {
  return couldNotRun(`this clone has not fetched the branch "${branch}"`, "Run `git fetch`, and try again.");
}

/** Asks GitHub about a pull request, and fetches its commits if this clone lacks them. No ref moves. */
export async function commitsOf(
  name: PullRequestName,
  context: GhContext,
  pushed: ReadonlyMap<string, string> = new Map(),
): Promise<PullRequestCommits | CouldNotRun> {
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
  return { pr: url, branch, tip, base: await forkPoint(root, target, tip) };
}
