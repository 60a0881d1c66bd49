// Every hook with its grant and time limit. hooks/hooks.json, hooks/codex.json and the managed hooks come from here.
import type { Program } from "../process/spawn.ts";
import { shellQuote } from "../core/text.ts";
import type { HookEvent, Host } from "../core/event.ts";
import { TOOL_PATTERNS } from "./tools.ts";

export interface Hook {
  readonly event: HookEvent;
  readonly matcher?: string;
  /** Default: both. */
  readonly only?: Host;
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
const { command, edit, agent } = TOOL_PATTERNS;
const afterCommand = {
  matcher: command,
  timeout: LONG,
  run: ["git"],
  readsGitDir: true,
  needs: "harness_has after || harness_has checkout",
} as const;

export const HOOKS = {
  "session-start": { event: "SessionStart", timeout: 120, run: ["git"], readsGitDir: true },
  "prompt": { event: "UserPromptSubmit", timeout: 60, run: ["git"], readsGitDir: true },
  "command": {
    event: "PreToolUse",
    matcher: command,
    timeout: LONG,
    run: ["git", "gh", "codex"],
    readsGitDir: true,
    clearable: true,
    statusMessage: "Harness: checking the command",
  },
  "edit": { event: "PreToolUse", matcher: edit, timeout: LONG, run: ["git"], readsGitDir: true, clearable: true },
  "agent-launch": {
    event: "PreToolUse",
    matcher: agent,
    only: "claude",
    timeout: 120,
    run: ["git", "gh"],
    readsGitDir: true,
  },
  "permission": { event: "PermissionRequest", matcher: command, timeout: 60, run: ["git"] },
  "command-done": { event: "PostToolUse", ...afterCommand, clearable: true },
  "command-failed": { event: "PostToolUseFailure", only: "claude", ...afterCommand },
  "edit-done": {
    event: "PostToolUse",
    matcher: edit,
    timeout: 120,
    run: ["git"],
    clearable: true,
    statusMessage: "Harness: formatting",
  },
  "agent-launched": {
    event: "PostToolUse",
    matcher: agent,
    only: "claude",
    timeout: LONG,
    run: ["git"],
    readsGitDir: true,
  },
  "agent-stop": { event: "SubagentStop", only: "claude", timeout: LONG, run: ["git"], readsGitDir: true },
  "stop": {
    event: "Stop",
    timeout: LONG,
    run: ["git", "codex"],
    readsGitDir: true,
    statusMessage: "Harness: running checks and gates",
  },
} as const satisfies Record<string, Hook>;

export type HookName = keyof typeof HOOKS;

const VARIABLES = "HOME,TMPDIR,CLAUDE_CONFIG_DIR,CODEX_HOME,CLAUDE_CODE_SESSION_ATTENDED,HARNESS_HANDOVER,LD_*,DYLD_*";
/** The yaml package would print its tokens to stdout if it saw these. */
const HIDDEN_VARIABLES = "LOG_STREAM,LOG_TOKENS";

/** The permission flags of a hook. hooks/locate.sh sets the variables in them. */
function grantOf(hook: Hook, writesData: boolean = hook.run.includes("codex")): string {
  const write = ["$grant_store", ...writesData ? ["$grant_data"] : []];
  const read = [
    ...write,
    ...hook.readsGitDir ? ["$grant_git"] : [],
    "$grant_plugin",
  ];
  return `--allow-read="${read.join(",")}" --allow-write="${write.join(",")}" --allow-run=${hook.run.join(",")} ` +
    `--allow-env="${VARIABLES}" --ignore-env=${HIDDEN_VARIABLES}`;
}

const LOCATE = '. "$harness_root/hooks/locate.sh"';
const RUN = 'run -q --no-prompt $harness_flags --config "$harness_root/deno.json"';

/** The hook's command line, for a POSIX shell. Without `pluginRoot` it takes the plugin's folder from the host. */
export function commandLine(name: HookName, host: Host, pluginRoot?: string): string {
  const hook: Hook = HOOKS[name];
  const variable = host === "claude" ? "CLAUDE_PLUGIN_ROOT" : "PLUGIN_ROOT";
  const script = hook.event.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase();
  // Exit code 2 refuses a call, but would send a stopping agent back without end.
  const gone = `echo "harness: the plugin is missing from $harness_root. Restart the session, or run setup again." >&2`;
  return [
    `harness_root=${pluginRoot ? shellQuote(pluginRoot) : `"$${variable}"`}`,
    `[ -f "$harness_root/hooks/locate.sh" ] || { ${gone}; exit ${hook.event === "PreToolUse" ? 2 : 1}; }`,
    ...hook.clearable && host === "claude" ? [`harness_hook=${name}`, '. "$harness_root/hooks/cleared.sh"'] : [],
    LOCATE,
    ...hook.needs ? [`${hook.needs} || exit 0`] : [],
    `deno ${RUN} ${grantOf(hook)} ` +
    `"$harness_root/hooks/${script}.ts" ${host} ${name} ${hook.timeout} "$@" || harness_failed ${hook.event}`,
  ].join("; ");
}

export const LOCATOR_LINE = '. "$CLAUDE_PLUGIN_ROOT/hooks/locator.sh"';

/**
 * The optimising compilers cost the worker more memory than they save it time. Compiled code is cached for one set of
 * V8 flags, so the worker leaves the cache to the hooks.
 */
const SMALL = "--no-code-cache --v8-flags=--lazy,--optimize-for-size,--no-opt,--no-maglev,--expose-gc";

/** The resident worker's command line. It has the command hook's grant, less the programs that only slow work needs. */
export function workerLine(): string {
  const grant = grantOf({ ...HOOKS.command, run: ["git"] }, true);
  return `harness_root="$CLAUDE_PLUGIN_ROOT"; ${LOCATE}; harness_fetch && exec "$harness_deno" ${RUN} ${SMALL} ${grant} ` +
    `"$harness_root/hooks/worker.ts" "$CLAUDE_PID" claude command ${HOOKS.command.timeout} "$@"`;
}

export interface HookHandler {
  readonly type: "command";
  readonly command: string;
  readonly timeout: number;
  readonly onFailure?: "block";
  readonly statusMessage?: string;
}

export type HookGroups = Partial<Record<HookEvent, { readonly matcher?: string; readonly hooks: HookHandler[] }[]>>;

/** The value of `hooks` in a host's hooks file. */
export function hookGroups(host: Host, pluginRoot?: string): HookGroups {
  const groups: HookGroups = {};
  for (const [name, hook] of Object.entries(HOOKS) as [HookName, Hook][]) {
    if (hook.only && hook.only !== host) continue;
    const line = commandLine(name, host, pluginRoot);
    const handler: HookHandler = {
      type: "command",
      // Codex uses the user's own shell, which need not be a POSIX one.
      command: host === "codex" ? `exec /bin/sh -c ${shellQuote(line)}` : line,
      timeout: hook.timeout,
      onFailure: hook.event === "PreToolUse" ? "block" : undefined,
      statusMessage: hook.statusMessage,
    };
    (groups[hook.event] ??= []).push({ matcher: hook.matcher, hooks: [handler] });
  }
  return groups;
}
