import { combine, type Decision, describe, isObjection } from "../core/decision.ts";
import { resolve } from "../core/paths.ts";
import { digest, printable } from "../core/text.ts";
import { type Call, EXIT, type ExitCode, UsageError, type Verb } from "../core/verb.ts";
import { outgoingEvent } from "../engine/outgoing.ts";
import { settleAttempt } from "../engine/settle.ts";
import { walk } from "../engine/walk.ts";
import type { RepositoryContext } from "../gate.ts";
import { acceptAsked } from "../gates/checks/accepted.ts";
import { INSIDE_CHECK } from "../gates/checks/execute.ts";
import type { PlannedCommit, PlannedPush } from "../git/outgoing.ts";
import { describedPush, stagedCommit } from "../git/plan/mod.ts";
import { findRepository, type Repository } from "../git/repository.ts";
import { approvalFor, covers, runningApproval } from "../marker/approvals.ts";
import { reportProblems, repositoryContext } from "./context.ts";
import { GIT_HOOKS, type GitHook } from "./init/git_hooks.ts";
import { progress } from "./terminal.ts";

export const verb: Verb = {
  usage: ["pre-commit", "commit-msg FILE", "pre-push REMOTE URL"],
  about: "Runs the gates for one of git's hooks. `harness init --git-hooks` has git call this.",
  examples: ["harness git-hook pre-commit"],
  operands: [1, 3],
  run,
};

/** With `git commit --verbose`, the diff follows this line, and is no part of the message. */
const SCISSORS = /^. -+ >8 -+$/m;

async function run(call: Call): Promise<ExitCode> {
  const hook = GIT_HOOKS.find((name) => name === call.operands[0]);
  if (!hook) throw new UsageError(`Unknown git hook "${call.operands[0]}"; there are ${GIT_HOOKS.join(", ")}`);
  const context = await repositoryContext(call, "git");
  // A check that runs the project's hook manager would wait for itself.
  if (hook === "pre-commit" && Deno.env.get(INSIDE_CHECK) === context.repository.commonDir) return EXIT.ok;
  const outgoing = await outgoingAt(hook, call, context.repository);
  await leaveHookEnvironment(context.repository);

  const decision = await decide(hook, outgoing, context);
  const said = isObjection(decision) ? describe(decision) : decision.kind === "context" && decision.text;
  for (const text of [said, decision.notice]) if (text) progress(printable(text));
  reportProblems(context.store);
  return isObjection(decision) ? EXIT.refused : EXIT.ok;
}

async function outgoingAt(hook: GitHook, call: Call, repository: Repository): Promise<PlannedCommit | PlannedPush> {
  if (hook === "pre-commit") return await stagedCommit(repository);
  const operand = call.operands[1];
  if (operand === undefined) throw new UsageError(`"${hook}" needs the arguments that git gives that hook`);
  if (hook === "commit-msg") {
    const commit = await stagedCommit(repository, Deno.readTextFileSync(resolve(call.cwd, operand)).split(SCISSORS)[0]);
    // Only the message is new since pre-commit.
    return { ...commit, parent: commit.tree, merged: [] };
  }
  // The local name comes first, and may hold spaces.
  const refs = (await new Response(Deno.stdin.readable).text()).split("\n").filter(Boolean).map((line) => {
    const [id, ref, remoteId] = line.split(" ").slice(-3);
    return { id, ref, remoteId };
  });
  return await describedPush(repository, operand, refs);
}

/** Git points its hooks at one index and one git dir, which would misdirect questions about any other. */
async function leaveHookEnvironment(repository: Repository): Promise<void> {
  Deno.env.delete("GIT_INDEX_FILE");
  if (!Deno.env.has("GIT_DIR") && !Deno.env.has("GIT_WORK_TREE")) return;
  for (const name of ["GIT_DIR", "GIT_WORK_TREE"]) Deno.env.delete(name);
  if ((await findRepository(repository.root))?.gitDir === repository.gitDir) return;
  Deno.env.set("GIT_DIR", repository.gitDir);
  Deno.env.set("GIT_WORK_TREE", repository.root);
}

/** An agent's commit or push has met the gates in its host's hook already, and what the user allowed there holds here. */
async function decide(
  hook: GitHook,
  outgoing: PlannedCommit | PlannedPush,
  context: RepositoryContext,
): Promise<Decision> {
  const { store, session, repository } = context;
  const content = outgoing.kind === "commit"
    ? `${outgoing.tree} ${outgoing.message}`
    : outgoing.targets?.map(({ ref, tip }) => `${tip}:${ref}`).join(" ");
  const summary = `git's ${hook} hook on ${content}`;
  const key = await digest("command", repository.root, summary);
  const [running, overridden] = [runningApproval(store, session), approvalFor(store, key)];

  const event = hook === "commit-msg"
    ? { kind: "commit-message", outgoing: [outgoing] } as const
    : outgoingEvent([outgoing]);
  const all = await walk([[event, context]], (each) => covers(running, each) || covers(overridden, each));
  const open = all.filter((each) => !isObjection(each) || !covers(running, each));
  const decision = open.some(isObjection)
    ? await settleAttempt(open, { key, summary, canAsk: false }, context)
    : combine(open);
  if (!isObjection(decision)) acceptAsked(context, all);
  return decision;
}
