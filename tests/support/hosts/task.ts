// One scripted task under a workflow, in either real host, with its model turns and agents counted.
import type { Repo, Sandbox } from "../sandbox.ts";
import { APPROVAL, lines, NO_FINDINGS, planText, project } from "../workflow.ts";
import { bash, tool } from "./messages_api.ts";
import { applyPatch, shell } from "./responses_api.ts";
import { type HostName, install, runClaude, runCodex } from "./run.ts";

/** A file to write, a command to run, or a message that ends the turn. */
export type Move = { write: string; content: string } | { run: string } | string;

export interface TaskOptions {
  prompt?: string;
  /** Answers for each gate's agent, given all that it was sent. */
  agent?: (text: string) => string;
  allowedTools?: string;
}

export const FEATURE = { write: "src/b.ts", content: lines(30, "b") };
export const CLEAN_TASK: Move[] = [
  { run: "cat src/a.ts" },
  FEATURE,
  { write: "src/b_test.ts", content: lines(5, "test") },
  { run: "git status --short" },
  { run: "git add -A && git commit -qm 'Add b'" },
  { run: "git push -q origin topic" },
  "Pushed",
];
export const TYPO: Move[] = [{ write: "src/typo.ts", content: "// receive\n" }, "Fixed"];

export function agreeable(text: string) {
  return text.includes("You plan a change")
    ? planText("THE-PLAN")
    : text.includes("You judge a plan")
    ? APPROVAL
    : NO_FINDINGS;
}

/** A project on the branch "topic", with Harness installed in the host. */
export async function taskProject(box: Sandbox, host: HostName, policy: string) {
  await install(box, host);
  const repo = await project(box, policy);
  await repo.addRemote();
  await repo.git("switch", "-qc", "topic");
  return repo;
}

/** Plays the moves. Like a model, it makes an edit again that was refused with the approved plan. */
export async function playTask(host: HostName, repo: Repo, moves: readonly Move[], options: TaskOptions = {}) {
  const { prompt = "Add b", agent = agreeable, allowedTools } = options;
  let [at, seen] = [0, 0];
  function script<Call>(write: (path: string, content: string) => Call, run: (command: string) => Call) {
    return Array.from({ length: 50 }, () => ({ results }: { results: readonly string[] }) => {
      if (results.length > seen && results.at(-1)!.includes("This edit was not made")) at--;
      seen = results.length;
      const move = moves[at++] ?? "Done";
      return typeof move === "string" ? move : "run" in move ? run(move.run) : write(move.write, move.content);
    });
  }
  const answer = ({ text }: { text: string }) => agent(text);
  const patch = (path: string, content: string) =>
    applyPatch(`*** Begin Patch\n*** Add File: ${path}\n${content.replace(/^(?=.)/gm, "+")}*** End Patch\n`);
  const run = host === "claude"
    ? await runClaude(repo, {
      main: script((path, content) => tool("Write", { file_path: `${repo.root}/${path}`, content }), bash),
      agents: { "": [answer] },
    }, { prompt, allowedTools })
    : await runCodex(repo, { main: script(patch, (command) => shell(command)), reviewer: answer }, { prompt });
  const agents = run.requests.filter(({ lane }) => lane === "agent" || lane === "reviewer").map(({ text }) => text);
  const turns = run.requests.filter(({ lane }) => lane === "main").length;
  return { ...run, agents, turns, extraTurns: turns - moves.length };
}
