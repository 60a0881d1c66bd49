// Calls the installed hooks as their host would. The commands that it asks about never run.
import { excerpt } from "../../core/text.ts";
import { git } from "../../git/run.ts";
import type { HookAnswer, InstalledHook } from "../../hosts/host.ts";
import type { HostPlace } from "../../hosts/shared/places.ts";
import { run, scratchDir } from "../../process/run.ts";

interface TestCall {
  readonly cwd: string;
  /** Without one, the call creates a file. */
  readonly command?: string;
  readonly env?: Readonly<Record<string, string>>;
}

const REFUSED = "git push --force origin main";
const HARMLESS = "git status";

/** Sends a tool call through the installed command line that matches it. */
export async function callHook(
  { host, setup }: HostPlace,
  hooks: readonly InstalledHook[],
  { cwd, command, env }: TestCall,
): Promise<HookAnswer> {
  const call = setup.testPayload(cwd, command);
  const hook = hooks.find(({ event, matcher }) =>
    event === "PreToolUse" && new RegExp(matcher ?? "").test(call.tool_name)
  );
  if (!hook) return { verdict: "failed", reason: `no hook is installed for ${call.tool_name}` };

  const common = { hook_event_name: "PreToolUse", session_id: "harness-probe", tool_use_id: "probe", cwd };
  const options = { cwd, env: { ...hook.env, ...env }, input: JSON.stringify({ ...common, ...call }) };
  const { code, stdout, stderr } = await run(["/bin/sh", "-c", hook.command], options);
  if (code !== 0) return { verdict: "failed", reason: stderr.trim() || `exit code ${code}` };
  if (!/^(?:\{|$)/.test(stdout)) return { verdict: "failed", reason: `it printed "${excerpt(stdout)}"` };
  const { verdict, reason } = (await host.loadOutput()).readOutput(stdout || "{}");
  return { verdict, reason: `${reason}\n${stderr}`.trim() };
}

/** Checks that the hooks refuse a forced push and pass a harmless command. Returns what is wrong, if anything. */
export async function testGuard(place: HostPlace, hooks: readonly InstalledHook[]): Promise<string | undefined> {
  using scratch = scratchDir();
  await git(scratch.path, ["init", "-q"]);
  // Hooks fail closed, so a denial alone would prove nothing.
  const harmless = await callHook(place, hooks, { cwd: scratch.path, command: HARMLESS });
  if (harmless.verdict !== "pass") return `\`${HARMLESS}\` did not pass: ${harmless.reason}`;
  const refused = await callHook(place, hooks, { cwd: scratch.path, command: REFUSED });
  if (refused.verdict === "deny" && !refused.reason.includes("rule harness.error")) return undefined;
  return `\`${REFUSED}\` was not refused by the guard. ${refused.reason}`.trim();
}
