// The text of tickets and pull requests.
import { emptyTree } from "../git/changes.ts";
import { git } from "../git/run.ts";
import { isFields } from "../core/json.ts";
import { type Answer, type GhContext, ghJson, ghText, textAt } from "./gh.ts";
import { commitsOf } from "./pull_request_commits.ts";

export async function fetchIssue(
  ticket: string,
  context: GhContext,
): Promise<{ title: string; body: string; comments: string[] }> {
  const issue = valueOf(
    await ghJson(["issue", "view", "--json", "title,body,comments", "--", ticket], context),
    `the ticket "${ticket}"`,
  );
  const all: unknown[] = isFields(issue) && Array.isArray(issue.comments) ? issue.comments : [];
  // The project's maintainers can hide a comment, such as spam.
  const comments = all.filter(isFields).filter((each) => !each.isMinimized).map((each) =>
    `${textAt(each.author, "login") || "Someone"} (${textAt(each, "authorAssociation") || "NONE"}):\n${
      textAt(each, "body")
    }`
  );
  return { title: textAt(issue, "title"), body: textAt(issue, "body"), comments };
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
