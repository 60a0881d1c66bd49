// Asks GitHub through the user's own `gh`.
import { type Fields, isFields, tryParse } from "../core/json.ts";
import { type CouldNotRun, couldNotRun } from "../core/outcome.ts";
import { excerpt } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import { runLimited } from "../process/limited.ts";

export interface GhContext {
  /** gh runs in its root. */
  readonly repository: Pick<Repository, "root">;
  /** When all work must have ended, as from `Date.now()`. */
  readonly deadline: number;
}

export type Answer<T> = { readonly kind: "answer"; readonly value: T } | CouldNotRun;

const TIMEOUT_MS = 60_000;
const PLAIN = { GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1", GH_FORCE_TTY: "", CLICOLOR_FORCE: "0" };
const NO_CREDENTIALS = 4;

let repoOfCommand: string | undefined;

/** A hook that acts for `GH_REPO=… harness …` does not inherit that variable, so it is given here. */
export function useGhRepo(repo: string): void {
  repoOfCommand = repo;
}

/** The repository that `GH_REPO` selects; "" for none. */
export function ghRepo(): string {
  // A hook that an older release installed may not read the variable.
  const mayRead = Deno.permissions.querySync({ name: "env", variable: "GH_REPO" }).state === "granted";
  return repoOfCommand ?? (mayRead && Deno.env.get("GH_REPO") || "");
}

/** Runs `gh` for its output. Put a user's word last, after `--`. */
export async function ghText(
  args: readonly string[],
  context: GhContext,
  env: Readonly<Record<string, string>> = {},
): Promise<Answer<string>> {
  const action = `\`gh ${args.slice(0, 2).join(" ")}\``;
  const result = await runLimited("gh", args, {
    cwd: context.repository.root,
    env: { ...PLAIN, ...repoOfCommand !== undefined && { GH_REPO: repoOfCommand }, ...env },
    deadline: Math.min(context.deadline, Date.now() + TIMEOUT_MS),
  });
  if (result === "missing") return couldNotRun("gh is not on PATH", "The user can install the GitHub CLI.");
  if (result === "timed-out") return couldNotRun(`${action} timed out`, "Check the network, and try again.");
  if (result.code === 0) return { kind: "answer", value: result.stdout };
  if (result.code === NO_CREDENTIALS || /HTTP 401|Bad credentials/.test(result.stderr)) {
    return couldNotRun("gh is not logged in", "The user can run `gh auth login`.");
  }
  const notFound = /Could not resolve to|no (?:open )?pull requests found|HTTP 404/i.test(result.stderr);
  return couldNotRun(
    `${action} failed: ${excerpt(result.stderr, 300).replace(/\.$/, "")}`,
    notFound ? "Check the number and the repository." : "Check the network and the remotes, and try again.",
  );
}

/** Runs `gh` for one JSON object. */
export async function ghJson(...call: Parameters<typeof ghText>): Promise<Answer<Fields>> {
  const answer = await ghText(...call);
  if (answer.kind === "could-not-run") return answer;
  const value = tryParse(answer.value);
  return isFields(value)
    ? { kind: "answer", value }
    : couldNotRun(`\`gh ${call[0][0]}\` printed no JSON`, "Upgrade gh.");
}

/** The value at a path of keys in a JSON object, as text; "" when there is none. */
export function textAt(value: unknown, ...path: readonly string[]): string {
  return String(path.reduce((inner, key) => isFields(inner) ? inner[key] : undefined, value) ?? "");
}
