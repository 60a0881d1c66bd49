// The reviewer that is `codex exec`: read-only, in a folder that holds at most a checkout, with no hooks, plugins, MCP servers or subagents.
// It cannot start inside Codex's own sandbox, so only a hook or a person's `harness` can run it.
import { isFields, tryParse } from "../core/json.ts";
import { type CouldNotRun, couldNotRun } from "../core/outcome.ts";
import { dirname, resolve } from "../core/paths.ts";
import { excerpt } from "../core/text.ts";
import { type LimitedOptions, runLimited } from "../process/limited.ts";
import { maskSecrets } from "../scan/mask.ts";
import type { ReviewContext } from "./context.ts";
import { strictSchema } from "./contracts.ts";
import type { Reply } from "./job.ts";
import { type ReadyTask, timedOut } from "./reviewer.ts";

const MAX_PROMPT_LENGTH = 1024 * 1024;

const NO_EXTRAS = [
  ...["hooks", "plugins", "apps", "unbounded_connection_retries"].flatMap((feature) => ["--disable", feature]),
  // The data folder may lie in a repository, such as one of dotfiles.
  ...["-c", "project_root_markers=[]"],
];

const ISOLATION = [
  ...["exec", "--json", "--ephemeral", "--skip-git-repo-check", ...NO_EXTRAS],
  ...['approval_policy="never"', "agents.enabled=false", 'web_search="disabled"', "notify=[]"]
    .flatMap((setting) => ["-c", setting]),
];

const READ_ONLY = ["--sandbox", "read-only"];

/** The first pattern that matches Codex's complaint names the failure. */
const FAILURES: readonly (readonly [pattern: RegExp, cause: string, remedy: string])[] = [
  [/status 401|not logged in|refresh token|sign in again/i, "Codex is logged out", "The user can run `codex login`."],
  [/Missing environment variable/i, "Codex lacks its provider's key", "The user can set it and restart the host."],
  [
    /Model provider .* not found/i,
    "Codex does not know the session's provider",
    "The user can define it in config.toml.",
  ],
  [/usage limit|quota/i, "Codex is out of quota", "The user can add credit, or wait until the limit resets."],
  [/\b429\b|rate limit/i, "Codex is rate-limited", "Wait a minute, and try again."],
  [
    /context.(?:window|length)/i,
    "the prompt is too long for Codex's model",
    "Send fewer commits at a time, or the user can set `review.model` to a model with a larger context window.",
  ],
  [
    /high demand/i,
    "Codex's server is failing under its load",
    "Try again in a few minutes, or the user can set another `review.model`.",
  ],
  [/status:? 5\d\d/i, "Codex's server is failing", "Try again later. The user can look at the provider's status page."],
  [
    /invalid_request|"error"\s*:|status 40[034]/i,
    "Codex failed, since its server refused the request",
    "The user can check `review.model` and `review.effort`, and the model in config.toml.",
  ],
  [
    /Read-only file system|Operation not permitted/i,
    "Codex cannot write its own folder",
    "The user can run `harness review` in a terminal, outside any sandbox.",
  ],
  [
    /Connection failed|waiting for network|error sending request/i,
    "Codex cannot reach its server",
    "Check the network, and the provider's `base_url` in config.toml.",
  ],
  [/unknown (?:feature|config)|unexpected argument/i, "this Codex lacks an option", "The user can upgrade Codex."],
];

/** Codex's reply. Codex sends the schema to the model, but does not check the reply against it. */
export async function askCodex(task: ReadyTask, context: ReviewContext): Promise<Reply | CouldNotRun> {
  const { model, effort, readsRepository, checkout, deadline } = task;
  const session = await context.codexOptions?.() ?? [];
  if ("cause" in session) return session;
  const where = readsRepository && !checkout &&
    `The repository is at ${JSON.stringify(context.repository.root)}. Read its files by absolute path.`;
  const input = [where, await task.instructions?.(), task.prompt].filter(Boolean).join("\n\n");
  if (input.length > MAX_PROMPT_LENGTH) {
    return couldNotRun(`the prompt is longer than Codex's ${MAX_PROMPT_LENGTH} characters`, "Make the change smaller.");
  }
  const schema = await strictSchema(task.contract);
  context.progress?.(`Codex is working as ${task.agent}…`);
  Deno.mkdirSync(context.dataDir, { recursive: true });
  const dir = Deno.makeTempDirSync({ dir: context.dataDir, prefix: "reviewer-" });
  try {
    // Codex takes instructions, settings and skills from its own folder, and not from one below it.
    const cwd = checkout ? dirname(checkout) : `${dir}/empty`;
    Deno.mkdirSync(`${dir}/empty`);
    if (schema) Deno.writeTextFileSync(`${dir}/schema.json`, JSON.stringify(schema));
    const started = Date.now();
    // Managed hooks cannot be disabled, so ours look for this variable.
    const options = { cwd, env: { HARNESS_REVIEWER: "1" }, deadline };
    const [servers, sandbox] = await Promise.all([
      withoutServers(session, options),
      checkout ? confinedTo(cwd, options) : READ_ONLY,
    ]);
    const args = [
      ...ISOLATION,
      ...session.filter((option) => !(model && option.startsWith("--model="))),
      ...servers,
      ...sandbox,
      ...readsRepository || checkout ? [] : ["--disable", "shell_tool"],
      ...schema ? ["--output-schema", `${dir}/schema.json`] : [],
      ...model ? [`--model=${model}`] : [],
      ...effort ? ["-c", `model_reasoning_effort="${effort}"`] : [],
      ...["-C", cwd, "-"],
    ];
    const result = await runLimited("codex", args, { ...options, input });
    if (result === "missing") return couldNotRun("codex is not on PATH", "The user can install the Codex CLI.");
    if (result === "timed-out") return timedOut("Codex", deadline - started);
    const { reply, complaint } = readEvents(result.stdout);
    if (result.code === 0 && complaint === undefined) return reply;
    return explain(complaint ?? (result.stderr.trim().slice(-1000) || `exit code ${result.code}`));
  } finally {
    Deno.removeSync(dir, { recursive: true });
  }
}

/** The user's MCP servers run outside the sandbox, and Codex can only turn them off by name. */
async function withoutServers(session: readonly string[], options: LimitedOptions): Promise<string[]> {
  if (session.includes("--ignore-user-config")) return [];
  const profile = session.filter((option) => option.startsWith("--profile="));
  const listing = await runLimited("codex", [...profile, "mcp", "list", "--json", ...NO_EXTRAS], options);
  const servers = typeof listing === "string" ? undefined : tryParse(listing.stdout);
  if (!Array.isArray(servers)) return [];
  return ["-c", `mcp_servers={${servers.map(({ name }) => `${JSON.stringify(name)}={enabled=false}`).join(",")}}`];
}

/**
 * The options that let the reviewer's shell read only `dir`, the system's own files and Codex itself, and keep the user's
 * variables from it. Where the sandbox cannot tell where Codex lies, it only keeps the shell from writing.
 */
async function confinedTo(dir: string, options: LimitedOptions): Promise<string[]> {
  // `codex` on PATH may be a wrapper. In the sandbox, apply_patch is a link to the real program.
  const find = ["sandbox", "--", "sh", "-c", 'readlink "$(command -v apply_patch)"'];
  const found = await runLimited("codex", find, options);
  const program = typeof found === "string" ? "" : found.stdout.trim();
  const environment = ["-c", 'shell_environment_policy.inherit="core"'];
  if (!program.startsWith("/")) return [...READ_ONLY, ...environment];
  const tools = ["codex-path", "codex-resources"].map((name) => resolve(program, `../../${name}`));
  const readable = [":minimal", dir, program, ...tools].map((path) => `${JSON.stringify(path)}="read"`);
  const profile = `permissions.harness-reviewer={filesystem={${readable.join(",")}}}`;
  return ["-c", 'default_permissions="harness-reviewer"', "-c", profile, ...environment];
}

function readEvents(stdout: string): { reply: Reply; complaint?: string } {
  let reply: Reply = { kind: "reply", text: "" };
  for (const { type, item, error, usage } of stdout.split("\n").map(tryParse).filter(isFields)) {
    if (type === "item.completed" && isFields(item) && item.type === "agent_message") {
      reply = { ...reply, text: String(item.text) };
    }
    // Its input tokens include the cached ones.
    if (isFields(usage)) {
      reply = { ...reply, tokens: Number(usage.input_tokens) + Number(usage.output_tokens) || undefined };
    }
    if (type === "turn.failed") return { reply, complaint: isFields(error) ? String(error.message) : "no cause given" };
  }
  return { reply };
}

function explain(complaint: string): CouldNotRun {
  const [, cause, remedy] = FAILURES.find(([pattern]) => pattern.test(complaint)) ??
    [undefined, "Codex failed", "The user can try `codex exec hello` in a terminal to see why."];
  return couldNotRun(`${cause} (${excerpt(maskSecrets(complaint), 300)})`, remedy);
}
