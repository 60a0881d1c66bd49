import type { Invocation } from "./types.ts";

/** The folder from which an invocation finds its repository; undefined when that cannot be known. */
export function placeOf({ git, cwd }: Invocation): string | undefined {
  return git ? git.gitDir ?? git.dir : cwd;
}

/** Whether it is a call of git that sends commits to a remote. */
export function pushes({ git }: Invocation): boolean {
  return git?.command === "push" || git?.command === "subtree" && git.args.some(({ text }) => text === "push");
}

/** The invocations, each followed by what runs in its stored scripts. One that has such scripts counts as their wrapper. */
export function withScripts(invocations: readonly Invocation[]): Invocation[] {
  return invocations.flatMap((each) => each.inside ? [{ ...each, wrapper: true }, ...withScripts(each.inside)] : each);
}
