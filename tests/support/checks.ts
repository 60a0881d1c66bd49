// A trusted repository whose checks count their runs.
import { adopt, Agent } from "./hooks.ts";
import type { Repo, Sandbox } from "./sandbox.ts";

/** Fails, naming the file, when a .ts file holds "BAD". */
export const NO_BAD = "! grep -rn --include='*.ts' BAD .";

/** Each check is called "test" unless it says otherwise. */
export async function checked(box: Sandbox, checks: object[], files: Record<string, string> = { "a.ts": "good\n" }) {
  const repo = await box.repo(files);
  const counted = checks.map((check) => ({
    name: "test",
    ...check,
    run: `pwd >> "$HOME/runs"; ${(check as { run?: string }).run ?? NO_BAD}`,
  }));
  await adopt(repo, JSON.stringify({ checks: counted }));
  Deno.writeTextFileSync(`${box.home}/runs`, "");
  return { repo, agent: new Agent(repo) };
}

function allRuns(repo: Repo) {
  return Deno.readTextFileSync(`${repo.box.home}/runs`).split("\n").slice(0, -1)
    .map((dir) => dir.startsWith(repo.root) ? "work tree" : dir.includes(".earlier.") ? "earlier" : "scratch");
}

/** Where each run on the content under check took place. */
export function runs(repo: Repo) {
  return allRuns(repo).filter((place) => place !== "earlier");
}

/** How often a check has run on the content that the agent started from. */
export function earlierRuns(repo: Repo) {
  return allRuns(repo).length - runs(repo).length;
}

export async function stage(repo: Repo, files: Record<string, string>) {
  repo.write(files);
  await repo.git("add", "--", ...Object.keys(files).map((path) => `:(literal)${path}`));
}
