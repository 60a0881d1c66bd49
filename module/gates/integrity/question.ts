// Puts findings into words.
import type { Decision } from "../../core/decision.ts";
import { listSome } from "../../core/text.ts";
import { type Finding, LIMITS } from "./change.ts";
import type { Found } from "./own_work.ts";

const MOST_LINES = 15;

const WORDING: Readonly<Record<Finding["rule"], readonly [cause: string, step: string]>> = {
  "check.weakened-test": ["weakens the tests", "Restore the tests, and fix what makes them fail."],
  "check.weakened-command": [
    "weakens what a check runs",
    "Restore the script or setting, and fix what the check reports.",
  ],
  "check.suppression": [
    "silences a tool in a file that failed a check",
    "Remove the suppression, and fix what the check reports.",
  ],
};

/** One question for each rule. */
export function questionsOn({ findings, unread }: Found, subject: string): Decision[] {
  const questions = [...Map.groupBy(findings, ({ rule }) => rule)].map(([rule, all]): Decision => {
    const [cause, step] = WORDING[rule];
    const lines = all.slice(0, MOST_LINES).map(({ path, line, what }) => `  ${path}:${line}: ${what}`);
    if (all.length > MOST_LINES) lines.push(`  and ${all.length - MOST_LINES} more`);
    const next = [...lines, `${step} If the change is meant, tell the user why.`].join("\n");
    return { kind: "confirm", rule, reason: `this ${subject} ${cause}`, next };
  });
  const notice = `harness: did not look for weakened checks in ${listSome(unread)}. It reads ${LIMITS}.`;
  return unread.length > 0 ? [...questions, { kind: "none", notice }] : questions;
}
