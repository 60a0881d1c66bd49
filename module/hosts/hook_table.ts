// Every hook with its grant and time limit. Each host's hooks file and managed settings are generated from here.
import type { HookEvent } from "../core/event.ts";
import { shellQuote } from "../core/text.ts";
import type { Program } from "../process/spawn.ts";
import type { Host, ToolKind } from "./host.ts";
import { hostNamed, HOSTS, unknownHostNotice } from "./mod.ts";

export interface Hook {
  readonly event: HookEvent;
  /** The kind of tool whose calls start it. */
  readonly tool?: ToolKind;
  /** The host's limit, in seconds. */
  readonly timeout: number;
  /** What it may start. A hook that may start codex also gets the data folder, for the reviewer's empty directory. */
  readonly run: readonly Program[];
  /** Whether it may read the git dir beyond the store, as a scratch index needs. */
  readonly readsGitDir?: boolean;
  /** A shell test; when it fails, the hook ends before Deno starts. */
  readonly needs?: string;
  /** Whether the resident worker may have answered ahead of it. */
  readonly clearable?: boolean;
  readonly statusMessage?: string;
}

const LONG = 1800;
/** How many seconds before the host's limit a supervised hook is given up. Deno gives up sooner, if it can. */
const MARGIN = 5;
const afterCommand = {
  tool: "command",
  timeout: LONG,
  run: ["git"],
  readsGitDir: true,
  needs: "harness_has after || harness_has checkout || harness_changed_files",
} as const;

export const HOOKS = {
  "session-start": { event: "SessionStart", timeout: 120, run: ["git"], readsGitDir: true },
  "prompt": { event: "UserPromptSubmit", timeout: 60, run: ["git", "gh"], readsGitDir: true },
  "command": {
    event: "PreToolUse",
    tool: "command",
    timeout: LONG,
    run: ["git", "gh", "codex"],
    readsGitDir: true,
    clearable: true,
    statusMessage: "Harness: checking the command",
  },
  "edit": {
    event: "PreToolUse",
    tool: "edit",
    timeout: LONG,
    run: ["git", "codex"],
    readsGitDir: true,
    clearable: true,
  },
  "read": { event: "PreToolUse", tool: "read", timeout: 60, run: ["git"] },
  "agent-launch": { event: "PreToolUse", tool: "agent", timeout: 120, run: ["git", "gh"], readsGitDir: true },
  "permission": { event: "PermissionRequest", tool: "command", timeout: 60, run: ["git"] },
  "command-done": { event: "PostToolUse", ...afterCommand, clearable: true },
  "command-failed": { event: "PostToolUseFailure", ...afterCommand },
  "edit-done": {
    event: "PostToolUse",
    tool: "edit",
    timeout: 120,
    run: ["git"],
    clearable: true,
    statusMessage: "Harness: formatting",
  },
  "agent-launched": { event: "PostToolUse", tool: "agent", timeout: LONG, run: ["git"], readsGitDir: true },
  "plan-accepted": { event: "PostToolUse", tool: "plan", timeout: 120, run: ["git"], readsGitDir: true },
  "agent-stop": { event: "SubagentStop", timeout: LONG, run: ["git"], readsGitDir: true },
  "stop": {
    event: "Stop",
    timeout: LONG,
    run: ["git", "codex"],
    readsGitDir: true,
    statusMessage: "Harness: running checks and gates",
  },
} as const satisfies Record<string, Hook>;

export type HookName = keyof typeof HOOKS;

/** The hooks that a host has the events and tools for. */
export function hooksOf({ events, tools }: Host): [HookName, Hook][] {
  return (Object.entries(HOOKS) as [HookName, Hook][])
    .filter(([, { event, tool }]) => events.includes(event) && (!tool || tools[tool]));
}

/** The yaml package would print its tokens to stdout if it saw these. */
const HIDDEN_VARIABLES = "LOG_STREAM,LOG_TOKENS";

/** The arguments of `deno` up to the script, with the hook's grant. hooks/locate.sh sets the variables in them. */
export function denoArguments(hook: Hook, writesData: boolean = hook.run.includes("codex")): string {
  const write = ["$grant_store", ...writesData ? ["$grant_data"] : []];
  const read = [...write, ...hook.readsGitDir ? ["$grant_git"] : [], "$grant_plugin"];
  const variables = [
    "HOME,TMPDIR",
    ...HOSTS.map(({ variables }) => variables.settings),
    ...HOSTS.flatMap(({ variables }) => [variables.attended ?? [], variables.own ?? []].flat()),
    "GH_REPO,HARNESS_HANDOVER,LD_*,DYLD_*",
  ];
  return 'run -q --no-prompt $harness_flags --config "$harness_root/deno.json" ' +
    `--allow-read="${read.join(",")}" --allow-write="${write.join(",")}" --allow-run=${hook.run.join(",")} ` +
    `--allow-env="${variables.join(",")}" --ignore-env=${HIDDEN_VARIABLES}`;
}

/**
 * The hook's command line, for a POSIX shell. Without `pluginRoot` it takes the plugin's folder from the host.
 *
 * Running sessions and managed settings keep the lines of an earlier release, so the files in hooks/ that a line names
 * must stay, and must go on accepting its arguments and its grant.
 */
export function commandLine(name: HookName, hostName: string, pluginRoot?: string): string {
  const hook: Hook = HOOKS[name];
  const host = hostNamed(hostName);
  const script = hook.event.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase();
  // Exit code 2 refuses a call, but would send a stopping agent back without end.
  const gone = `echo "harness: the plugin is missing from $harness_root. Restart the session, or run setup again." >&2`;
  const work = [
    '. "$harness_root/hooks/locate.sh"',
    ...hook.needs ? [`${hook.needs} || exit 0`] : [],
    `deno ${denoArguments(hook)} ` +
    `"$harness_root/hooks/${script}.ts" ${host.name} ${name} ${hook.timeout} "$@" || harness_failed ${hook.event}`,
  ].join("; ");
  const isSupervised = host.failsOpen !== undefined && hook.event === "PreToolUse";
  const first = `"$harness_root/hooks/${isSupervised ? "supervise" : "locate"}.sh"`;
  return [
    `harness_root=${pluginRoot ? shellQuote(pluginRoot) : `"$${host.variables.pluginRoot}"`}`,
    ...pluginRoot ? [] : [inUnknownHost(host, hook)],
    `[ -f ${first} ] || { ${gone}; exit ${hook.event === "PreToolUse" ? 2 : 1}; }`,
    ...hook.tool === "read" ? ['. "$harness_root/hooks/reads.sh"'] : [],
    ...Object.entries(host.failsOpen ?? {}).map(([name, format]) => `harness_${name}=${shellQuote(format)}`),
    ...host.prelude(name, hook, pluginRoot === undefined),
    isSupervised ? `harness_work() { ${work}; }; harness_limit=${hook.timeout - MARGIN}; . ${first}` : work,
  ].join("; ");
}

/** Ends the hook with a notice in a program that has loaded the host's hooks file. It may not even say where that is. */
function inUnknownHost({ lookalikes }: Host, { event }: Hook): string {
  const systemMessage = unknownHostNotice();
  // Without a terminal, such a program may show the user only what the agent says.
  const hookSpecificOutput = event === "UserPromptSubmit"
    ? { hookEventName: event, additionalContext: `${systemMessage} Tell the user, unless you already have.` }
    : undefined;
  const notice = shellQuote(JSON.stringify({ systemMessage, hookSpecificOutput }));
  return `if [ -z "$harness_root" ]${lookalikes ? ` || ${lookalikes.test}` : ""}; then echo ${notice}; exit 0; fi`;
}

interface HookHandler {
  readonly type: "command";
  readonly command: string;
  readonly timeout: number;
  readonly onFailure?: "block";
  readonly statusMessage?: string;
}

export type HookGroups = Partial<Record<HookEvent, { readonly matcher?: string; readonly hooks: HookHandler[] }[]>>;

/** The value of `hooks` in a hooks file of the usual shape. */
export function hookGroups(hostName: string, pluginRoot?: string): HookGroups {
  const host = hostNamed(hostName);
  const groups: HookGroups = {};
  for (const [name, { event, tool, timeout, statusMessage }] of hooksOf(host)) {
    const line = commandLine(name, hostName, pluginRoot);
    const command = host.wrapCommand?.(line) ?? line;
    const onFailure = event === "PreToolUse" ? "block" : undefined;
    const handler: HookHandler = { type: "command", command, timeout, onFailure, statusMessage };
    (groups[event] ??= []).push({ matcher: tool && host.tools[tool], hooks: [handler] });
  }
  return groups;
}
