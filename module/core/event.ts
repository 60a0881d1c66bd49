/** The events that Harness hooks, by the names that most hosts give them. */
export type HookEvent =
  | "SessionStart"
  | "UserPromptSubmit"
  | "PreToolUse"
  | "PermissionRequest"
  | "PostToolUse"
  | "PostToolUseFailure"
  | "SubagentStop"
  | "Stop";

export interface EventBase {
  readonly session: string;
  /** Absolute. For a command, where it starts. */
  readonly cwd: string;
  /** The host's id for the tool call; "" outside one. */
  readonly call: string;
  /** Set inside a subagent. */
  readonly agent?: { readonly id: string; readonly type: string };
  /** The path of the session's transcript, where the host keeps one. */
  readonly transcript?: string;
  /** The session's model, where the host names it. */
  readonly model?: string;
  readonly planMode: boolean;
  /** Whether a person is there to answer a question. */
  readonly canAsk: boolean;
}

interface CommandFields {
  readonly command: string;
  readonly dialect: "posix" | "powershell";
  /** Set when the host reports the call's end as soon as the command has started. */
  readonly background?: boolean;
}

interface EditFields {
  /** Absolute and normalised: every file that is created, changed, moved or removed. */
  readonly paths: readonly string[];
  /** The tool's whole input, which tells one edit from another. */
  readonly input: Readonly<Record<string, unknown>>;
}

interface Fields {
  "session-start": { readonly source: string };
  /** What a person typed. */
  "prompt": {
    readonly text: string;
    /** Set when it is a `harness` command that has been carried out, and so no task for the agent. */
    readonly isCommand?: boolean;
  };
  "command": CommandFields;
  "command-done": CommandFields;
  "permission": CommandFields & {
    /** Whether a yes would run the command outside the host's sandbox. */
    readonly leavesSandbox: boolean;
  };
  "edit": EditFields;
  "edit-done": EditFields;
  /** A tool is about to show the model a file, or the lines that a search finds. */
  "read": {
    /** Absolute. For a search it may be a folder. */
    readonly path: string;
    /** `glob` narrows the files of a folder, and `around` counts the lines shown before and after a match. */
    readonly search?: { readonly pattern: string; readonly glob: string; readonly around: number };
  };
  "agent-launch": {
    readonly agentType: string;
    readonly prompt: string;
    /** The tool's whole input, which a brief replaces parts of. */
    readonly input: Readonly<Record<string, unknown>>;
    /** Set where the host lets no agent read inside the git dir. */
    readonly seesOnlyWorkTree?: boolean;
  };
  /** In the foreground this comes after `agent-stop`, in the background before it. */
  "agent-launched": {
    readonly agentId: string;
    readonly agentType: string;
    readonly prompt: string;
    /** The agent's final reply, in a host that sends no `agent-stop`. */
    readonly report?: string;
  };
  "agent-stop": {
    readonly agentId: string;
    readonly agentType: string;
    readonly report: string;
    /** The subagent's own transcript, not the session's. */
    readonly transcript?: string;
  };
  /** The user has accepted the plan that the agent wrote in plan mode. */
  "plan-accepted": { readonly plan: string };
  "stop": {
    /** The agent's last message. */
    readonly message?: string;
    /** Whether a Stop hook has already sent the agent back in this turn. */
    readonly sentBack: boolean;
    /** The subagents that are still running. */
    readonly running: readonly { readonly id: string; readonly type: string }[];
  };
  /** Nothing that a gate looks at, such as a task notification or a tool that writes no file. */
  "other": Record<never, never>;
}

/** What happened, in terms that no longer depend on the host. */
export type Event = { [Kind in keyof Fields]: EventBase & { readonly kind: Kind } & Fields[Kind] }[keyof Fields];

export type EventOf<Kind extends Event["kind"]> = Extract<Event, { kind: Kind }>;
