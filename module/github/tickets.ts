// Tickets and pull requests, through the user's `gh`.
import type { RepositoryContext } from "../gate.ts";
import { ghJson } from "./gh.ts";
import { runLimited } from "../process/limited.ts";
import { maskSecrets } from "../scan/mask.ts";
import { excerpt } from "../core/text.ts";
import type { Ticket } from "../gates/workflow/request.ts";

const DIFF_TIMEOUT_MS = 60_000;

export async function fetchIssue(ticket: string, context: RepositoryContext): Promise<Ticket> {
  const answer = await ghJson(["issue", "view", "--json", "title,body", "--", ticket], context);
  if (answer.kind === "could-not-run") {
    throw new Error(`Cannot fetch the ticket "${ticket}": ${answer.cause}.\n${answer.remedy}`);
  }
  return { title: String(answer.value.title ?? ""), body: String(answer.value.body ?? "") };
}

export async function fetchPullRequestDiff(number: string, context: RepositoryContext): Promise<string> {
  const deadline = Math.min(context.deadline, Date.now() + DIFF_TIMEOUT_MS);
  const result = await runLimited("gh", ["pr", "diff", "--color=never", number], {
    cwd: context.repository.root,
    deadline,
  });
  if (typeof result === "object" && result.code === 0) return maskSecrets(result.stdout);
  const cause = typeof result === "object"
    ? excerpt(result.stderr, 300)
    : `gh ${result === "missing" ? "is not on PATH" : "timed out"}`;
  throw new Error(`Cannot fetch the pull request "${number}": ${cause}`);
}
