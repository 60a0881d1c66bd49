// Where a work tree's HEAD is, at one point of a line.
import type { Invocation, Word } from "../../shell/types.ts";
import type { Refs } from "./refs.ts";

export interface HeadState {
  readonly refs: Refs;
  /** The full name of the current branch; undefined when HEAD is detached or `branchUnknown`. */
  branch: string | undefined;
  branchUnknown: boolean;
  /** The branch that `git switch -` returns to, once the line has switched. */
  previous?: Pick<HeadState, "branch" | "branchUnknown">;
  /** The commit of HEAD; undefined when it is unborn or `headUnknown`. */
  head: string | undefined;
  headUnknown: boolean;
  /** The commit that the index rests on. It stays behind when HEAD moves to an unknown commit. */
  base: string | undefined;
  /** What earlier commands such as `git branch --show-current` have printed. */
  readonly printed: Map<Invocation, string>;
}

/** HEAD before the line runs, in the work tree at `place`. */
export async function readHead(refs: Refs, place: Refs["place"] = refs.place): Promise<HeadState> {
  const found = place && await refs.facts.head(place);
  const { branch, commit } = found ?? {};
  return { refs, branch, branchUnknown: !found, head: commit, headUnknown: !found, base: commit, printed: new Map() };
}

/** Moves HEAD, and its branch with it. Undefined stands for an unknown commit. */
export function moveHead(state: HeadState, commit: string | undefined): void {
  state.head = commit;
  state.headUnknown = commit === undefined;
  if (state.branch) state.refs.move(state.branch, { commit });
}

/** The commit that a revision will name at this point of the line; undefined when it names none, or is unknown. */
export async function revision({ refs, head }: HeadState, word: Word): Promise<string | undefined> {
  if (!word.known || refs.unknown) return undefined;
  const [, name, steps] = /^([^~^]*)(.*)$/s.exec(word.text)!;
  const ref = name === "HEAD" || name === "@" ? { commit: head } : await refs.find(name);
  if (ref && (ref.commit === undefined || steps === "")) return ref.commit;
  return refs.place && await refs.facts.commit(refs.place, (ref?.commit ?? name) + steps);
}

/** `refs/heads/topic` as `topic`. */
export function branchName(ref: string): string {
  return ref.replace(/^refs\/heads\//, "");
}

/** The word, with each substitution that has printed a branch or HEAD filled in. */
export function withPrinted(word: Word, { printed }: HeadState): Word {
  let { text } = word;
  for (const { source, listedBy } of word.outputs ?? []) {
    text = text.replace(source, () => printed.get(listedBy) ?? source);
  }
  return text === word.text ? word : partlyKnown(text);
}

/** A word from text in which unknown parts stand as their source. */
export function partlyKnown(text: string): Word {
  const at = text.search(/[$`]/);
  return at < 0 ? { text, known: true } : { text, known: false, prefix: text.slice(0, at) };
}
