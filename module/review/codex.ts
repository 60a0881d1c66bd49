// One question through `codex exec`: read-only, in an empty folder, with no hooks, plugins, MCP servers or subagents.
//
//   const result = await runCodex({ prompt, schema: FINDINGS_SCHEMA, timeoutMs }, context);
//   if (result.kind === "could-not-run") … result.cause, result.remedy; else … result.text
//
// Codex does not check a reply against the schema, so the caller must. Only hooks that may run codex, and a person's
// `harness`, can call this: it cannot start inside Codex's own sandbox.
import type { Context } from "../gate.ts";
import { maskSecrets } from "../scan/mask.ts";
import { excerpt } from "../core/text.ts";
import { type CouldNotRun, couldNotRun } from "../core/outcome.ts";
import { type LimitedOptions, runLimited } from "../process/limited.ts";
import { isFields, tryParse } from "../core/json.ts";

export interface CodexRequest {
  readonly prompt: string;
  /** A JSON Schema for strict mode; see `strictObject`. */
  readonly schema?: object;
  readonly model?: string;
  /** Gives the model a read-only shell, and tells it where the repository is. Otherwise it has the prompt alone. */
  readonly readRepository?: boolean;
  /** The context's deadline also holds. */
  readonly timeoutMs: number;
}

export type CodexResult = { readonly kind: "reply"; readonly text: string } | CouldNotRun;

const MAX_PROMPT_LENGTH = 1024 * 1024;

const NO_EXTRAS = [
  ...["hooks", "plugins", "apps", "unbounded_connection_retries"].flatMap((feature) => ["--disable", feature]),
  // The data folder may lie in a repository, such as one of dotfiles.
  ...["-c", "project_root_markers=[]"],
];

const ISOLATION = [
  ...["exec", "--json", "--sandbox", "read-only", "--ephemeral", "--skip-git-repo-check", ...NO_EXTRAS],
  ...['approval_policy="never"', "agents.enabled=false", 'web_search="disabled"', "notify=[]"]
    .flatMap((setting) => ["-c", setting]),
];

const RETRY = "Try again later.";

/** The first pattern that matches Codex's complaint names the failure. */
const FAILURES: readonly (readonly [pattern: RegExp, cause: string, remedy: string])[] = [
  [/status 401|not logged in|refresh token|sign in again/i, "Codex is logged out", "The user can run `codex login`."],
  [/Missing environment variable/i, "Codex lacks its provider's key", "The user can set it and restart the host."],
  [/usage limit|quota/i, "Codex is out of quota", "The user can add credit, or wait until the limit resets."],
  [/\b429\b|rate limit/i, "Codex is rate-limited", RETRY],
  [/context.(?:window|length)/i, "the prompt is too long for Codex's model", "The user can choose a larger model."],
  [/high demand|status 5\d\d/i, "Codex's server is failing", RETRY],
  [
    /Connection failed|waiting for network|error sending request/i,
    "Codex cannot reach its server",
    "Check the network.",
  ],
  [/unknown (?:feature|config)|unexpected argument/i, "this Codex lacks an option", "The user can upgrade Codex."],
];

export async function runCodex(request: CodexRequest, context: Context): Promise<CodexResult> {
  const { schema, model, readRepository, timeoutMs } = request;
  const where = readRepository && context.repository
    ? `The repository is at ${JSON.stringify(context.repository.root)}. Read its files by absolute path.\n\n`
    : "";
  const input = where + request.prompt;
  if (input.length > MAX_PROMPT_LENGTH) {
    return couldNotRun(`the prompt is longer than Codex's ${MAX_PROMPT_LENGTH} characters`, "Make the change smaller.");
  }
  Deno.mkdirSync(context.dataDir, { recursive: true });
  const dir = Deno.makeTempDirSync({ dir: context.dataDir, prefix: "reviewer-" });
  try {
    Deno.mkdirSync(`${dir}/empty`);
    if (schema) Deno.writeTextFileSync(`${dir}/schema.json`, JSON.stringify(schema));
    const started = Date.now();
    const deadline = Math.min(context.deadline, started + timeoutMs);
    // Managed hooks cannot be disabled, so ours look for this variable.
    const options = { cwd: `${dir}/empty`, env: { HARNESS_REVIEWER: "1" }, deadline };
    const args = [
      ...ISOLATION,
      ...await withoutServers(options),
      ...readRepository ? [] : ["--disable", "shell_tool"],
      ...schema ? ["--output-schema", `${dir}/schema.json`] : [],
      ...model ? [`--model=${model}`] : [],
      ...["-C", `${dir}/empty`, "-"],
    ];
    const result = await runLimited("codex", args, { ...options, input });
    if (result === "missing") return couldNotRun("codex is not on PATH", "The user can install the Codex CLI.");
    if (result === "timed-out") {
      const seconds = Math.max(0, Math.round((deadline - started) / 1000));
      return couldNotRun(`Codex timed out after ${seconds} s`, "Try again: finished work is kept.");
    }
    const { reply, complaint } = readEvents(result.stdout);
    if (result.code === 0 && complaint === undefined) return { kind: "reply", text: reply };
    return explain(complaint ?? (result.stderr.trim().slice(-1000) || `exit code ${result.code}`));
  } finally {
    Deno.removeSync(dir, { recursive: true });
  }
}

/** The user's MCP servers run outside the sandbox, and Codex can only turn them off by name. */
async function withoutServers(options: LimitedOptions): Promise<string[]> {
  const listing = await runLimited("codex", ["mcp", "list", "--json", ...NO_EXTRAS], options);
  const servers = typeof listing === "string" ? undefined : tryParse(listing.stdout);
  if (!Array.isArray(servers)) return [];
  return ["-c", `mcp_servers={${servers.map(({ name }) => `${JSON.stringify(name)}={enabled=false}`).join(",")}}`];
}

function readEvents(stdout: string): { reply: string; complaint?: string } {
  let reply = "";
  for (const { type, item, error } of stdout.split("\n").map(tryParse).filter(isFields)) {
    if (type === "item.completed" && isFields(item) && item.type === "agent_message") reply = String(item.text);
    if (type === "turn.failed") return { reply, complaint: isFields(error) ? String(error.message) : "no cause given" };
  }
  return { reply };
}

function explain(complaint: string): CouldNotRun {
  const [, cause, remedy] = FAILURES.find(([pattern]) => pattern.test(complaint)) ??
    [undefined, "Codex failed", "The user can try `codex exec hello` in a terminal to see why."];
  return couldNotRun(`${cause} (${excerpt(maskSecrets(complaint), 300)})`, remedy);
}
