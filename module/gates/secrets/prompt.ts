import { type Decision, NONE } from "../../core/decision.ts";
import type { Context } from "../../gate.ts";
import { count, listSome } from "../../core/text.ts";
import { secretsIn, toLeaks } from "./leaks.ts";

/** Keeps a prompt that holds a secret from the model. */
export async function checkPrompt(text: string, context: Context): Promise<Decision> {
  // Most prompts are plain words, and need no search for `.env` files.
  const known = /[a-z]\d|\d[a-z]|\S{16}/i.test(text)
    ? await (await import("./known.ts")).knownValues(context.repository, context)
    : undefined;
  const secrets = secretsIn(text, "the prompt", { findKnown: known?.findKnown });
  const leaks = await toLeaks(await known?.withoutDefaults(secrets) ?? secrets, context);
  if (leaks.length === 0) return NONE;
  const places = listSome(leaks.map(({ kind, line }) => `${kind} on line ${line}`));
  return {
    kind: "deny",
    rule: "secrets.prompt",
    reason: `this prompt was not sent, as it holds ${count(leaks.length, "secret")}: ${places}`,
    next: "Put the value in an environment variable or a file that git ignores, and name that instead.",
  };
}
