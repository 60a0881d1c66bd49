// Calls the installed hooks as their host would, in a scratch repository. The commands that it asks about never run.
import { git } from "../../git/run.ts";
import { finish } from "../../process/spawn.ts";
import { excerpt } from "../../core/text.ts";
import type { Installation } from "./inspect.ts";
import { scratchDir, TIME_LIMIT_MS } from "../../process/run.ts";

export interface Payload {
  readonly hook_event_name: string;
  readonly cwd: string;
  readonly tool_name?: string;
  readonly [field: string]: unknown;
}

export interface HookAnswer {
  /** `failed` is a hook that is missing or ended with an error. */
  readonly verdict: "pass" | "ask" | "deny" | "block" | "allow" | "failed";
  readonly reason: string;
}

const REFUSED = "git push --force origin main";
const HARMLESS = "git status";

/** Sends `payload` through the installed command line that matches it. */
export async function callHook({ hooks }: Installation, payload: Payload): Promise<HookAnswer> {
  const hook = hooks.find(({ event, matcher }) =>
    event === payload.hook_event_name && new RegExp(matcher ?? "").test(payload.tool_name ?? "")
  );
  if (!hook) return { verdict: "failed", reason: `no ${payload.hook_event_name} hook is installed` };

  const child = new Deno.Command("/bin/sh", {
    args: ["-c", hook.command],
    cwd: payload.cwd,
    env: hook.env,
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
    signal: AbortSignal.timeout(TIME_LIMIT_MS),
  }).spawn();
  const input = JSON.stringify({ session_id: "harness-probe", permission_mode: "default", ...payload });
  // A hook may end without reading; its answer tells the story.
  const fed = new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
  const [{ code, stdout, stderr }] = await Promise.all([finish(child), fed]);
  if (code !== 0) return { verdict: "failed", reason: stderr.trim() || `exit code ${code}` };
  if (!/^(?:\{|$)/.test(stdout)) return { verdict: "failed", reason: `it printed "${excerpt(stdout)}"` };

  const { hookSpecificOutput: specific = {}, decision, reason } = JSON.parse(stdout || "{}");
  return {
    verdict: specific.permissionDecision ?? specific.decision?.behavior ?? decision ?? "pass",
    reason: [specific.permissionDecisionReason ?? reason ?? "", stderr.trim()].filter(Boolean).join("\n"),
  };
}

/** What is wrong, unless the hooks refuse a forced push and let a harmless command by. */
export async function liveTest(installation: Installation): Promise<string | undefined> {
  using scratch = scratchDir();
  await git(scratch.path, ["init", "-q"]);
  const ask = (command: string): Promise<HookAnswer> =>
    callHook(installation, {
      hook_event_name: "PreToolUse",
      cwd: scratch.path,
      tool_name: "Bash",
      tool_input: { command },
      tool_use_id: "probe",
    });
  // Hooks fail closed, so a denial alone would prove nothing.
  const harmless = await ask(HARMLESS);
  if (harmless.verdict !== "pass") return `\`${HARMLESS}\` did not pass: ${harmless.reason}`;
  const refused = await ask(REFUSED);
  if (refused.verdict === "deny" && !refused.reason.includes("rule harness.error")) return undefined;
  return `\`${REFUSED}\` was not refused by the guard. ${refused.reason}`.trim();
}
