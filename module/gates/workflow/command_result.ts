// What the hook leaves for the `harness` command that the agent typed. Under Codex's sandbox that command can read the
// store but not write it, so the hook acts and the command reports.
import type { RepositoryContext } from "../../gate.ts";
import { ageMs, type MarkerKind } from "../../marker/marker.ts";
import { basename } from "../../core/paths.ts";
import { fingerprint } from "./run.ts";
import type { Reply, RunAction } from "./syntax.ts";

/** The user may take a while to allow the command. */
const FRESH_MS = 60 * 60 * 1000;

export const COMMAND_RESULT: MarkerKind<Reply> = { name: "workflow-relay" };

/** Identifies one command of one session, so that the hook and the command itself find the same result. */
export function commandKey(action: RunAction, { session, repository }: RepositoryContext): string {
  // The hook and the command may reach the same folder through different symlinks.
  const words = action.kind === "pass" ? { ...action, artifact: action.artifact && basename(action.artifact) } : action;
  return fingerprint(JSON.stringify([session, repository.gitDir, words]));
}

export function readCommandResult({ store }: RepositoryContext, key: string): Reply | undefined {
  const marker = store.read(COMMAND_RESULT, key);
  return marker && ageMs(marker) < FRESH_MS ? marker.data : undefined;
}
