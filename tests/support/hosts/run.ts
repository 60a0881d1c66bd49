// Runs the real hosts in a Sandbox against scripted models.
//
//   using box = new Sandbox();
//   await install(box, "claude");                 // the host on PATH, then a real `deno task setup`
//   const repo = await box.repo();
//   const run = await runClaude(repo, { main: [bash("git status"), "All done"] });
//   run.results[0]                                // what the model was told about its first tool call
//
// Codex is the same with `runCodex(repo, { main: [shell("git status")] })`. For a Codex reviewer under Claude Code or
// under a bare hook, add the host and hold `await using codex = mockCodex(box, { reviewer: [...] })` during the run.
// Scripts are described in messages_api.ts, responses_api.ts and chat_api.ts; github.ts serves the real gh.

import { PLUGIN_ROOT, type Repo, type Sandbox, writeFiles } from "../sandbox.ts";
import { type ChatRequest, type ChatScript, startCompletionsApi, startGeminiApi } from "./chat_api.ts";
import { type MessagesRequest, type MessagesScript, startMessagesApi } from "./messages_api.ts";
import { type ResponsesRequest, type ResponsesScript, startResponsesApi } from "./responses_api.ts";
import { claudeBinary, codexBinary, COPILOT_CACHE, copilotBinary, geminiScript } from "./tools.ts";

export type HostName = "claude" | "codex" | "copilot" | "gemini";

export interface HostRun<Request> {
  readonly code: number;
  readonly stdout: string;
  readonly stderr: string;
  /** Every request to the model, of all lanes. */
  readonly requests: readonly Request[];
  /** The tool results that the main thread was sent, in order. */
  readonly results: readonly string[];
  /** All that the main thread had been sent by its last request. */
  readonly text: string;
}

export interface HostOptions {
  readonly prompt?: string;
  /** More arguments for the host. */
  readonly args?: readonly string[];
  readonly env?: Record<string, string>;
  /** Where the host starts, if not in the repository's root. */
  readonly cwd?: string;
  /** A command that runs the host, such as `unshare`. */
  readonly wrapper?: readonly string[];
}

export interface ClaudeOptions extends HostOptions {
  /** Tools that need no permission. */
  readonly allowedTools?: string;
  /** With false, the hooks module of the installed plugin fails to load, and only the command hooks run. */
  readonly module?: boolean;
}

export interface CodexOptions extends HostOptions {
  /** `CODE_MODE_MODEL` switches to code mode. */
  readonly model?: string;
  /** The default is full access, since the agent cannot commit under "workspace-write". */
  readonly sandbox?: "read-only" | "workspace-write" | "danger-full-access";
}

export const CODE_MODE_MODEL = "gpt-5.6-luna";

/** Nothing can listen on port 0, so a request that no mock serves fails at once. */
const NOWHERE = "http://127.0.0.1:0";

const CODEX_CONFIG = `model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.mock]
name = "mock"
base_url = "${NOWHERE}/reviewer"
wire_api = "responses"
`;

export const GEMINI_SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" } },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  general: { enableAutoUpdate: false },
};

/** Puts the hosts on the sandbox's PATH, with dummy credentials, no telemetry and no way to their vendors. */
export async function addHosts(box: Sandbox, ...hosts: HostName[]): Promise<void> {
  Object.assign(box.env, { HTTPS_PROXY: NOWHERE, NO_PROXY: "127.0.0.1" });
  if (hosts.includes("claude")) {
    Deno.symlinkSync(await claudeBinary(), `${box.dir}/bin/claude`);
    Object.assign(box.env, {
      ANTHROPIC_API_KEY: "dummy",
      ANTHROPIC_BASE_URL: NOWHERE,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_AUTO_MODE_SERVER: "0",
    });
  }
  if (hosts.includes("codex")) {
    Deno.symlinkSync(await codexBinary(), `${box.dir}/bin/codex`);
    writeFiles(box.env.CODEX_HOME, { "config.toml": CODEX_CONFIG });
  }
  if (hosts.includes("copilot")) {
    Deno.symlinkSync(await copilotBinary(), `${box.dir}/bin/copilot`);
    Object.assign(box.env, {
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_CACHE_HOME: COPILOT_CACHE,
    });
  }
  if (hosts.includes("gemini")) {
    Deno.symlinkSync(await geminiScript(), `${box.dir}/bin/gemini`);
    Object.assign(box.env, {
      GEMINI_API_KEY: "dummy",
      GOOGLE_GEMINI_BASE_URL: NOWHERE,
      GEMINI_CLI_NO_RELAUNCH: "true",
    });
    writeFiles(box.home, { ".gemini/settings.json": JSON.stringify(GEMINI_SETTINGS) });
  }
}

/** Runs `deno task setup` in `clone`, whatever its exit code. */
export function setup(box: Sandbox, args: string[] = [], clone: string = PLUGIN_ROOT): ReturnType<Sandbox["run"]> {
  return box.run(["deno", "task", "-q", "setup", ...args], { cwd: clone });
}

/** Adds the hosts, and installs Harness in them with Codex's hooks approved. */
export async function install(box: Sandbox, ...hosts: HostName[]): Promise<void> {
  await addHosts(box, ...hosts);
  const only = hosts.length === 1 ? ["--host", hosts[0]] : [];
  const { code, stdout, stderr } = await setup(box, [...only, "--approve-codex-hooks"]);
  if (code !== 0) throw new Error(`Cannot set up Harness:\n${stdout}${stderr}`);
}

/** Runs `claude -p`. Its stdout is stream-json, with hook events. */
export async function runClaude(
  repo: Repo,
  script: MessagesScript,
  options: ClaudeOptions = {},
): Promise<HostRun<MessagesRequest>> {
  const { prompt = "go", args = [], allowedTools = "Bash Edit Write Read Agent Skill" } = options;
  if (options.module === false) {
    writeFiles(`${repo.box.home}/.local/share/harness/plugin`, { "module/register.ts": 'import "node:fs";\n' });
  }
  await using api = startMessagesApi(script);
  const output = ["--output-format", "stream-json", "--verbose", "--include-hook-events"];
  const argv = ["claude", "-p", prompt, "--allowedTools", allowedTools, ...output, ...args];
  return await runHost(repo, argv, api.requests, { ...options, env: { ANTHROPIC_BASE_URL: api.url, ...options.env } });
}

/** Runs `codex exec`. Its stdout is the final message, and its stderr the transcript. */
export async function runCodex(
  repo: Repo,
  script: ResponsesScript,
  options: CodexOptions = {},
): Promise<HostRun<ResponsesRequest>> {
  const { prompt = "go", args = [], model = "gpt-5.5", sandbox = "danger-full-access" } = options;
  await using api = mockCodex(repo.box, script);
  const mainLane = `model_providers.mock.base_url="${api.url}/main"`;
  const argv = ["codex", "exec", "-m", model, "-s", sandbox, "-c", mainLane, ...args, prompt];
  return await runHost(repo, argv, api.requests, options);
}

/** Runs `copilot -p`, with all tools allowed unless `args` are given. */
export async function runCopilot(
  repo: Repo,
  script: ChatScript,
  options: HostOptions = {},
): Promise<HostRun<ChatRequest>> {
  const { prompt = "go", args = ["--allow-all", "--trust-folder"] } = options;
  await using api = startCompletionsApi(script);
  const env = { COPILOT_PROVIDER_BASE_URL: `${api.url}/v1`, COPILOT_MODEL: "mock", ...options.env };
  return await runHost(repo, ["copilot", "-p", prompt, ...args], api.requests, { ...options, env });
}

/** Runs `gemini -p`, with all tools allowed. Its stderr has the notices for the user. */
export async function runGemini(
  repo: Repo,
  script: ChatScript,
  options: HostOptions = {},
): Promise<HostRun<ChatRequest>> {
  const { prompt = "go", args = [] } = options;
  await using api = startGeminiApi(script);
  const env = { GOOGLE_GEMINI_BASE_URL: api.url, GEMINI_CLI_TRUST_WORKSPACE: "true", ...options.env };
  const argv = ["gemini", "-p", prompt, "--yolo", "-m", "gemini-2.5-flash", ...args];
  return await runHost(repo, argv, api.requests, { ...options, env });
}

/** Points every `codex exec` in the sandbox at the script's `reviewer` lane. */
export function mockCodex(box: Sandbox, script: ResponsesScript): ReturnType<typeof startResponsesApi> {
  const api = startResponsesApi(script);
  const path = `${box.env.CODEX_HOME}/config.toml`;
  Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replace(/http:[/\d.:]+(?=\/reviewer")/, api.url));
  return api;
}

async function runHost<Request extends MessagesRequest | ResponsesRequest | ChatRequest>(
  repo: Repo,
  argv: string[],
  requests: readonly Request[],
  { wrapper = [], cwd = repo.root, env }: HostOptions,
): Promise<HostRun<Request>> {
  const finished = await repo.box.run([...wrapper, ...argv], { cwd, env });
  const last = requests.findLast(({ lane }) => lane === "main");
  return { ...finished, requests, results: last?.results ?? [], text: last?.text ?? "" };
}
