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

/** A hook's `$`. */
export interface Engine {
  readonly process: Processes;
  readonly session: { id(): Promise<string>; cwd(): Promise<string> };
  readonly clock: { every(ms: number, action: () => void): void };
  readonly agent: { list(): Promise<readonly { readonly type: string; readonly status: string }[]> };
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

interface Events {
  "session.start": { readonly cwd: string; readonly isInteractive: boolean };
  "tool.call": ToolCall;
  "classic.UserPromptSubmit": Classic;
  "classic.PostToolUse": ToolResult;
  "classic.PostToolUseFailure": Classic;
  "classic.Stop": Classic;
  "classic.SubagentStop": Classic;
}

type Hook<Input> = ($: Engine, event: Input, next: (event: Input) => Promise<unknown>) => Promise<unknown>;

export interface On {
  <Name extends keyof Events>(name: Name, hook: Hook<Events[Name]>): void;
  (name: "tool.call", matcher: { readonly tool: readonly string[] }, hook: Hook<ToolCall>): void;
}
