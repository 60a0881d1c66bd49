// The gates on secrets. Each loads its own code, since every prompt comes through here.
import { combine, type Decision, NONE } from "../decision.ts";
import type { Context } from "../engine/context.ts";
import type { Outgoing } from "../git/outgoing.ts";
import type { Line } from "../shell/types.ts";
import { count, listSome } from "../text.ts";
import { sightingsIn, toLeaks } from "./leaks.ts";

/** Refuses commits, pushes and new pull requests that hold a secret. */
export async function checkOutgoing(outgoing: readonly Outgoing[], context: Context): Promise<Decision> {
  return (await import("./outgoing.ts")).checkOutgoing(outgoing, context);
}

/** Judges what belongs to no existing clone: the text that `gh` posts, and work trees that the line has yet to make. */
export async function checkGhText(line: Line, context: Context): Promise<Decision> {
  const posts = line.invocations.some(({ program }) => program === "gh");
  const creates = line.invocations.some(({ git }) => /^(?:init|clone|worktree)$/.test(git?.command ?? ""));
  return combine([
    posts ? await (await import("./gh_text.ts")).checkPostedText(line, context) : NONE,
    creates ? await (await import("./fresh.ts")).checkFreshTrees(line, context) : NONE,
  ]);
}

/** Tells the agent of secrets in the commits that a tool call made, when they could not be known beforehand. */
export async function checkAfterwards(context: Context): Promise<Decision> {
  return (await import("./afterwards.ts")).checkAfterwards(context);
}

/** Keeps a prompt that holds a secret from the model. */
export async function checkPrompt(text: string, context: Context): Promise<Decision> {
  const leaks = await toLeaks(sightingsIn(text, "the prompt"), context);
  if (leaks.length === 0) return NONE;
  const places = listSome(leaks.map(({ kind, line }) => `${kind} on line ${line}`));
  return {
    kind: "deny",
    rule: "secrets.prompt",
    reason: `this prompt was not sent, as it holds ${count(leaks.length, "secret")}: ${places}`,
    next: "Put the value in an environment variable or a file that git ignores, and name that instead.",
  };
}
