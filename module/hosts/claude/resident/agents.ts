// Runs agents for the command hooks, in the hooks module. mailbox.ts is their side.
//
// The waiting happens in the command hook and in no handler of the module, since the host drops a handler that takes
// more than 40 seconds.
import { isWithin, resolve } from "../../../core/paths.ts";
import { type JobResult, tokensIn } from "../../../review/job.ts";
import { Child } from "./child.ts";
import type { AgentHost, Processes, ReadCheck, TurnEnd, Verdict } from "./host_api.ts";
import type { PostedJob } from "./protocol.ts";

interface Run {
  readonly job: PostedJob;
  readonly resultFile: string;
  /** Set once the agent has started. */
  agentId?: string;
  /** What it handed back, in auto mode. */
  report?: string;
  /** Set once nobody waits for it. */
  abandoned?: boolean;
}

/** All the tools that Harness's own agents have. */
export const READ_TOOLS: readonly string[] = ["Read", "Grep", "Glob"];

const STOP_TRIES = 10;
const STOP_INTERVAL_MS = 300;

const FAILURES: Readonly<Record<string, string>> = {
  aborted: "it was stopped",
  refusal: "its model refused the task",
  error: "a request to its model failed",
};

export class Agents {
  readonly #runs = new Map<string, Run>();
  /** The spawns that are under way. An agent's first events can come before its id is known. */
  readonly #starting = new Map<string, Promise<unknown>>();

  constructor(readonly host: AgentHost) {}

  /** Opens the mailbox and gives its path. From then on it serves the hooks, until the session ends. */
  async open(processes: Processes): Promise<string> {
    const argv = ["/bin/sh", "-c", '. "$CLAUDE_PLUGIN_ROOT/hooks/mailbox.sh"'];
    const child = new Child(processes, processes.hookEnv().then((env) => ({ argv, cwd: "/", env })), "\n");
    const mailbox = await child.read();
    this.#serve(child, mailbox).catch(() => child.close());
    return mailbox;
  }

  /** Hands an agent's answer to its hook. The end of any turn, an interrupted one too, ends the agents that it asked for. */
  async onTurnEnd({ agentId, reason, answer, usage }: TurnEnd): Promise<void> {
    this.#abandon(({ job }) => job.askedBy === agentId);
    const [id, run] = await this.#runOf(agentId) ?? [];
    if (!id || !run) return;
    this.#runs.delete(id);
    await this.#answer(
      run,
      reason === "answer"
        ? { kind: "reply", text: run.report || answer, tokens: usage && tokensIn(usage) }
        : { kind: "failed", cause: FAILURES[reason] ?? reason },
    );
  }

  /** Ends the agents that a tool call's hook asked for and no longer waits for, because it was killed. */
  onCallEnd(call: string): void {
    this.#abandon(({ job }) => job.call === call);
  }

  /** Keeps a report that one of these agents hands back before its turn ends, and says whether it was one of them. */
  async takeReport(agentId: string, text: string): Promise<boolean> {
    const run = (await this.#runOf(agentId))?.[1];
    if (run) run.report ??= text;
    return run !== undefined;
  }

  /** Keeps a read by one of these agents to its folder, with no question to the user. `usual` is the host's own verdict. */
  async judgeRead({ agentId, tool, input }: ReadCheck, usual: Verdict): Promise<Verdict> {
    const job = (await this.#runOf(agentId))?.[1].job;
    if (!job || usual.decision === "deny" || (usual.decision === "allow" && !job.confined)) return usual;
    const path = input.file_path ?? input.path ?? ".";
    const leavesByPattern = tool === "Glob" &&
      /(?:^|[{,])[/~]|\.\./.test(input.pattern?.replace(`${job.dir}/`, "") ?? "");
    const isInside = !path.startsWith("~") && !leavesByPattern && isWithin(job.dir, resolve(job.dir, path));
    // A rule of the user's that asks about a file in the work tree is no question that the agent can answer.
    return isInside && (job.confined || !usual.rule)
      ? { decision: "allow" }
      : { decision: "deny", reason: `harness: you may read only what is in "${job.dir}".` };
  }

  async #serve(child: Child, mailbox: string): Promise<never> {
    while (true) {
      for (const [, verb, id] of (await child.read()).matchAll(/^(start|stop) ([\w-]+)$/gm)) {
        if (verb === "stop") this.#abandon((_, each) => each === id);
        else this.#starting.set(id, this.#start(id, mailbox).catch(() => {}).then(() => this.#starting.delete(id)));
      }
    }
  }

  async #start(id: string, mailbox: string): Promise<void> {
    const resultFile = `${mailbox}/${id}.result`;
    try {
      const job: PostedJob = JSON.parse(await this.host.read(`${mailbox}/${id}.job`));
      const run: Run = { job, resultFile };
      this.#runs.set(id, run);
      run.agentId = await this.#spawn(job, id);
      if (run.agentId) return;
    } catch { /* The main agent is then asked to launch the agent, and is told by the host what stands in the way. */ }
    this.#runs.delete(id);
    await this.#answer({ resultFile }, { kind: "unavailable" });
  }

  /** A spawn takes no effort, so for one of Harness's own agents a copy with that effort is defined for the moment. */
  async #spawn({ agent, prompt, model, effort, dir: cwd }: PostedJob, id: string): Promise<string | undefined> {
    const name = /^harness:([\w-]+)$/.exec(agent)?.[1];
    const copy = effort && name
      ? await this.host.register({
        name: `${name}--${id.slice(0, 8)}`,
        description: "Started by Harness",
        prompt: (await this.host.read(`${this.host.pluginRoot()}/agents/${name}.md`)).replace(/^---\n.*?\n---\n/s, ""),
        tools: READ_TOOLS,
        omitClaudeMd: true,
        effort,
      })
      : undefined;
    try {
      const subagentType = copy?.agent ?? agent;
      return (await this.host.spawn({ subagentType, prompt, model, cwd, description: "Harness gate" })).agentId;
    } finally {
      await copy?.dispose();
    }
  }

  async #answer({ resultFile, abandoned }: Omit<Run, "job">, result: JobResult): Promise<void> {
    if (!abandoned) await this.host.write(resultFile, JSON.stringify(result));
  }

  #abandon(isMeant: (run: Run, id: string) => boolean): void {
    for (const [id, run] of this.#runs) {
      if (run.abandoned || !isMeant(run, id)) continue;
      run.abandoned = true;
      this.#stop(id);
    }
  }

  /** An interrupt also cuts short the module's own calls until the turn has wound down, so this tries until the agent ends. */
  #stop(id: string, triesLeft: number = STOP_TRIES): void {
    const run = this.#runs.get(id);
    if (!run || triesLeft === 0) return;
    if (run.agentId) this.host.stop(run.agentId).catch(() => {});
    this.host.after(STOP_INTERVAL_MS, () => this.#stop(id, run.agentId ? triesLeft - 1 : triesLeft));
  }

  async #runOf(agentId: string | undefined): Promise<[id: string, run: Run] | undefined> {
    if (agentId === undefined) return undefined;
    const find = (): [string, Run] | undefined => [...this.#runs].find(([, run]) => run.agentId === agentId);
    return find() ?? await Promise.all(this.#starting.values()).then(find);
  }
}
