// Facts about repositories, asked of git. Most lines need none, so the code that asks is loaded by the first question.

import { type Facts, MOST_QUESTIONS, TooManyQuestions } from "./types.ts";

/** Facts that ask each question once. Make new ones for each line: the answers go stale. */
export function gitFacts(): Facts {
  const answers = new Map<string, Promise<unknown>>();

  function lazily<Name extends keyof Facts>(name: Name): Facts[Name] {
    async function ask(args: unknown[]): Promise<unknown> {
      if (answers.size >= MOST_QUESTIONS) throw new TooManyQuestions();
      const { QUERIES } = await import("./queries.ts");
      return Reflect.apply(QUERIES[name], undefined, args);
    }
    return ((...args: unknown[]) => {
      const key = JSON.stringify([name, args]);
      if (!answers.has(key)) answers.set(key, ask(args));
      return answers.get(key);
    }) as Facts[Name];
  }

  return {
    repository: lazily("repository"),
    realDirectory: lazily("realDirectory"),
    kind: lazily("kind"),
    changes: lazily("changes"),
    tracks: lazily("tracks"),
    ignores: lazily("ignores"),
    listed: lazily("listed"),
    text: lazily("text"),
    cleanable: lazily("cleanable"),
    files: lazily("files"),
    refName: lazily("refName"),
    abandoned: lazily("abandoned"),
    isMerged: lazily("isMerged"),
    isApplied: lazily("isApplied"),
    unpushed: lazily("unpushed"),
    worktrees: lazily("worktrees"),
    submodules: lazily("submodules"),
    config: lazily("config"),
    refs: lazily("refs"),
    head: lazily("head"),
    commit: lazily("commit"),
    rebasedBranch: lazily("rebasedBranch"),
    defaultBranches: lazily("defaultBranches"),
  };
}
