// Claude Code's hooks module. It saves the command hooks their work, and runs the agents that they ask for. It decides
// none of the session's own calls: what the worker finds reaches the host through the command hook (hooks/cleared.sh).
//
// The host loads this file and its imports itself: they can use no `Deno`, no package and no dynamic import.
import { ModeTracker } from "./permission_mode.ts";
import { Agents, READ_TOOLS } from "./hosts/claude/resident/agents.ts";
import { Client } from "./hosts/claude/resident/client.ts";
import type { AgentHost, Classic, Engine, On, Processes } from "./hosts/claude/resident/host_api.ts";
import { asHookInput, hookBefore, TOOLS } from "./hosts/claude/resident/tool_input.ts";

const STATUS_INTERVAL_MS = 1000;

export function register(on: On): void {
  const modes = new ModeTracker();
  let client: Client | undefined;
  let agents: Agents | undefined;

  on("session.start", async ($, event, next) => {
    const opening = !agents && openMailbox($, agents = new Agents(agentHostOf($)));
    client ??= new Client(processesOf($));
    client.start(event.cwd);
    if (event.isInteractive) showStatus($, client, modes);
    await opening;
    return await next(event);
  });

  on("turn.complete", async (_$, event, next) => {
    await agents?.onTurnEnd(event);
    return await next(event);
  });

  // In auto mode the report would otherwise reach the main agent.
  on(
    "agent.report",
    async (_$, event, next) =>
      await agents?.takeReport(event.agentId, event.text)
        ? { consumed: "Harness reads this report" }
        : await next(event),
  );

  on("tool.check", { tool: READ_TOOLS, agentId: /./ }, async (_$, event, next) => {
    const usual = await next(event);
    return await agents?.judgeRead(event, usual) ?? usual;
  });

  on("tool.call", { tool: TOOLS }, async ($, event, next) => {
    const { tool, tool_use_id, agentId, requestMeta: _hostsOwn, ...input } = event;
    const tool_input = asHookInput(tool, input);
    const [session_id, cwd] = await Promise.all([$.session.id(), $.session.cwd()]);
    const mode = modes.modeOf(session_id, agentId);
    const permission_mode = mode === "unknown" ? undefined : mode;
    const payload = { session_id, cwd, permission_mode, agent_id: agentId, tool_name: tool, tool_input, tool_use_id };
    await client?.ask(cwd, { kind: "call", hook: hookBefore(tool), payload, extraLength: 0 });
    return await next(event).finally(() => agents?.onCallEnd(tool_use_id));
  });

  on("classic.PostToolUse", async (_$, event, next) => {
    modes.note(event);
    const { tool_response, ...payload } = event;
    if (TOOLS.includes(event.tool_name) && hookBefore(event.tool_name) === "edit") {
      const extraLength = JSON.stringify(tool_response ?? null).length;
      await client?.ask(event.cwd, { kind: "call", hook: "edit-done", payload, extraLength });
    }
    return await next(event);
  });

  function noted(event: Classic): Classic {
    modes.note(event);
    return event;
  }
  on("classic.UserPromptSubmit", (_$, event, next) => next(noted(event)));
  on("classic.PostToolUseFailure", (_$, event, next) => next(noted(event)));
  on("classic.Stop", (_$, event, next) => next(noted(event)));
  on("classic.SubagentStop", (_$, event, next) => {
    if (event.agent_id) modes.forget(event.session_id, event.agent_id);
    return next(event);
  });
}

/** Wraps each function, since the host refuses a module that passes `$.process` around as a value. */
function processesOf($: Engine): Processes {
  return {
    hookEnv: () => $.process.hookEnv(),
    open: (request) => $.process.open(request),
    send: (args) => $.process.send(args),
    read: (args) => $.process.read(args),
    close: (args) => $.process.close(args),
  };
}

function agentHostOf($: Engine): AgentHost {
  return {
    pluginRoot: () => $.plugin.root,
    register: (type) => $.agent.register(type),
    spawn: (agent) => $.agent.spawn(agent),
    stop: async (task_id) => void await $.tool.call({ tool: "TaskStop", task_id }),
    after: (ms, action) => $.clock.after(ms, action),
    read: (path) => $.fs.read(path),
    write: (path, text) => $.fs.write(path, text),
  };
}

async function openMailbox($: Engine, agents: Agents): Promise<void> {
  try {
    // Without background agents, a spawn would not tell the agent's id while it runs.
    if (!(await $.agent.limits()).isBackgroundEnabled) return;
    const mailbox = await agents.open(processesOf($));
    await $.env.set("HARNESS_MAILBOX", mailbox);
  } catch { /* Hooks then find no mailbox, and ask the main agent to launch their agents. */ }
}

function showStatus($: Engine, client: Client, modes: ModeTracker): void {
  let shown: string | undefined;
  let busy = false;

  async function refresh(): Promise<void> {
    const [session, cwd, all] = await Promise.all([$.session.id(), $.session.cwd(), $.agent.list()]);
    const agents = all.filter(({ status }) => status === "running").map(({ type }) => type.replace(/--\w+$/, ""));
    const planMode = modes.modeOf(session) === "plan";
    const reply = await client.ask(cwd, { kind: "status", session, planMode, agents });
    const text = reply.kind === "status" ? reply.text : undefined;
    if (text !== shown) $.ui.status(shown = text);
  }

  $.clock.every(STATUS_INTERVAL_MS, () => {
    if (busy) return;
    busy = true;
    refresh().catch(() => {}).then(() => busy = false);
  });
}
