import type { Facts } from "../../git/facts/types.ts";
import type { Invocation } from "../../shell/types.ts";

export type Verdict = "confirm" | "deny";

/** The `guard` key of the policy file. */
export interface GuardPolicy {
  /** Names or globs. Default: main, master and the remote's default branch. */
  readonly protected_branches?: readonly string[];
  /** Rule ids or families. */
  readonly off: readonly string[];
  readonly rules: readonly {
    readonly id: string;
    readonly command: string;
    readonly verdict: Verdict;
    readonly reason?: string;
  }[];
}

/** The places that the guard tells apart. Paths are absolute and normalised. */
export interface GuardPlaces {
  readonly home: string;
  readonly tmpdir?: string;
  /** The root of the session's work tree, or the starting directory outside a repository. */
  readonly project: string;
  /** The project's git dir; undefined outside a repository. */
  readonly commonDir?: string;
  readonly pluginRoot?: string;
  readonly dataDir?: string;
  /** The hosts' settings folders, where `CLAUDE_CONFIG_DIR` or `CODEX_HOME` moves them. */
  readonly hostDirs?: readonly string[];
}

/** The surroundings in which the guard judges a command. */
export interface GuardContext extends GuardPlaces {
  readonly policy: GuardPolicy;
  readonly facts: Facts;
}

export interface Rule {
  /** `family.name` */
  readonly id: string;
  readonly verdict: Verdict;
  /** What a command that breaks the rule would do. It follows "would". */
  readonly summary: string;
  /** The agent's next step. */
  readonly next: string;
}

/** A rule that the command's words alone decide. */
export interface CommandRule extends Rule {
  /** Patterns, as shell/pattern.ts describes them. */
  readonly commands: readonly string[];
  /** Patterns for calls that pass although they match `commands`. */
  readonly except?: readonly string[];
}

/** A rule that a call breaks. */
export interface Finding {
  readonly rule: Rule;
  /** Replaces the rule's summary where more is known, such as "discard uncommitted changes in 3 files". */
  readonly effect?: string;
  /** Replaces the rule's next step. */
  readonly next?: string;
  /** What it is about, where several commands do the same thing. A yes to one of them covers the others. */
  readonly target?: string;
  /** Set when no harm is known, and the rule only cannot exclude it. In a stored script, that passes. */
  readonly unsure?: boolean;
}

/** One invocation, with all that a rule may consult. */
export interface Call extends Invocation {
  readonly context: GuardContext;
  /** All that the line runs, and this call's place in it. */
  readonly line: readonly Invocation[];
  readonly index: number;
}

/** A file of rules. It reports every rule that a call breaks, so that switching one off hides no other. */
export interface Family {
  readonly judge: Judge;
}

export type Judge = (call: Call) => Findings;

export type Findings = Finding[] | Promise<Finding[]>;
