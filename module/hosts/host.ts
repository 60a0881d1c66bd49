// What a host is. Each host's folder implements these, and mod.ts lists the hosts.
import type { Decision } from "../core/decision.ts";
import type { Diagnosis } from "../core/diagnosis.ts";
import type { Event, HookEvent } from "../core/event.ts";
import type { Fields } from "../core/json.ts";
import type { Caller, Context } from "../gate.ts";
import type { Store } from "../marker/store.ts";
import type { Hook } from "./hook_table.ts";
import type { HostPlace } from "./shared/places.ts";
import type { SetupRun } from "./shared/setup_run.ts";
import type { Tree } from "./shared/tree.ts";

export type ToolKind = "command" | "edit" | "read" | "agent" | "plan";

/** What a hook's process knows beside the payload. */
export interface Surroundings {
  /** Where the hook was started. */
  readonly dir: string;
  readonly home: string;
  /** Whether a person is there, to whom the host can put a hook's question. */
  readonly attended: boolean;
}

/** An entry in the list of hosts. Every hook loads all entries, so the rest lies behind `loadOutput` and `loadSetup`. */
export interface Host {
  /** The name of its program. It also stands in `--host`, in markers and in the log. */
  readonly name: string;
  /** The name that people know it by. */
  readonly title: string;
  /** Its settings folder below the home folder, and the folder within that where it keeps plugins' data. */
  readonly folders: { readonly settings: string; readonly pluginData?: string };
  /** The names of the environment variables that it sets or reads. */
  readonly variables: {
    /** Moves the settings folder or, with `movesHome`, the folder that holds it. */
    readonly settings: string;
    /** Is set in the agent's shell: to the session's id, unless the host has `sessionOf`. */
    readonly session: string;
    /** These two hold the plugin's folders in a hook. */
    readonly pluginRoot?: string;
    readonly pluginData?: string;
    /** Is "0" in a hook when nobody is there to ask. A host without it never asks. */
    readonly attended?: string;
    /** Its prelude sets this for its own hooks to read. */
    readonly own?: string;
  };
  readonly movesHome?: boolean;
  /**
   * Set for a host that lets a call through when its hook hangs or crashes. The hook then runs under hooks/supervise.sh.
   * These are `printf` formats for what the shell prints when Deno gives no answer.
   */
  readonly failsOpen?: { readonly denial: string; readonly notice: string };
  /** Programs that Harness does not support may load this host's hooks file. */
  readonly lookalikes?: {
    /** A shell test that succeeds only in such a program. The hook then says so, and ends. */
    readonly test: string;
    /** Whether the environment lacks what the host itself would set. The session's start then warns. */
    isSuspected(): boolean;
  };
  /** Whether it can run the plugin's agents as subagents. */
  readonly spawnsAgents: boolean;
  /** What stands before a skill's name in a message, if not "/harness:". */
  readonly skillPrefix?: string;
  /** The user's words in one record of its transcript. Anything but a text stands for none. */
  promptIn?(record: Fields): unknown;
  /** The events that Harness hooks in it. */
  readonly events: readonly HookEvent[];
  /** For each kind of tool that it has, the regular expression for the tools' names. */
  readonly tools: Readonly<Partial<Record<ToolKind, string>>>;
  /** Shell commands that a hook runs before its grant is worked out. They may end the hook. */
  prelude(name: string, hook: Hook, isPlugin: boolean): string[];
  /** Makes a POSIX command line fit for a host that may run it in another shell. */
  wrapCommand?(line: string): string;
  /** Throws when the payload lacks what the event needs. */
  toEvent(name: HookEvent, payload: Fields, surroundings: Surroundings): Event;
  /** What only this host can tell the gates about a session. */
  callerFields?(event: Event, launch: { readonly pluginRoot: string; readonly mailbox?: string }): Partial<Caller>;
  /** For a host whose payloads lack what an earlier hook knew. It is given each event, and calls `decide` if need be. */
  aroundGates?(event: Event, context: Context, decide: Decide): Promise<readonly Decision[]>;
  /** The session whose agent is running `harness`, for a host that does not name it in the agent's shell. */
  sessionOf?(store: Store): Promise<string>;
  loadOutput(): Promise<HostOutput>;
  loadSetup(): Promise<HostSetup>;
}

/** Sends the event through the gates. */
export type Decide = () => Promise<readonly Decision[]>;

export interface HostOutput {
  /** The text for the hook's stdout, or "" to say nothing. `event` is absent when the payload was unreadable. */
  toOutput(name: HookEvent, decision: Decision, event?: Event): string;
  /** Reads what a hook before a tool call printed, as the host would. */
  readOutput(stdout: string): HookAnswer;
}

export interface HookAnswer {
  /** `failed` means that the hook is missing, or ended with an error. */
  readonly verdict: "pass" | "ask" | "deny" | "failed";
  readonly reason: string;
}

/** What `setup`, `managed`, `doctor` and the generator of the hooks files need from a host. */
export interface HostSetup {
  /** The oldest version that has all that Harness uses. */
  readonly oldestVersion: string;
  /** Looks for the host on this machine, given its settings folder. Undefined when there is no sign of it. */
  find(dir: string): Promise<Presence | undefined>;
  /** Reads and checks the host's settings without writing, and returns the function that installs the plugin. */
  prepareInstall(run: SetupRun, place: HostPlace): Promise<(plugin: Tree) => Promise<void>>;
  /** Takes back what the run's record holds for `place`. */
  uninstall(run: SetupRun, place: HostPlace): Promise<void>;
  /** Asks the host which hooks it would run in the project at `cwd`. It changes no setting. */
  inspect(place: HostPlace, cwd: string): Promise<Installation>;
  /** The payload that the host sends before it runs `command` or, without one, before it creates a file. */
  testPayload(cwd: string, command?: string): Fields & { readonly tool_name: string };
  /** Set if `--project` leaves this host out on a machine that lacks it, unless it is named. */
  readonly isProjectOptional?: boolean;
  /** The settings file that a team commits so that the host offers the plugin. Undefined if it cannot be made. */
  projectFile(run: SetupRun, place: HostPlace, root: string, source: GitSource): Promise<TextFile | undefined>;
  /** The system-wide settings that make the host run a managed rollout. */
  managedFile(rollout: ManagedLayout): ManagedFile;
  /** The files of the plugin that are generated for this host. */
  hooksFiles(): Record<string, string>;
}

export interface Presence {
  readonly program?: string;
  /** Set when the host is there but setup cannot reach it: the cause and the remedy. */
  readonly obstacle?: string;
}

export interface InstalledHook {
  readonly event: HookEvent;
  readonly matcher?: string;
  readonly command: string;
  /** What the host adds to the hook's environment. */
  readonly env: Readonly<Record<string, string>>;
}

export interface Installation {
  /** What loads the hooks, such as a plugin's id. */
  readonly id?: string;
  /** The folder that the hooks run from. */
  readonly root?: string;
  /** Empty when the host does not load Harness. */
  readonly hooks: readonly InstalledHook[];
  /** The host's own complaints, and the settings that switch hooks off. */
  readonly complaints: readonly string[];
  /** Where to look when there are neither hooks nor complaints, as a sentence. */
  readonly hint: string;
  /** Whether hooks that are loaded will also run. A failure here is one that only the user can mend. */
  readonly conditions: readonly Diagnosis[];
}

/** Where a team fetches Harness from. */
export interface GitSource {
  readonly url: string;
  readonly ref?: string;
}

export interface TextFile {
  readonly path: string;
  readonly text: string | undefined;
}

/** Where a managed rollout will lie on each machine. */
export interface ManagedLayout {
  readonly dir: string;
  readonly plugin: string;
  readonly windowsDir?: string;
}

export interface ManagedFile {
  /** Its name in the folder that `harness managed` writes. */
  readonly name: string;
  /** Where it belongs on Linux. */
  readonly path: string;
  readonly text: string;
  /** Where it belongs on macOS, if that differs. */
  readonly macosPath?: string;
}
