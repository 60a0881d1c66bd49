// How a gate declares its keys in harness.yaml, and what follows from the declarations of all gates.
import type { GenericSchema } from "valibot";
import { printable } from "../core/text.ts";
import { anyChange, type NeedsTrust } from "./changes.ts";
import type { Glob } from "./globs.ts";
import type { Policy } from "./policy.ts";

/** One top-level key. Only `schema` is needed, and what a declaration leaves out gets the safe default. */
export interface PolicyKey<Value> {
  readonly schema: GenericSchema<unknown, Value>;
  /**
   * What the schema cannot see, such as a name that another key must define. Paths start below this key. These errors
   * stop a new file. They never stop a policy that is already trusted, so a release may add more of them.
   */
  readonly errors?: (value: Value, policy: Policy) => KeyError[];
  /** The keys that `errors` reads beside this one. */
  readonly refersTo?: readonly (keyof Policy)[];
  /** Describes each change that does more than tighten. Default: every change waits for trust. */
  readonly needsTrust?: NeedsTrust<Value>;
  /** What holds while `proposed` waits for trust. It must run nothing and loosen nothing. Default: `trusted`. */
  readonly beforeTrust?: (trusted: Value, proposed: Value) => Value;
  /** What holds where an organisation has a policy too. Default: as `beforeTrust`, with the organisation's as trusted. */
  readonly underOrganisation?: (organisation: Value, repository: Value, organisationPolicy: Policy) => Value;
}

/** The type of a gate's `KEYS`. Its keys.ts first adds these names to the interface `Policy`. */
export type KeysOf<Name extends keyof Policy> = { readonly [Each in Name]: PolicyKey<Policy[Each]> };

/** The keys of all gates. */
export type PolicyKeys = Partial<KeysOf<keyof Policy>>;

export type KeyPath = readonly (string | number)[];

export interface KeyError {
  readonly path: KeyPath;
  readonly message: string;
}

/** An error for each name that stands earlier in the list too. */
export function repeats(names: readonly string[], pathOf: (index: number) => KeyPath): KeyError[] {
  return names.flatMap((name, index) =>
    names.indexOf(name) < index ? { path: pathOf(index), message: `"${name}" is already taken` } : []
  );
}

/** The errors for patterns that would leave a gate with no file to apply to. */
export function fileErrors(files: readonly Glob[] | undefined, path: KeyPath): KeyError[] {
  if (files?.length === 0) return [{ path, message: "it is empty, so no file would ever match" }];
  return (files ?? []).filter(({ pattern }) => /^[“‘]|^[^{]*[, ]\*[*.]|^\*[^{]*, /.test(pattern)).map((
    { pattern },
  ) => ({
    path,
    message: `"${pattern}" is no single pattern; write a list with plain quotes, such as ["*.ts", "*.js"]`,
  }));
}

export function entriesOf(keys: PolicyKeys): [name: keyof Policy, key: PolicyKey<unknown>][] {
  return Object.entries(keys) as [keyof Policy, PolicyKey<unknown>][];
}

/** One line for each change from `old` to `next` that needs a person's trust, with new commands first. */
export function changesNeedingTrust(keys: PolicyKeys, old: Policy, next: Policy): string[] {
  const changes = entriesOf(keys).flatMap(([name, { needsTrust = anyChange }]) =>
    needsTrust(old[name], next[name], { path: name, oldPolicy: old })
  );
  return [...new Set([...changes.filter((change) => change.startsWith("runs ")), ...changes])];
}

/** What a person reads before they trust the file. */
export function describeChanges(
  changes: readonly string[],
  { hasFile, hasTrusted }: { readonly hasFile: boolean; readonly hasTrusted: boolean },
): string {
  const subject = hasFile ? "This harness.yaml" : "Going without harness.yaml";
  if (changes.length === 0) return `${subject} adds no command and loosens nothing.`;
  const lines = changes.map((change) => `  - ${printable(change).trimEnd().replaceAll("\n", "\n      ")}`);
  return [`${subject}${hasTrusted ? ", unlike the trusted copy" : ""}:`, ...lines].join("\n");
}

/** `trusted`, with the parts of `proposed` that need nobody's trust. */
export function beforeTrust(keys: PolicyKeys, trusted: Policy, proposed: Policy): Policy {
  return merged(keys, trusted, (name, key) => key.beforeTrust?.(trusted[name], proposed[name]));
}

/** An organisation's policy, with all of a repository's that does not loosen it. */
export function underOrganisation(keys: PolicyKeys, organisation: Policy, repository: Policy): Policy {
  return merged(
    keys,
    organisation,
    (name, key) => (key.underOrganisation ?? key.beforeTrust)?.(organisation[name], repository[name], organisation),
  );
}

function merged(
  keys: PolicyKeys,
  base: Policy,
  merge: (name: keyof Policy, key: PolicyKey<unknown>) => unknown,
): Policy {
  const values = entriesOf(keys).map(([name, key]) => [name, merge(name, key)]);
  return { ...base, ...Object.fromEntries(values.filter(([, value]) => value !== undefined)) };
}
