// What a gate is, and what the engine hands to one. gates/mod.ts lists the gates.
import { type Decision, REPLY } from "./core/decision.ts";
import type { Diagnosis } from "./core/diagnosis.ts";
import type { Event, EventBase, EventOf } from "./core/event.ts";
import type { CouldNotRun } from "./core/outcome.ts";
import { shellQuote } from "./core/text.ts";
import type { Outgoing } from "./git/outgoing.ts";
import type { Repository } from "./git/repository.ts";
import type { LogEntry } from "./marker/log.ts";
import type { Store } from "./marker/store.ts";
import type { PolicyKeys } from "./policy/keys.ts";
import type { Policy } from "./policy/policy.ts";
import type { PolicyState } from "./policy/state.ts";
import type { RunAgent } from "./review/job.ts";
import type { Line } from "./shell/types.ts";

/** An entry in the list of gates. It is loaded for every call, so all real work lies behind `load`. */
export interface Gate {
  readonly name: string;
  /** What the gate's keys are when harness.yaml lacks them. It is spelt out so that a hook need not load the schema. */
  readonly defaults?: Partial<Policy>;
  /** Whether the gate could have anything to say. It must be cheap, and must not start a process. */
  concerns(event: GateEvent, context: Context): boolean;
  /** Whether the gates behind this one may go ahead while it is still at work on the event. */
  alongside?(event: GateEvent, context: Context): boolean;
  load(): Promise<GateModule>;
}

/** What a gate's `mod.ts` exports. */
export interface GateModule {
  /** `earlier` holds what the gates before this one decided. */
  decide(event: GateEvent, context: Context, earlier: readonly Decision[]): Decision[] | Promise<Decision[]>;
  /** The gate's keys in harness.yaml. They are loaded only when a policy is compiled. */
  keys?(): Promise<{ readonly KEYS: PolicyKeys }>;
  /** For `harness status`: what `decide` would do, without running a check or a model. */
  preview?(event: OutgoingEvent, context: RepositoryContext): Promise<Preview[]>;
  /** For `harness doctor`: calls that the installed hooks must stop. */
  selfTests?(): SelfTest[];
  /** For `harness doctor`: whether all that the gate's keys name exists. `context.policy` may still wait for trust. */
  diagnose?(context: RepositoryContext): Promise<Diagnosis[]>;
}

/** One row of `harness status`. */
export interface Preview {
  readonly gate: string;
  /** `due` is work that the command would start, and `stops` a refusal or a question that it would surely meet. */
  readonly state: "passed" | "due" | "stops";
  readonly why?: string;
}

/** A call in a scratch repository that has one commit and an empty remote. The call itself never runs. */
export interface SelfTest {
  /** Such as "a forced push". */
  readonly what: string;
  /** The repository's harness.yaml, which is trusted. */
  readonly policy?: string;
  /** Files that are in the work tree but in no commit. */
  readonly files?: Readonly<Record<string, string>>;
  /** Without a command, the call is an edit of a new file. */
  readonly command?: string;
  /** The family of the rule that must refuse the call. Without one, the call must pass. */
  readonly family?: string;
}

/** A shell command, as the analyser read it. */
export interface LineFields {
  readonly line: Line;
  /** The invocations that this repository's rules on commands apply to. It is all of `line` unless `context.partial`. */
  readonly ownLine: Line;
}

/** Content that is about to be recorded or to leave one work tree, whether a host, git or the CLI reports it. */
export interface OutgoingEvent {
  /**
   * - `commit`: only commits.
   * - `push`: a push or a pull request, after any commits that the same command line makes.
   * - `commit-message`: git's commit-msg hook, where only the message is new.
   * - `disclosure`: commits that are about to be shown to a model, without a push.
   */
  readonly kind: "commit" | "push" | "commit-message" | "disclosure";
  readonly outgoing: readonly Outgoing[];
  /** Set by `harness ci`, which reuses no earlier pass. */
  readonly again?: boolean;
}

/** A command or an edit that may write in this work tree, and that no gate has refused. The user may still say no. */
export interface AboutToRun {
  readonly kind: "about-to-run";
  readonly call: EventOf<"command"> & Pick<LineFields, "line"> | EventOf<"edit">;
  /** Whether a gate objected, so that it runs only with the user's yes. */
  readonly questioned: boolean;
}

export type GateEvent =
  | Exclude<Event, { kind: "command" | "permission" }>
  | EventOf<"command"> & LineFields
  | EventOf<"permission"> & LineFields
  /** A command that runs `harness` and that no gate has refused. Its shell may be sandboxed, so gates act for it now. */
  | Omit<EventOf<"command">, "kind"> & LineFields & { readonly kind: "harness-command" }
  /** A `harness` command that a person typed as their prompt. `words` follow `harness`, and `-C` has become `cwd`. */
  | EventBase & { readonly kind: "user-command"; readonly words: readonly string[] }
  | AboutToRun
  /** A review wants to know the task. A gate that has its ticket answers with the text, as `details.ticket`. */
  | { readonly kind: "ticket-wanted" }
  | OutgoingEvent;

/** Who is asking. It stays the same in every repository that an event reaches. */
export interface Caller {
  /** A host's name, "git" for a git hook, or "cli" for a `harness` command. It signs markers and the log. */
  readonly host: string;
  /** Whether the agent's host can run the plugin's agents as subagents. */
  readonly spawnsAgents?: boolean;
  /** Has the host run one of those agents, with no turn of the main agent. Claude Code's hooks module can. */
  readonly runAgent?: RunAgent;
  /** What stands before a skill's name in the agent's host. The default is "/harness:". */
  readonly skillPrefix?: string;
  /** Reads what the user has typed in the session from its transcript, oldest first. */
  readonly readPrompts?: () => Promise<string[]>;
  /** The agent's session; "" when a person runs git or `harness`. */
  readonly session: string;
  /** The options that keep `codex exec` on this session's model provider. Only a session of Codex has them. */
  readonly codexOptions?: () => Promise<readonly string[] | CouldNotRun>;
  /** The host's id for the tool call; "" outside one. */
  readonly call: string;
  readonly home: string;
  readonly tmpdir?: string;
  readonly pluginRoot: string;
  readonly dataDir: string;
  /** The hosts' settings folders, where the environment moves them. */
  readonly hostDirs?: readonly string[];
  /** The path of an organisation's policy. */
  readonly organisationPolicy?: string;
  /** When all work must have ended, as from `Date.now()`. */
  readonly deadline: number;
  /** Set when a hook in another repository handed the event over. The user's terminal is in that one. */
  readonly handedOver?: boolean;
  /** Set in the resident worker, which only clears calls that need no slow work and no change of state. */
  readonly resident?: boolean;
  /** Tells the user what long work is under way. */
  readonly progress?: (text: string) => void;
}

/** All that a gate needs to know beside the event. */
export interface Context extends Caller {
  readonly repository: Repository | undefined;
  readonly store: Store;
  /** The policy in force, under the organisation's if there is one. */
  readonly policy: Policy;
  readonly policyState: PolicyState;
  /** The root of the work tree in which the event started, or its folder outside a repository. */
  readonly project: string;
  /** Set when the event started in another clone, and this run has only the part that reaches into this one. */
  readonly partial: boolean;
  /** The repository that holds `dir`, which may lie outside the grant. Answers are remembered. */
  findRepository(dir: string): Promise<Repository | undefined>;
  /** The context for a work tree of the same clone, with its policy checked against its file. */
  at(repository: Repository): Promise<RepositoryContext>;
  /** What the gates of these other clones make of the same event. */
  handOver(repositories: readonly Repository[]): Promise<Decision[]>;
  /** Sends another event through all the gates. */
  raise(event: GateEvent): Promise<Decision[]>;
  /** The keys of all gates, for reading a policy file. */
  policyKeys(): Promise<PolicyKeys>;
  /** Adds a line to the log, with secrets masked. */
  log(entry: LogEntry): Promise<void>;
}

export interface RepositoryContext extends Context {
  readonly repository: Repository;
}

export function inRepository(context: Context): context is RepositoryContext {
  return context.repository !== undefined;
}

export function isOutgoing(event: GateEvent): event is OutgoingEvent {
  return "outgoing" in event;
}

/** Thrown in the resident worker at work that only the command hook may do. */
export class LeftToHook extends Error {}

/** Call this before slow work, or a change of state that must happen once. It returns only in a command hook. */
export function requireHook(context: Caller): void {
  if (context.resident) throw new LeftToHook();
}

/** What the user types, in the terminal of the session's project, to run `harness <words>` on this repository. */
export function userCommand(context: Context, words: string): string {
  const elsewhere = context.handedOver && context.repository;
  return `harness ${elsewhere ? `-C ${shellQuote(elsewhere.root)} ` : ""}${words}`;
}

/** One of the plugin's skills, as the agent's host spells it. */
export function skillCommand({ skillPrefix = "/harness:" }: Caller, skill: string): string {
  return `${skillPrefix}${skill}`;
}

/** Answers a `user-command` in place of the model, which never sees the prompt. */
export function replyToUser(reason: string, next: string = ""): Decision {
  return { kind: "deny", rule: REPLY, reason, next, final: true };
}

/** The row of `harness status` for a gate that is quick enough to decide for real. */
export function previewOf(gate: string, decision: Decision): Preview {
  return "rule" in decision ? { gate, state: "stops", why: decision.reason } : { gate, state: "passed" };
}
