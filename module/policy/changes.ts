// The parts from which a key says which of its changes only tighten it. Every other change is described, and waits.
import { type Glob, hasOnlyNegations, isNegation, withPatterns } from "./globs.ts";
import type { Policy } from "./policy.ts";

/** Where a changed value lies. */
export interface Place {
  /** Such as "checks.lint.timeout". */
  readonly path: string;
  readonly oldPolicy: Policy;
}

/** Describes, one line each, the changes that need trust. A line completes "This harness.yaml …". */
export type NeedsTrust<Value> = (old: Value, next: Value, at: Place) => string[];

/** For a value whose every change needs trust. */
export function anyChange(old: unknown, next: unknown, { path }: Place): string[] {
  if (same(old, next)) return [];
  const [from, to] = [old, next].map((value) => JSON.stringify(withPatterns(value)));
  if (next === undefined) return [`removes ${path}, which was ${from}`];
  return [old === undefined ? `sets ${path} to ${to}` : `changes ${path} from ${from} to ${to}`];
}

/** For a name or a text that decides nothing. */
export function harmless(): string[] {
  return [];
}

/** Every change needs trust, but those for which `tightens` holds. */
export function unless<Value>(tightens: (old: Value, next: Value) => boolean): NeedsTrust<Value> {
  return (old, next, at) => tightens(old, next) ? [] : anyChange(old, next, at);
}

/** For a list that is stricter the longer it is. */
export function mayGrow<Item>(describeDropped: (item: Item, at: Place) => string): NeedsTrust<readonly Item[]> {
  return (old, next, at) => without(old, next).map((item) => describeDropped(item, at));
}

/** For a list that is stricter the shorter it is. */
export function mayShrink<Item>(describeAdded: (item: Item) => string): NeedsTrust<readonly Item[]> {
  return (old, next) => without(next, old).map(describeAdded);
}

/** For patterns of files that a gate leaves out. */
export function exemptions(describeAdded: (pattern: string) => string): NeedsTrust<readonly Glob[]> {
  return (old, next, at) =>
    // Such a list leaves out nothing, which its author cannot have meant, so the user should see it.
    hasOnlyNegations(next)
      ? anyChange(old, next, at).map((change) => `${change}, which leaves out nothing: it has only negations`)
      : widenings(old, next).map((pattern) =>
        isNegation(pattern) ? `drops "${pattern}" from ${at.path}` : describeAdded(pattern)
      );
}

/** The patterns that may let `next` match a file that `old` does not: those it adds, and the negations it drops. */
export function widenings(old: readonly Glob[], next: readonly Glob[]): string[] {
  const [before, after] = [old, next].map((globs) => globs.map(({ pattern }) => pattern));
  if (after.length === 0) return [];
  return [...without(after, before).filter((each) => !isNegation(each)), ...without(before, after).filter(isNegation)];
}

/** For a mapping. The type demands an entry for every field, and a field that still has none needs trust. */
export function fields<Value extends object>(
  table: { readonly [Field in keyof Required<Value>]: NeedsTrust<Value[Field]> },
): NeedsTrust<Value> {
  return (old, next, at) =>
    (Object.keys({ ...old, ...next }) as (keyof Value & string)[]).flatMap((field) =>
      (table[field] ?? anyChange)(old[field], next[field], below(at, field))
    );
}

export interface ItemChanges<Item> {
  /** Pairs an item with its new version. */
  nameOf(item: Item): string;
  readonly changed: NeedsTrust<Item>;
  dropped(item: Item, at: Place): string;
  added(item: Item, at: Place): string[];
}

/** For a list of mappings, in any order. */
export function items<Item>({ nameOf, changed, dropped, added }: ItemChanges<Item>): NeedsTrust<readonly Item[]> {
  return (old, next, at) => {
    const unpaired = new Set(next);
    const changes = old.flatMap((item) => {
      const changesTo = (other: Item): string[] => changed(item, other, below(at, nameOf(item)));
      const namesakes = next.filter((other) => nameOf(other) === nameOf(item));
      const partner = [...namesakes, ...next].find((other) => changesTo(other).length === 0) ?? namesakes.at(0);
      if (partner === undefined) return [dropped(item, at)];
      unpaired.delete(partner);
      return changesTo(partner);
    });
    return [...[...unpaired].flatMap((item) => added(item, below(at, nameOf(item)))), ...changes];
  };
}

/** For a mapping whose keys the user chooses. A side that lacks the key gives undefined. */
export function named<Value>(
  changed: (name: string, old: Value | undefined, next: Value | undefined, at: Place) => string[],
): NeedsTrust<Readonly<Record<string, Value>>> {
  return (old, next, at) => {
    const [before, after] = [old, next].map((record) => new Map(Object.entries(record)));
    return Object.keys({ ...old, ...next })
      .flatMap((name) => changed(name, before.get(name), after.get(name), below(at, name)));
  };
}

function below(at: Place, name: string): Place {
  return { ...at, path: `${at.path}.${name}` };
}

export function same(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** The items of `all` that `others` lacks, compared by value. */
export function without<Item>(all: readonly Item[], others: readonly Item[]): Item[] {
  const known = new Set(others.map((item) => JSON.stringify(item)));
  return all.filter((item) => !known.has(JSON.stringify(item)));
}

export function union<Item>(first: readonly Item[], second: readonly Item[]): Item[] {
  return [...first, ...without(second, first)];
}
