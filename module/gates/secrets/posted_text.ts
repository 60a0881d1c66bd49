// The text that gh posts to GitHub.
import { type Decision, NONE } from "../../core/decision.ts";
import type { Context } from "../../gate.ts";
import { textOfFile, textOfWord } from "../../git/plan/file_text.ts";
import { parseGh } from "../../git/plan/gh.ts";
import { apiRequestOf } from "../../github/api.ts";
import type { Invocation, Line } from "../../shell/types.ts";
import { type Secret, secretsIn, toLeaks } from "./leaks.ts";
import { ADVICE, refuseLeaks } from "./refusal.ts";

const TEXTS = ["title", "subject", "body", "comment", "notes"];
const FILES = ["body-file", "notes-file"];

/** Refuses a pull request, issue, comment or release whose text holds a secret. */
export async function checkPostedText(line: Line, context: Context): Promise<Decision> {
  const secrets: Secret[][] = [];
  for (const invocation of line.invocations) {
    secrets.push(await secretsInOptions(invocation, line));
    for (const [name, { text }] of (await apiRequestOf(invocation, line))?.fields ?? []) {
      secrets.push(secretsIn(text, `the ${name} of gh api`));
    }
  }
  const leaks = await toLeaks(secrets.flat(), context);
  if (leaks.length === 0) return NONE;
  return refuseLeaks(leaks, { rule: "secrets.text", lead: "this would post", advice: ADVICE.text }, context);
}

async function secretsInOptions(invocation: Invocation, line: Line): Promise<Secret[]> {
  const call = parseGh(invocation);
  if (!call || !/^(?:pr|issue|release)$/.test(call.noun)) return [];
  const secrets: Secret[][] = [];
  for (const name of invocation.remote ? TEXTS : [...TEXTS, ...FILES]) {
    const word = call.options.value(name);
    if (!word) continue;
    const { text } = await (FILES.includes(name) ? textOfFile(word, invocation, line) : textOfWord(word, line));
    secrets.push(secretsIn(text, `the --${name} of gh ${call.noun} ${call.verb}`));
  }
  return secrets.flat();
}
