// Works out what holds from the policy file and the stored texts. Loading this file loads the validator.
import { same } from "./changes.ts";
import { withPatterns } from "./globs.ts";
import { beforeTrust, changesNeedingTrust, type PolicyKeys, underOrganisation } from "./keys.ts";
import { parsePolicy } from "./parse.ts";
import type { Policy } from "./policy.ts";
import type { PolicyFile } from "./refresh.ts";
import { type Compiler, noPolicy, type PolicyState } from "./state.ts";

/** What a clone has trusted. */
export interface Trust {
  /** What a person trusted last, from which a work tree without trust starts. */
  readonly latest: string | Policy | undefined;
  /** The texts that the file may return to. */
  readonly earlier: readonly string[];
}

/** The state that follows `old`, now that the file is as it is. */
export async function judgePolicy(
  file: PolicyFile,
  compiler: Compiler,
  old: PolicyState | undefined,
  { latest, earlier }: Trust,
): Promise<PolicyState> {
  const { source } = file;
  const { defaults, release } = compiler;
  const texts = old && storedTexts(old);
  const trustedSource = texts?.trusted ?? textOf(latest);
  if (trustedSource === undefined && source === null) return noPolicy(compiler);

  const keys = await compiler.keys();
  const stored = trustedSource === undefined ? undefined : compileStored(keys, trustedSource);
  const base = stored?.policy ?? defaults;
  // If this release cannot read all that was trusted, the rest holds, and a commit asks as it does without trust.
  const trusted = stored?.isWhole ? base : undefined;
  const parsed = await file.parse();
  const proposed = parsed.kind === "policy" ? parsed.policy : parsed.meetsSchema ? parsed.rest : undefined;
  const details = parsed.kind === "policy" ? changesNeedingTrust(keys, base, parsed.policy) : parsed.problems;

  const holds = trusted && (details.length === 0 || same(proposed, trusted));
  const isBack = proposed && !holds &&
    (earlier.includes(source ?? "") ||
      earlier.some((text) => same(compileStored(keys, text), { policy: proposed, isWhole: true })));
  if (proposed && (holds || isBack)) {
    return {
      status: "active",
      source,
      policy: proposed,
      trusted: proposed,
      trustedSource: source ?? "",
      details: parsed.kind === "policy" ? [] : details,
      ...isBack && parsed.kind === "policy" && { loosened: details },
      release,
    };
  }
  const lastGoodSource = parsed.kind === "policy" ? undefined : texts?.lastGood;
  const restrictions = parsed.kind === "policy" ? parsed.policy : compileStored(keys, lastGoodSource ?? "").policy;
  const status = parsed.kind === "problems" ? "broken" : trusted ? "waiting" : "untrusted";
  const policy = beforeTrust(keys, base, restrictions ?? defaults);
  return { status, source, policy, trusted, trustedSource, lastGoodSource, details, release };
}

/** `policy` under an organisation's. `text` is the organisation's source, or the compiled JSON that 0.1.0 shipped. */
export function applyOrganisation(keys: PolicyKeys, text: string, policy: Policy): Policy {
  const { policy: organisation, isWhole } = compileStored(keys, textOf(compiledIn(text) ?? text));
  if (!organisation || !isWhole) {
    throw new Error("Cannot read the organisation's policy. Its administrator must run `harness managed` again");
  }
  return underOrganisation(keys, organisation, policy);
}

function compiledIn(text: string): Policy | undefined {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Compiles a text that was accepted earlier. Only the schema applies: the keys' own errors may be newer than the text. */
function compileStored(keys: PolicyKeys, source: string): { policy?: Policy; isWhole?: boolean } {
  const parsed = parsePolicy(keys, source);
  return parsed.kind === "policy"
    ? { policy: parsed.policy, isWhole: true }
    : { policy: parsed.rest, isWhole: parsed.meetsSchema };
}

/** The texts behind a stored state. Where 0.1.0 kept only the compiled policy, that stands in for the text. */
export function storedTexts(state: PolicyState): { trusted?: string; lastGood?: string } {
  const { status, source, trusted, policy } = state;
  const isOld = state.release === undefined;
  return {
    trusted: isOld ? trusted && textOf(status === "active" ? source ?? "" : trusted) : state.trustedSource,
    lastGood: status !== "broken" ? source ?? "" : isOld ? textOf(policy) : state.lastGoodSource,
  };
}

/** A compiled policy with its patterns put back is JSON that the schema accepts, and JSON is YAML. */
function textOf(stored: string | Policy): string;
function textOf(stored: string | Policy | undefined): string | undefined;
function textOf(stored: string | Policy | undefined): string | undefined {
  return typeof stored === "object" ? JSON.stringify(withPatterns(stored)) : stored;
}
