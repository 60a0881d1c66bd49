import assert from "assert";
import { PLUGIN_ROOT } from "../../tests/support/sandbox.ts";
import { hooksOf } from "./hook_table.ts";
import { toOutput } from "./shared/output.ts";
import { hostNamed } from "./mod.ts";

const FOLDERS = { claude: "claude-code", codex: "codex", copilot: "copilot-cli", gemini: "gemini-cli" };
const GEMINI_EVENTS = {
  BeforeAgent: "UserPromptSubmit",
  BeforeTool: "PreToolUse",
  AfterTool: "PostToolUse",
  AfterAgent: "Stop",
};
const around = (attended) => ({ attended, dir: "/start", home: "/home/me" });

function captured(host, name, attended = host === "claude", fields = {}) {
  const path = `${PLUGIN_ROOT}/tests/fixtures/payloads/${FOLDERS[host]}/${name}.json`;
  const payload = { ...JSON.parse(Deno.readTextFileSync(path)), ...fields };
  const [event] = name.split(".");
  return hostNamed(host).toEvent(GEMINI_EVENTS[event] ?? event, payload, around(attended));
}

Deno.test("captured payloads become the events that they mean", () => {
  for (
    const [host, name, expected] of [
      ["claude", "SessionStart.compact", { kind: "session-start", source: "compact" }],
      ["claude", "UserPromptSubmit", { kind: "prompt", text: "go" }],
      ["claude", "UserPromptSubmit.task-notification", { kind: "other" }],
      ["claude", "PreToolUse.NotebookEdit", { kind: "edit", paths: ["/example/repo/n.ipynb"] }],
      ["claude", "PreToolUse.Read", { kind: "read" }],
      ["claude", "PermissionRequest.Bash", { kind: "permission", command: "touch classicask", leavesSandbox: false }],
      ["codex", "PermissionRequest.Bash", { kind: "permission", leavesSandbox: true, model: "gpt-5.5" }],
      ["claude", "PostToolUseFailure.Bash", { kind: "command-done", call: "toolu_3" }],
      ["claude", "PostToolUse.Agent.background", { kind: "agent-launched", agentId: "aaeb02a730d055d64" }],
      ["claude", "SubagentStop", { kind: "agent-stop", report: "FG report\nVERDICT: PASS" }],
      ["claude", "Stop.background-running", {
        kind: "stop",
        running: [{ id: "aaeb02a730d055d64", type: "qg:reviewer" }],
      }],
      ["codex", "PreToolUse.Bash.code-mode", { kind: "command", cwd: "/example/repo/sub", canAsk: false }],
      ["codex", "PostToolUse.apply_patch", { kind: "edit-done", paths: ["/example/repo/new.txt"] }],
      ["codex", "Stop.after-block", { kind: "stop", sentBack: true }],
      ["copilot", "PreToolUse.Edit", { kind: "edit", paths: ["/home/user/project/a.txt"], canAsk: false }],
      ["copilot", "PostToolUse.Edit.apply_patch", { kind: "edit-done", paths: ["/home/user/project/b.txt"] }],
      ["copilot", "PreToolUse.Read", { kind: "read" }],
      ["copilot", "PermissionRequest.bash", { kind: "permission", command: "echo hello", leavesSandbox: false }],
      ["copilot", "PostToolUse.Bash.failed", { kind: "command-done" }],
      ["copilot", "PreToolUse.Agent", { kind: "agent-launch", agentType: "general-purpose" }],
      ["copilot", "PreToolUse.Bash.in-subagent", { kind: "command", session: "07e5b235-dcd8-4f85-a232-9139cbde8cb8" }],
      ["copilot", "Stop.in-subagent", { kind: "other" }],
      ["copilot", "SubagentStop", { kind: "agent-stop", report: "sub report" }],
      ["gemini", "BeforeAgent", { kind: "prompt", text: "go" }],
      ["gemini", "BeforeTool.replace", { kind: "edit", paths: ["/home/user/project/a.txt"], canAsk: false }],
      ["gemini", "BeforeTool.run_shell_command", { kind: "command", cwd: "/home/user/project/sub" }],
      ["gemini", "AfterTool.run_shell_command.failed", {
        call: captured("gemini", "BeforeTool.run_shell_command").call,
      }],
      ["gemini", "AfterAgent", { kind: "stop" }],
    ]
  ) {
    const event = captured(host, name);
    assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, event[key]])), expected, name);
  }
});

Deno.test("only an attended Claude Code outside dontAsk mode can ask", () => {
  assert.equal(captured("claude", "PreToolUse.Bash").canAsk, true);
  assert.equal(captured("claude", "PreToolUse.Bash", false).canAsk, false);
  assert.equal(captured("claude", "PreToolUse.Bash", true, { permission_mode: "dontAsk" }).canAsk, false);
});

Deno.test("patches and MCP tools name the files that they write", () => {
  const patch =
    "*** Begin Patch\r\n*** Update File: a b\r\n*** Move to: ../c\r\n+*** Add File: no\r\n*** Delete File: /d\r\n";
  for (
    const [tool_name, tool_input, paths] of [
      ["apply_patch", { command: patch }, ["/start/a b", "/c", "/d"]],
      ["mcp__fs__write_file", { path: "~/a", content: "x" }, ["/home/me/a"]],
      ["mcp__fs__move_file", { source: "a", destination: "b" }, ["/start/a", "/start/b"]],
      ["mcp__ide__replaceSymbol", { relative_path: "a" }, ["/start/a"]],
      ["mcp__fs__write_files", { files: [{ path: "a" }, { path: "b" }] }, ["/start/a", "/start/b"]],
      ["mcp__fs__read_file", { path: "a" }, undefined],
      ["mcp__github__create_or_update_file", { owner: "o", repo: "r", path: "a" }, undefined],
      ["mcp__tracker__create_issue", { title: "t", source: "web" }, undefined],
    ]
  ) {
    assert.deepEqual(
      hostNamed("codex").toEvent("PreToolUse", { tool_name, tool_input }, around(false)).paths,
      paths,
      tool_name,
    );
  }
});

Deno.test("MCP tools are edits by their names in Copilot CLI and Gemini CLI too", () => {
  for (const [host, prefix] of [["copilot", "my-fs-"], ["gemini", "mcp_my_fs_"]]) {
    const paths = (tool, tool_input) =>
      hostNamed(host).toEvent("PreToolUse", { tool_name: prefix + tool, tool_input }, around(false)).paths;
    assert.deepEqual(paths("move_file", { source: "a", destination: "b" }), ["/start/a", "/start/b"]);
    assert.equal(paths("read_file", { path: "a" }), undefined);
    assert.equal(paths("create_or_update_file", { repo: "r", path: "a" }), undefined);
  }
});

Deno.test("no decision gives Codex an output that it rejects, and a pass gives none", () => {
  const objection = { rule: "a.b", reason: "r", next: "n" };
  const decisions = [{ kind: "context", text: "t" }, { kind: "confirm", ...objection }, { kind: "deny", ...objection }];
  const ACCEPTED = {
    PreToolUse: ["permissionDecision,permissionDecisionReason", "additionalContext"],
    PermissionRequest: ["decision"],
    PostToolUse: ["additionalContext"],
    SessionStart: ["additionalContext"],
    UserPromptSubmit: ["additionalContext"],
    Stop: [],
  };
  for (const [, { event }] of hooksOf(hostNamed("codex"))) {
    assert.equal(toOutput(event, { kind: "none" }), "");
    for (const decision of decisions) {
      const output = toOutput(event, { ...decision, notice: "x" }, captured("codex", "PreToolUse.Bash"));
      const { hookSpecificOutput, systemMessage, ...rest } = JSON.parse(output);
      assert.match(systemMessage, /x/);
      assert.ok(["", "decision,reason"].includes(Object.keys(rest).join()));
      assert.doesNotMatch(output, /"(ask|allow)"/);
      if (hookSpecificOutput) {
        assert.ok(ACCEPTED[event].includes(Object.keys(hookSpecificOutput).slice(1).join()), output);
      }
    }
  }
});
