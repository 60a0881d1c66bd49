// The text of tickets and pull requests.
import { emptyTree } from "../git/changes.ts";
import { git } from "../git/run.ts";
import { type Answer, type GhContext, ghJson, ghText, textAt } from "./gh.ts";
import { commitsOf } from "./pull_request_commits.ts";

export async function fetchIssue(ticket: string, context: GhContext): Promise<{ title: string; body: string }> {
  const issue = valueOf(
    await ghJson(["issue", "view", "--json", "title,body", "--", ticket], context),
    `the ticket "${ticket}"`,
  );
  return { title: textAt(issue, "title"), body: textAt(issue, "body") };
}

/** Secrets in it are not masked. A diff that is too large for GitHub to give is read through git. */
export async function pullRequestDiff(number: string, context: GhContext): Promise<string> {
  const what = `the pull request "${number}"`;
  const answer = await ghText(["pr", "diff", "--color=never", "--", number], context);
  if (answer.kind === "answer" || !/HTTP 406|too_large|exceeded the maximum|too long to generate/.test(answer.cause)) {
    return valueOf(answer, what);
  }
  const commits = await commitsOf({ selector: number }, context);
  if ("cause" in commits) return valueOf(commits, what);
  const { root } = context.repository;
  const range = [commits.base ?? await emptyTree(root), commits.tip];
  return `${await git(root, [
    "diff-tree",
    "-p",
    "--find-renames",
    "--no-ext-diff",
    "--no-textconv",
    ...range,
    "--",
  ])}\n`;
}

function valueOf<T>(answer: Answer<T>, what: string): T {
  if (answer.kind === "could-not-run") throw new Error(`Cannot fetch ${what}: ${answer.cause}.\n${answer.remedy}`);
  return answer.value;
}
