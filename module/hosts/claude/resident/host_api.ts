// The part of Claude Code's hooks-module API that Harness uses. The host's own declarations are not published.

/** A child process that the host holds open. */
export interface ChildToken {
  readonly token: unknown;
}

export type Piece = { readonly stream: "stdout" | "stderr"; readonly text: string } | { readonly exit: unknown };

export interface ChildRequest {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
}

export interface Processes {
  /** The variables that the plugin's command hooks get. */
  hookEnv(): Promise<Record<string, string>>;
  open(request: ChildRequest): Promise<ChildToken>;
  send(args: ChildToken & { readonly text: string }): Promise<void>;
  read(args: ChildToken): Promise<Piece>;
  close(args: ChildToken): Promise<void>;
}

export interface Spawn {
  readonly subagentType: string;
  readonly description: string;
  readonly prompt: string;
  readonly model?: string;
  readonly cwd: string;
}

/** The fields of an agent's file. */
export interface AgentType {
  readonly name: string;
  readonly description: string;
  readonly prompt: string;
  readonly tools: readonly string[];
  readonly omitClaudeMd: true;
  readonly effort: string;
}

/** What running agents needs of the host. */
export interface AgentHost {
  pluginRoot(): string;
  register(type: AgentType): Promise<{ readonly agent: string; dispose(): Promise<void> }>;
  /** Gives no id when the host refuses. */
  spawn(agent: Spawn): Promise<{ readonly agentId?: string }>;
  stop(agentId: string): Promise<void>;
  after(ms: number, action: () => void): void;
  read(path: string): Promise<string>;
  write(path: string, text: string): Promise<void>;
}

/** A hook's `$`. */
export interface Engine {
  readonly plugin: { readonly root: string };
  readonly process: Processes;
  readonly session: { id(): Promise<string>; cwd(): Promise<string> };
  readonly clock: Pick<AgentHost, "after"> & { every(ms: number, action: () => void): void };
  readonly agent: Pick<AgentHost, "spawn" | "register"> & {
    limits(): Promise<{ readonly isBackgroundEnabled: boolean }>;
    list(): Promise<readonly { readonly type: string; readonly status: string }[]>;
  };
  readonly tool: { call(call: { readonly tool: "TaskStop"; readonly task_id: string }): Promise<unknown> };
  readonly fs: Pick<AgentHost, "read" | "write">;
  readonly env: { set(name: string, value: string): Promise<unknown> };
  readonly ui: { status(text: string | undefined): void };
}

/** The tool's arguments lie beside the other fields. */
export interface ToolCall {
  readonly tool: string;
  readonly tool_use_id: string;
  readonly agentId?: string;
  readonly [argument: string]: unknown;
}

/** A command hook's payload. */
export interface Classic {
  readonly session_id: string;
  readonly cwd: string;
  readonly permission_mode?: string;
  readonly agent_id?: string;
}

export interface ToolResult extends Classic {
  readonly tool_name: string;
  readonly tool_input: unknown;
  readonly tool_use_id: string;
  readonly tool_response: unknown;
}

/** The end of a turn of the main agent, or of a subagent's run. */
export interface TurnEnd {
  readonly agentId?: string;
  readonly reason: "answer" | "aborted" | "refusal" | "error";
  readonly answer: string;
  readonly usage?: Readonly<Record<string, unknown>>;
}

/** The permission check of a call of Read, Grep or Glob. */
export interface ReadCheck {
  readonly agentId?: string;
  readonly tool: string;
  readonly input: { readonly file_path?: string; readonly path?: string; readonly pattern?: string };
}

export interface Verdict {
  readonly decision: "allow" | "ask" | "deny";
  readonly reason?: string;
  /** The rule in the user's settings that decided, if one did. */
  readonly rule?: string;
}

interface Events {
  "session.start": { readonly cwd: string; readonly isInteractive: boolean };
  "tool.call": ToolCall;
  "turn.complete": TurnEnd;
  "agent.report": { readonly agentId: string; readonly text: string };
  "classic.UserPromptSubmit": Classic;
  "classic.PostToolUse": ToolResult;
  "classic.PostToolUseFailure": Classic;
  "classic.Stop": Classic;
  "classic.SubagentStop": Classic;
}

type Hook<Input, Output = unknown> = (
  $: Engine,
  event: Input,
  next: (event: Input) => Promise<Output>,
) => Promise<Output>;

/** The host calls a hook only for events whose fields match these. */
type Matcher = Readonly<Record<string, readonly string[] | RegExp>>;

export interface On {
  <Name extends keyof Events>(name: Name, hook: Hook<Events[Name]>): void;
  (name: "tool.call", matcher: Matcher, hook: Hook<ToolCall>): void;
  (name: "tool.check", matcher: Matcher, hook: Hook<ReadCheck, Verdict>): void;
}
