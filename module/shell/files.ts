// Remembers the files that a line writes, so that a script which it writes and then runs can be analysed.

import { cwdOf, pathOf, type Step } from "./state.ts";
import { MAX_ALTERNATIVES, spend } from "./trace.ts";
import type { Redirect, Word } from "./types.ts";

function keyOf(step: Step, word: Word): string {
  return pathOf(cwdOf(step), word) ?? word.text.replace(/^\.\//, "");
}

/** Every text that the line may have left in a file, the latest last. */
export function versionsOf(step: Step, word: Word): readonly string[] {
  const { stdin, trace } = step.frame;
  if (/^(?:-|\/dev\/stdin|\/dev\/fd\/0|\/proc\/self\/fd\/0)$/.test(word.text)) return stdin ? [stdin] : [];
  return trace.files.get(keyOf(step, word)) ?? [];
}

/** One text that the line may have left in a file. The command is read again for each of the others. */
export function readFile(step: Step, word: Word): string | undefined {
  const versions = versionsOf(step, word);
  return versions.length > 0 ? step.choose(`<file> ${word.text}`, versions) : undefined;
}

/** Records a write. Earlier versions are kept, since the write may lie on a branch that is not taken. */
export function writeFile(step: Step, { mode, target }: Redirect, text: string): void {
  if (target.text === "/dev/null") return;
  const { trace } = step.frame;
  const key = keyOf(step, target);
  const versions = trace.files.get(key) ?? [];
  spend(trace, text.length);
  if (mode === "append") trace.files.set(key, (versions.length > 0 ? versions : [""]).map((old) => old + text));
  else trace.files.set(key, [...new Set([...versions, text])].slice(-MAX_ALTERNATIVES));
}
