// The text of tickets and pull requests.
import { type Answer, type GhContext, ghJson, ghText, textAt } from "./gh.ts";

export async function fetchIssue(ticket: string, context: GhContext): Promise<{ title: string; body: string }> {
  const issue = valueOf(
    await ghJson(["issue", "view", "--json", "title,body", "--", ticket], context),
    `the ticket "${ticket}"`,
  );
  return { title: textAt(issue, "title"), body: textAt(issue, "body") };
}

/** Secrets in it are not masked. */
export async function pullRequestDiff(number: string, context: GhContext): Promise<string> {
  return valueOf(await ghText(["pr", "diff", "--color=never", "--", number], context), `the pull request "${number}"`);
}

function valueOf<T>(answer: Answer<T>, what: string): T {
  if (answer.kind === "could-not-run") throw new Error(`Cannot fetch ${what}: ${answer.cause}.\n${answer.remedy}`);
  return answer.value;
}
