// Judges an edit tool that deletes an irreplaceable file or writes it anew. Changing a part of one passes.

import type { Decision } from "../../../core/decision.ts";
import type { EventOf } from "../../../core/event.ts";
import { resolve } from "../../../core/paths.ts";
import { isOff } from "../guard.ts";
import type { GuardContext } from "../types.ts";
import { irreplaceableIn, lossOfIrreplaceable, settingsIn } from "./irreplaceable.ts";
import { isGeneratedData } from "./known_paths.ts";
import { RULES } from "./rules.ts";

/** The fields by which a tool's input names the part of a file that it changes. */
const PART = /^(?:old|edits$|new_source$|cell|line|start|search|pattern|insert|append|diff$)/i;

/** The files whose whole content goes, each with the text that takes its place. */
function replacements({ paths, input, cwd }: EventOf<"edit">): (readonly [string, string])[] {
  const texts = Object.values(input).filter((value) => typeof value === "string");
  const patch = typeof input.content === "string" ? undefined : texts.find((text) => text.includes("*** Begin Patch"));
  if (patch !== undefined) {
    return [...patch.matchAll(/^[ \t]*\*\*\* (?:Add File|Delete File|Move to): (.+)((?:\r?\n\+.*)*)/gm)]
      .map(([, path, added]) => [resolve(cwd, path.trim()), added.replaceAll("\n+", "\n")]);
  }
  const isPartial = Object.keys(input).some((key) => PART.test(key)) || input.mode === "append";
  return isPartial ? [] : paths.map((path) => [path, typeof input.content === "string" ? input.content : ""]);
}

export async function guardReplacingEdit(event: EventOf<"edit">, context: GuardContext): Promise<Decision[]> {
  const rule = RULES.irreplaceable;
  const lost: string[] = [];
  for (const [base, text] of isOff(rule, context.policy.off) ? [] : replacements(event)) {
    if (isGeneratedData(base)) continue;
    const found = await irreplaceableIn({ base, glob: [], follows: false }, { recursive: false }, context);
    if (found.length === 0) continue;
    const [old, kept] = [await context.facts.text(base), new Set(settingsIn(text))];
    if (old === undefined || !settingsIn(old).every((line) => kept.has(line))) lost.push(base);
  }
  if (lost.length === 0) return [];
  const reason = `this edit would ${lossOfIrreplaceable("replace or delete", lost, context)}`;
  return [{ kind: rule.verdict, rule: rule.id, reason, next: rule.next }];
}
