// Plays a host: sends payloads to the real command lines of hooks/hooks.json and hooks/codex.json.
import assert from "assert";
import { PLUGIN_ROOT, type Repo, type RunOptions, type Sandbox } from "./sandbox.ts";

/** This checkout, or the installed copy that the benchmarks name. */
export function pluginUnderTest() {
  return Deno.env.get("HARNESS_TEST_PLUGIN") ?? PLUGIN_ROOT;
}

export interface Answer {
  /** `block` is a blocked prompt or stop, and `allow` an approved permission request. */
  verdict: "pass" | "ask" | "deny" | "block" | "allow";
  /** The reason or context that the agent gets. */
  text: string;
  /** What only the user sees. */
  notice: string;
  /** The replaced input of a subagent's launch. */
  updatedInput?: Record<string, unknown>;
  /** Exactly what the hook printed. */
  stdout: string;
}

export interface AgentOptions {
  host?: "claude" | "codex";
  session?: string;
  /** The `permission_mode`. */
  mode?: string;
  env?: Record<string, string>;
  pluginRoot?: string;
}

type Fields = Record<string, unknown>;

export class Agent {
  readonly host;
  #calls = 0;

  /** A session that the host started in `place.root`. */
  constructor(readonly place: { box: Sandbox; root: string }, readonly options: AgentOptions = {}) {
    this.host = options.host ?? "claude";
  }

  /** The environment in which the host starts a hook. */
  get env(): Record<string, string> {
    const root = this.options.pluginRoot ?? pluginUnderTest();
    const data = `${
      this.place.box.env[this.host === "claude" ? "CLAUDE_CONFIG_DIR" : "CODEX_HOME"]
    }/plugins/data/harness-test`;
    const own: Record<string, string> = this.host === "claude"
      ? { CLAUDE_CODE_SESSION_ATTENDED: "1" }
      : { PLUGIN_ROOT: root, PLUGIN_DATA: data };
    return { CLAUDE_PLUGIN_ROOT: root, CLAUDE_PLUGIN_DATA: data, ...own, ...this.options.env };
  }

  get session() {
    return this.options.session ?? "session-1";
  }

  commandLine(event: string, tool = ""): string | undefined {
    const file = `${this.options.pluginRoot ?? pluginUnderTest()}/hooks/${
      this.host === "claude" ? "hooks" : "codex"
    }.json`;
    const groups: { matcher?: string; hooks: { command: string }[] }[] =
      JSON.parse(Deno.readTextFileSync(file)).hooks[event] ?? [];
    return groups.find(({ matcher }) => !matcher || new RegExp(matcher).test(tool))?.hooks[0].command;
  }

  payload(event: string, fields: Fields = {}) {
    const common = { session_id: this.session, cwd: this.place.root, permission_mode: this.options.mode ?? "default" };
    return JSON.stringify({ ...common, hook_event_name: event, ...fields });
  }

  /** Sends one event. `input` replaces the whole of stdin. */
  async send(event: string, fields: Fields = {}, input = this.payload(event, fields)): Promise<Answer> {
    const line = this.commandLine(event, fields.tool_name as string | undefined) ?? "true";
    const { code, stdout, stderr } = await this.place.box.run(["sh", "-c", line], {
      cwd: this.place.root,
      env: this.env,
      input,
    });
    assert.equal(code, 0, stderr);
    const { hookSpecificOutput: specific = {}, decision, reason, systemMessage } = JSON.parse(stdout || "{}");
    return {
      verdict: specific.permissionDecision ?? specific.decision?.behavior ?? decision ?? "pass",
      text: specific.permissionDecisionReason ?? specific.decision?.message ?? reason ?? specific.additionalContext ??
        "",
      notice: systemMessage ?? "",
      updatedInput: specific.updatedInput,
      stdout,
    };
  }

  /** The fields of a new tool call. */
  call(tool_name: string, tool_input: Fields, fields: Fields = {}) {
    return { tool_name, tool_input, tool_use_id: `call_${++this.#calls}`, ...fields };
  }

  start(source = "startup") {
    return this.send("SessionStart", { source });
  }

  prompt(prompt: string) {
    return this.send("UserPromptSubmit", { prompt });
  }

  stop(fields: Fields = {}) {
    return this.send("Stop", { stop_hook_active: false, last_assistant_message: "done", ...fields });
  }

  /** Asks PreToolUse about a command, and never runs it. */
  bash(command: string, fields: Fields = {}) {
    return this.send("PreToolUse", this.call("Bash", { command }, fields));
  }

  /** Like a host: asks, and if the harmless `command` passes or the user says yes, runs it and reports that. */
  async run(command: string, { yes = false } = {}) {
    const call = this.call("Bash", { command });
    const before = await this.send("PreToolUse", call);
    if (before.verdict !== "pass" && !(yes && before.verdict === "ask")) return { before };
    const { box, root } = this.place;
    const env = {
      PATH: `${pluginUnderTest()}/bin:${box.env.PATH}`,
      [this.host === "claude" ? "CLAUDE_CODE_SESSION_ID" : "CODEX_SESSION_ID"]: this.session,
    };
    const result = await box.run(["bash", "-c", command], { cwd: root, env });
    const failed = result.code !== 0 && this.host === "claude";
    return { before, result, after: await this.send(failed ? "PostToolUseFailure" : "PostToolUse", call) };
  }

  #editCall(path: string, content: string) {
    if (this.host === "claude") {
      return this.call("Write", { file_path: path.startsWith("/") ? path : `${this.place.root}/${path}`, content });
    }
    const added = content.split("\n").map((line) => `+${line}\n`).join("");
    return this.call("apply_patch", { command: `*** Begin Patch\n*** Add File: ${path}\n${added}*** End Patch\n` });
  }

  /** Asks PreToolUse about an edit, and never makes it. */
  edit(path: string, content = "") {
    return this.send("PreToolUse", this.#editCall(path, content));
  }

  /** Like a host: asks, and if the edit passes or the user says yes, makes it and reports that. */
  async write(path: string, content: string, { yes = false } = {}) {
    const call = this.#editCall(path, content);
    const before = await this.send("PreToolUse", call);
    if (before.verdict !== "pass" && !(yes && before.verdict === "ask")) return { before };
    const target = path.startsWith("/") ? path : `${this.place.root}/${path}`;
    Deno.mkdirSync(target.slice(0, target.lastIndexOf("/")), { recursive: true });
    Deno.writeTextFileSync(target, content);
    return { before, after: await this.send("PostToolUse", call) };
  }
}

/** Runs `harness` as the user would, in a terminal at `place.root`. */
export function harness(place: { box: Sandbox; root: string }, args: string[], options: RunOptions = {}) {
  return place.box.run([`${pluginUnderTest()}/bin/harness`, ...args], { cwd: place.root, ...options });
}

/** Commits `policy` as harness.yaml, and trusts it. */
export async function adopt(repo: Repo, policy: string) {
  await repo.commit({ "harness.yaml": policy }, "Add a policy");
  const { code, stdout, stderr } = await harness(repo, ["trust"]);
  assert.equal(code, 0, stdout + stderr);
}

/** The code that a refusal offers. */
export function overrideCode(answer: Answer) {
  const code = /harness (?:-C .+ )?override ([0-9a-f]+)/.exec(answer.text)?.[1];
  assert.ok(code, `no override code in: ${answer.text}`);
  return code;
}
