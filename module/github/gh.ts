// Asking GitHub through the user's own `gh`.
//
//   const issue = await ghJson(["issue", "view", "7", "--json", "title,body"], context);
//   if (issue.kind === "could-not-run") … issue.cause, issue.remedy; else … issue.value.title
import type { RepositoryContext } from "../gate.ts";
import { excerpt } from "../core/text.ts";
import { type CouldNotRun, couldNotRun } from "../core/outcome.ts";
import { runLimited } from "../process/limited.ts";
import { type Fields, isFields, tryParse } from "../core/json.ts";

const TIMEOUT_MS = 30_000;
const PLAIN = { GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1", GH_FORCE_TTY: "", CLICOLOR_FORCE: "0" };
const NO_CREDENTIALS = 4;

/** Runs `gh` in the repository's root, for one JSON object. Put a user's word last, after `--`. */
export async function ghJson(
  args: readonly string[],
  context: Pick<RepositoryContext, "repository" | "deadline">,
): Promise<{ readonly kind: "answer"; readonly value: Fields } | CouldNotRun> {
  const action = `\`gh ${args.slice(0, 2).join(" ")}\``;
  const deadline = Math.min(context.deadline, Date.now() + TIMEOUT_MS);
  const result = await runLimited("gh", args, { cwd: context.repository.root, env: PLAIN, deadline });
  if (result === "missing") return couldNotRun("gh is not on PATH", "The user can install the GitHub CLI.");
  if (result === "timed-out") return couldNotRun(`${action} timed out`, "Check the network, and try again.");
  if (result.code === NO_CREDENTIALS || (result.code !== 0 && /HTTP 401|Bad credentials/.test(result.stderr))) {
    return couldNotRun("gh is not logged in", "The user can run `gh auth login`.");
  }
  if (result.code !== 0) {
    const unknown = /Could not resolve to|no (?:open )?pull requests found|HTTP 404/i.test(result.stderr);
    return couldNotRun(
      `${action} failed: ${excerpt(result.stderr, 300).replace(/\.$/, "")}`,
      unknown ? "Check the number and the repository." : "Check the network and the remotes, and try again.",
    );
  }
  const value = tryParse(result.stdout);
  return isFields(value) ? { kind: "answer", value } : couldNotRun(`${action} printed no JSON`, "Upgrade gh.");
}
