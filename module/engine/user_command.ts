// A prompt that is nothing but a `harness` command is the user's word, as if they had run it in a terminal.
import type { Decision } from "../core/decision.ts";
import type { EventOf } from "../core/event.ts";
import { resolve } from "../core/paths.ts";
import { count } from "../core/text.ts";
import { type Context, replyToUser } from "../gate.ts";
import { acceptOffer, describeAccepted, describeOffers, logEntryFor, openOffers } from "../marker/approvals.ts";
import { analyse } from "../shell/analyse.ts";
import { walk } from "./walk.ts";

/** Carries out the command that the prompt is. None if it is no command, or one that needs no yes, such as `status`. */
export async function onUserCommand(event: EventOf<"prompt">, home: Context): Promise<Decision[]> {
  const words = await wordsOf(event.text, event.cwd, home.home);
  if (!words) return [];
  const at = words.indexOf("-C");
  const cwd = resolve(event.cwd, at < 0 ? "." : words.splice(at, 2)[1] ?? ".");
  const repository = await home.findRepository(cwd);
  if (repository?.commonDir !== home.repository?.commonDir) {
    // The hook in that clone gets the same prompt, and finds that the command is its own.
    return repository ? await home.handOver([repository]) : [replyToUser(`"${cwd}" is not in a git repository`)];
  }
  if (words[0] === "override") return [await override(words.slice(1), home)];
  const context = repository ? await home.at(repository) : home;
  return await walk([[{ ...event, kind: "user-command", cwd, words }, context]]);
}

/** The words after `harness`. The command may be pasted with its backticks, or after a shell's prompt sign. */
async function wordsOf(prompt: string, cwd: string, home: string): Promise<string[] | undefined> {
  const text = prompt.trim().replace(/^`+\s*([^`]+?)\s*`+$/, "$1").replace(/^\$ /, "");
  if (!/^harness [^\n]+$/.test(text)) return undefined;
  const [call, other] = (await analyse(text, { cwd, home })).invocations;
  return !call || other || call.args.some(({ known }) => !known) ? undefined : call.args.map((word) => word.text);
}

async function override([code, extra]: readonly string[], context: Context): Promise<Decision> {
  const { store, session } = context;
  const waiting = openOffers(store, session);
  if (code === undefined) return replyToUser(`${count(waiting.length, "refusal")} waiting`, describeOffers(waiting));
  // Anything else is a sentence about the command, for the agent to answer.
  if (extra !== undefined || !/^[0-9a-f]+$/i.test(code)) return { kind: "none" };
  const offer = acceptOffer(store, code.toLowerCase(), { how: "prompt", session });
  if (!offer) return replyToUser(`no open refusal of this session has the code "${code}"`, describeOffers(waiting));
  await context.log(logEntryFor(offer));
  if (offer.kind === "call" && offer.byUser) return replyToUser("that prompt is allowed once", "Send it again.");
  const done = `harness: ${describeAccepted(offer)}`;
  return {
    kind: "context",
    text: `${done}\nThe user's command has been carried out. Try the refused call again.`,
    notice: done,
  };
}
