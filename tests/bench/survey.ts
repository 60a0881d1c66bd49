// Every hook and every verb, in a small and a large repository, beside a bare Deno. It has no targets: it shows where
// the time goes. A resident time is the module's and the shell's, without the host's.
import assert from "assert";
import { VERBS } from "../../module/cli/verbs.ts";
import { hooksOf } from "../../module/hosts/hook_table.ts";
import { hostNamed } from "../../module/hosts/mod.ts";
import { adopt, Agent, type Answer, harness, overrideCode } from "../support/hooks.ts";
import { install, mockCodex } from "../support/hosts/run.ts";
import { ModuleHost } from "../support/resident.ts";
import { type Repo, Sandbox } from "../support/sandbox.ts";
import { bareScript, everyday, largeRepo } from "./fixtures.ts";
import { medians, ratio, type Row, type Variant } from "./measure.ts";

const POLICY = `checks:
  - { name: quick, run: "true", on: [commit, stop] }
format:
  - { files: "**/*.json", run: "true {files}" }
workflows:
  change:
    default: true
    gates:
      - { skill: changelog, when: docs }
paths:
  docs: { include: ["docs/**"] }
`;

/** The commands here are never run, and one that writes a file would leave later hooks waiting for its end. */
const reading = (round: number): string => everyday(round % 6);

export async function bench(): Promise<Row[]> {
  const rows = [];
  for (const size of ["small", "large"]) {
    using box = new Sandbox();
    await install(box, "claude", "codex");
    await using _reviewer = mockCodex(box, { reviewer: '{ "summary": "Fine", "findings": [] }' });
    const repo = size === "small" ? await box.repo() : await largeRepo(box);
    repo.write({ "docs/data.json": "{}\n", ".claude/skills/changelog/SKILL.md": "Add a line to the changelog.\n" });
    await adopt(repo, POLICY);
    await repo.addRemote();
    await repo.git("switch", "-qc", "topic");
    await repo.commit({ "src/new.ts": "export const a = 1;\n" });
    repo.write({ "src/new.ts": "export const a = 2;\n" });
    await using host = new ModuleHost(repo);
    await host.prompt();
    for (const [variants, rounds] of [[hookVariants(repo, host), 7], [verbVariants(repo), 3]] as const) {
      const { bare, ...ms } = await medians({ bare: bareScript(repo), ...variants }, { rounds, warmUp: 1 });
      rows.push(...Object.entries<number>(ms).map(([name, time]) => ratio(`${size}: ${name}`, time, bare)));
    }
  }
  return rows;
}

function hookVariants(repo: Repo, host: ModuleHost): Record<string, Variant> {
  const file = { file_path: `${repo.root}/src/new.ts`, content: "export const a = 2;\n" };
  const steps: Record<string, (round: number) => Promise<Answer>> = {
    "resident command": (round) => host.bash(reading(round)),
    "resident command-done": () => host.after(host.agent.call("Bash", { command: "ls" })),
    "resident edit": () => host.before("Write", file),
    "resident edit-done": () => host.after(host.agent.call("Write", file)),
  };
  for (const agent of [new Agent(repo), new Agent(repo, { host: "codex" })]) {
    for (const [name, step] of Object.entries(hookSteps(agent, file))) {
      if (hooksOf(hostNamed(agent.host)).some(([each]) => each === name)) steps[`${agent.host} ${name}`] = step;
    }
    steps[`${agent.host} command (commit)`] = () => agent.bash("git commit -am Change");
    steps[`${agent.host} command (push)`] = () => agent.bash("git push origin topic");
  }
  return Object.fromEntries(
    Object.entries(steps).map(([name, step]) => [name, async (round: number) => {
      const { verdict, stdout } = await step(round);
      assert.ok(verdict === "pass" && !stdout.includes("could not"), `${name}: ${stdout}`);
    }]),
  );
}

function hookSteps(agent: Agent, file: Record<string, string>): Record<string, (round: number) => Promise<Answer>> {
  const command = () => agent.call("Bash", { command: "ls" });
  const patch = { command: "*** Begin Patch\n*** Update File: src/new.ts\n*** End Patch\n" };
  const edit = () => agent.host === "claude" ? agent.call("Write", file) : agent.call("apply_patch", patch);
  const launch = () => agent.call("Agent", { subagent_type: "Explore", prompt: "Look around" });
  return {
    "session-start": () => agent.start(),
    "prompt": () => agent.prompt("Rename the constant"),
    "command": (round) => agent.bash(reading(round)),
    "edit": () => agent.send("PreToolUse", edit()),
    "read": () => agent.send("PreToolUse", agent.call("Read", { file_path: file.file_path })),
    "agent-launch": () => agent.send("PreToolUse", launch()),
    "permission": () => agent.send("PermissionRequest", command()),
    "command-done": () => agent.send("PostToolUse", command()),
    "command-failed": () => agent.send("PostToolUseFailure", command()),
    "edit-done": () => agent.send("PostToolUse", edit()),
    "agent-launched": () => agent.send("PostToolUse", { ...launch(), tool_response: { agentId: "a1" } }),
    "agent-stop": () => agent.send("SubagentStop", { agent_id: "a1", agent_type: "Explore" }),
    "stop": () => agent.stop(),
  };
}

function verbVariants(repo: Repo): Record<string, Variant> {
  const refuser = new Agent(repo, { host: "codex" });
  const words: Record<string, string[]> = {
    "setup": ["--dry-run"],
    "init": ["--dry-run"],
    "trust": ["--yes"],
    "explain": ["git reset --hard"],
    "gate": ["reset"],
    "ci": ["--base", "main"],
    "managed": ["--dir", "/opt/harness", "--out", `${repo.box.dir}/rollout`],
    "git-hook": ["pre-commit"],
  };
  return Object.fromEntries(
    Object.keys(VERBS).map((verb) => [`harness ${verb}`, {
      async prepare() {
        if (verb !== "override") return;
        // The first call uses up the last round's override.
        await refuser.bash("git reset --hard");
        words.override = [overrideCode(await refuser.bash("git reset --hard"))];
      },
      async run() {
        const { code, stdout, stderr } = await harness(repo, [verb, ...words[verb] ?? []]);
        assert.equal(code, 0, `harness ${verb}: ${stdout}${stderr}`);
      },
    }]),
  );
}
