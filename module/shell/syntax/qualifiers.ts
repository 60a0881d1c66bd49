// The qualifiers that may end a glob in zsh, as in `*(.)` or `**/*.log(Nm+7)`.

import type { Word } from "../types.ts";

/** A glob that stands for every file that the qualified one may match, or more than one where a single glob cannot. */
export function qualified(word: Word, qualifiers: string): Word[] {
  // Sorting, ranges, code and modifiers hold letters that would otherwise be read as tests.
  const tests = qualifiers.replace(/[oO].|\[.*?\]|e(\W).*\1|:.*/g, "");
  const hasChoice = tests.includes(",");
  // Empty folders and empty files hold nothing to lose.
  if (!hasChoice && /\^F|^[^^]*L0/.test(tests)) return [];
  const onlyFiles = !hasChoice && /^[^^]*[.@]|\^\//.test(tests);
  const visible = { ...word, ...onlyFiles && { onlyFiles } };
  const hidden = word.text.replace(/(?<=^|\/)(?=\*[^/]*$)/, ".");
  return tests.includes("D") && hidden !== word.text ? [visible, { ...visible, text: hidden }] : [visible];
}
