// Open gates hold the push, and a push ends the run.
import { type Decision, NONE } from "../decision.ts";
import type { RepositoryContext } from "../engine/context.ts";
import type { Outgoing, RefUpdate } from "../git/outgoing.ts";
import { git, tryGit } from "../git/run.ts";
import { expectAfter, noteAfter } from "../marker/after.ts";
import type { MarkerKind } from "../marker/marker.ts";
import { fileChanges } from "../review/changes.ts";
import { listSome } from "../text.ts";
import { endRun } from "./lifecycle.ts";
import { damaged, refusal } from "./messages.ts";
import { catchUp } from "./progress.ts";
import { isDue, isEngaged, type Position, stepAtPush, stepAtStop } from "./standing.ts";
import { readRun } from "./state.ts";

/** A push that was let through. The commits may be stand-ins, so they are known by their trees. */
interface Departure {
  readonly run: string;
  readonly repository: RepositoryContext["repository"];
  readonly trees: readonly string[];
  readonly urls: readonly string[];
}

const DEPARTURE: MarkerKind<Departure> = { name: "workflow-push" };
const HELD = { rule: "workflow.push", what: "the push is held" } as const;

export async function checkPushHeld(outgoing: readonly Outgoing[], context: RepositoryContext): Promise<Decision> {
  if (context.host === "git" && context.session === "") return NONE;
  const leaving = outgoing.filter(leaves);
  // A commit is only looked at, so that its files stay the agent's if it then switches branches.
  const current = await catchUp(context, { byAgent: context.session !== "", check: leaving.length > 0, late: true });
  if (current.kind === "idle" || leaving.length === 0) return NONE;
  if (current.kind === "damaged") return damaged(context);
  const step = stepAtPush(current);
  if (step) return await refusal(current, step, { context, ...HELD });

  const pushes = leaving.filter((each) => each.kind === "push");
  if (pushes.some(({ updates }) => !updates) && current.course.gates.some(({ optional }) => !optional)) {
    const reason =
      `${HELD.what}: an earlier command on the line may change what leaves, and the workflow's gates must see it`;
    return { kind: "deny", rule: HELD.rule, reason, next: "Run the push as a command of its own." };
  }
  const updates = pushes.flatMap((push) => push.updates ?? []);
  const unseen = await unseenPaths(current, updates, context);
  if (unseen.length > 0) {
    const reason = `${HELD.what}: it holds another version of ${listSome(unseen)} than the one that the gates passed`;
    return { kind: "deny", rule: HELD.rule, reason, next: "Commit the files as they are now, then push." };
  }
  if (context.call && isEngaged(current.run)) {
    const { repository } = context;
    const tips = [
      ...updates.map(({ tip }) => tip),
      ...leaving.flatMap((each) => each.kind === "pr" && each.head || []),
    ];
    const trees = tips.length > 0
      ? (await git(repository.root, ["rev-parse", ...tips.map((tip) => `${tip}^{tree}`)])).split("\n")
      : [];
    const urls = pushes.map(({ remote }) => remote).filter((remote) => /[/:]/.test(remote));
    expectAfter(context.store, context.call, DEPARTURE, { run: current.run.id, repository, trees, urls });
  }
  return NONE;
}

function leaves(outgoing: Outgoing): boolean {
  if (outgoing.kind === "pr") return outgoing.verb === "create" || outgoing.selector === undefined;
  return outgoing.kind === "push" && outgoing.updates?.length !== 0;
}

/** The gates judge the work tree, so a fix that is not committed would pass them and stay behind. */
async function unseenPaths(
  position: Position,
  updates: readonly RefUpdate[],
  context: RepositoryContext,
): Promise<string[]> {
  const gates = position.course.gates.filter((gate) => !gate.entry && !gate.optional && isDue(position, gate));
  const judged = new Map(
    position.run.changes.filter(({ path }) => gates.some((gate) => gate.concerns(path))).map((
      change,
    ) => [change.path, change]),
  );
  if (judged.size === 0) return [];
  const sent = await Promise.all(updates.map(({ base, tip }) => fileChanges(context.repository.root, base, tip)));
  const unseen = sent.flat().filter(({ path, after }) => {
    const change = judged.get(path);
    return change && after !== change.after && after !== change.before;
  });
  return [...new Set(unseen.map(({ path }) => path))];
}

/** Ends the run if the push that this call was allowed has really happened. */
export async function afterPush(home: RepositoryContext): Promise<Decision> {
  const departure = noteAfter(home.store, home.call, DEPARTURE);
  if (!departure || !await hasArrived(departure)) return NONE;
  const context = await home.at(departure.repository);
  const current = readRun(context);
  if (current.kind !== "running" || current.run.id !== departure.run || stepAtStop(current)) return NONE;
  await endRun(context, "pushed");
  return { kind: "context", text: `harness: the push has ended this run of the workflow "${current.course.name}".` };
}

async function hasArrived({ repository: { root }, trees, urls }: Departure): Promise<boolean> {
  const known = await git(root, ["for-each-ref", "--format=%(tree)", "refs/remotes"]);
  if (trees.some((tree) => known.includes(tree))) return true;
  // A push to a URL moves no tracking branch.
  const listings = await Promise.all(urls.map((url) => tryGit(root, ["ls-remote", "--heads", "--", url])));
  const tips = listings.join("\n").match(/^[0-9a-f]+/gm) ?? [];
  if (tips.length === 0) return false;
  const there = await git(root, ["cat-file", "--batch-check=%(objectname)"], {
    input: tips.map((tip) => `${tip}^{tree}\n`).join(""),
  });
  return trees.some((tree) => there.split("\n").includes(tree));
}

/** Ends a run whose gates have all passed and whose changes a remote has, as after the user's own push. */
export async function endIfShipped(position: Position, context: RepositoryContext): Promise<void> {
  const { root } = context.repository;
  const { seen, changes } = position.run;
  if (!seen.head || stepAtStop(position)) return;
  if (await tryGit(root, ["rev-list", "-1", seen.head, "--not", "--remotes", "--"]) !== "") return;
  const uncommitted = new Set((await fileChanges(root, seen.head, seen.tree)).map(({ path }) => path));
  if (!changes.some(({ path }) => uncommitted.has(path))) await endRun(context, "pushed");
}
