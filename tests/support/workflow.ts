// Projects with workflows, and an agent that follows them through the real hooks.
import assert from "assert";
import { adopt, Agent, type AgentOptions, type Answer, harness } from "./hooks.ts";
import type { Repo, Sandbox } from "./sandbox.ts";

export const IMPLEMENT = `
paths:
  impl: { include: "src/**", exclude: "**/*_test.ts" }
personas:
  qa: { agent: "harness:qa-reviewer", model: sonnet }
workflows:
  implement:
    default: true
    description: Plan, build, review
    entry:
      gates:
        - { skill: plan, agent: planner }
        - { skill: plan-review, agent: plan-reviewer, reads: plan, max_blocks: 2 }
    gates:
      - { skill: review-board, when: impl, personas: [qa, security-reviewer] }
  investigate:
    permissions: read-only
    gates:
      - { skill: report, output: "docs/research/{date}-{slug}.md" }
`;

/** The workflow that `harness init` writes, without its limits, and with the push review. */
export const PLAN_BUILD_REVIEW = `review: {}
workflows:
  implement:
    default: true
    entry:
      gates:
        - { skill: plan, agent: planner }
        - { skill: plan-review, agent: plan-reviewer, reads: plan, max_blocks: 2 }
    gates:
      - { skill: review-board, personas: [qa-reviewer, security-reviewer] }
`;

export function lines(count: number, name = "a") {
  return Array.from({ length: count }, (_, n) => `export const ${name}${n} = ${n};\n`).join("");
}

/** A default workflow with just these exit gates, each a YAML flow mapping. */
export function exitGates(...gates: string[]) {
  return `paths:\n  impl: { include: "src/**" }\nworkflows:\n  work:\n    default: true\n    gates: [${
    gates.join(", ")
  }]\n`;
}

export function planText(step = "Change a") {
  return `## Scope\nA\n## Non-goals\nNone\n## Files\nsrc/a.ts\n## Steps\n1. ${step}\n## Risks\nFew\n`;
}

export const APPROVAL = JSON.stringify({ approved: true, feedback: "", concerns: [] });
export const NO_FINDINGS = JSON.stringify({ findings: [], earlier: [] });

export function rejection(feedback: string) {
  return JSON.stringify({ approved: false, feedback, concerns: [] });
}

export function findings(severity: string, problem: string, extra = {}) {
  const finding = { severity, confidence: "high", category: "bug", file: "src/a.ts", line: 1, problem, fix: "Mend it" };
  return JSON.stringify({ ...extra, findings: [finding], earlier: [] });
}

export function tokenIn({ text }: Pick<Answer, "text">) {
  const token = /(?:Token:|gate pass \S+) ([0-9a-f]{8})/.exec(text)?.[1];
  assert.ok(token, `no token in: ${text}`);
  return token;
}

export async function project(box: Sandbox, policy: string, files: Record<string, string> = {}) {
  const repo = await box.repo({ "src/a.ts": "export const a = 1;\n", "README.md": "# Project\n", ...files });
  await adopt(repo, policy);
  return repo;
}

export async function gateStates(repo: Repo) {
  const { describeRun } = await import("../../module/gates/workflow/status.ts");
  const { repositoryContext } = await import("../../module/cli/context.ts");
  const { gates } = await describeRun(await repositoryContext({ cwd: repo.root }));
  return Object.fromEntries(gates.map(({ skill, state }) => [skill, state]));
}

export class Worker extends Agent {
  /** A session whose user has just asked for something. */
  static async on(repo: Repo, options: AgentOptions = {}, request = "Make a two") {
    const agent = new Worker(repo, options);
    assert.equal((await agent.prompt(request)).stdout, "");
    return agent;
  }

  /** Runs a command that must get through, and gives its output. */
  async must(command: string) {
    const { before, result } = await this.run(command);
    assert.equal(result?.code, 0, before.text + result?.stderr);
    return result!.stdout;
  }

  async prep(words: string) {
    return JSON.parse(await this.must(`harness gate prep ${words}`));
  }

  /** Starts a subagent. `finish` ends it in the foreground, and gives what the main agent is told. */
  async launch(input: Record<string, unknown>) {
    const call = this.call("Agent", input, { tool_use_id: `call_${crypto.randomUUID()}` });
    const answer = await this.send("PreToolUse", call);
    const prompt = String(answer.updatedInput?.prompt ?? input.prompt);
    const agentId = crypto.randomUUID();
    const finish = async (report: string) => {
      const stop = { agent_id: agentId, agent_type: input.subagent_type, last_assistant_message: report };
      if ((await this.send("SubagentStop", stop)).verdict === "block") await this.send("SubagentStop", stop);
      return await this.send("PostToolUse", { ...call, tool_response: { agentId, prompt } });
    };
    return { answer, prompt, finish };
  }

  /** Runs a gate as the skill says, with one report for each member that is to answer. */
  async gate(skill: string, ...reports: string[]) {
    const bundle = await this.prep(skill);
    const launches = await Promise.all(reports.map((_, index) => this.launch(bundle.launch[index])));
    let told = "";
    for (const [index, report] of reports.entries()) told = (await launches[index].finish(report)).text;
    return { bundle, prompts: launches.map(({ prompt }) => prompt), told };
  }

  async approvePlan() {
    await this.gate("plan", planText());
    assert.match((await this.gate("plan-review", APPROVAL)).told, /"plan-review" has passed/);
  }

  /** Stops, is sent back for `skill`, and claims it. */
  async claim(skill: string, more = "") {
    const sentBack = await this.stop();
    assert.match(sentBack.text, new RegExp(`the gate "${skill}"`));
    await this.must(`harness gate pass ${skill} ${tokenIn(sentBack)} ${more}`);
  }

  /** Runs `harness` in the user's terminal, where it must succeed. */
  async user(...args: string[]) {
    const { code, stdout, stderr } = await harness(this.place, args);
    assert.equal(code, 0, stderr);
    return stdout;
  }
}
