// The text and the files that gh posts to GitHub.
import { type Decision, NONE } from "../../core/decision.ts";
import type { Context } from "../../gate.ts";
import { textOfFile, textOfWord } from "../../git/plan/file_text.ts";
import { parseGh } from "../../git/plan/gh.ts";
import { apiRequestOf } from "../../github/api.ts";
import { parseOptions } from "../../shell/options.ts";
import type { Invocation, Line, Word } from "../../shell/types.ts";
import { literal } from "../../shell/word.ts";
import { knownValues } from "./known.ts";
import { secretsIn, toLeaks } from "./leaks.ts";
import { pathsOf } from "./paths.ts";
import { printerOf } from "./read/printers.ts";
import { ADVICE, refuseLeaks } from "./refusal.ts";

interface Posted {
  readonly text: string;
  readonly place: string;
  /** The file that it comes from. */
  readonly path?: string;
}

const TEXTS = ["title", "subject", "body", "comment", "notes"];
const FILES = ["body-file", "notes-file"];

/** Refuses a pull request, issue, comment, release or gist that holds a secret. */
export async function checkPostedText(line: Line, context: Context): Promise<Decision> {
  const posted: Posted[] = [];
  for (const invocation of line.invocations) {
    posted.push(...await inOptions(invocation, line), ...await inGist(invocation, line));
    for (const [name, { text }] of (await apiRequestOf(invocation, line))?.fields ?? []) {
      // With its name, a value in base64 is recognised too.
      posted.push({ text: `${name}=${text}`, place: `the ${name} of gh api` });
    }
  }
  if (posted.length === 0) return NONE;
  const { findKnown, withoutDefaults } = await knownValues(context.repository, context);
  const secrets = posted.flatMap(({ text, place, path }) => secretsIn(text, place, { path, findKnown }));
  const leaks = await toLeaks(await withoutDefaults(secrets), context);
  if (leaks.length === 0) return NONE;
  return refuseLeaks(leaks, { rule: "secrets.text", lead: "this would post", advice: ADVICE.text }, context);
}

async function inOptions(invocation: Invocation, line: Line): Promise<Posted[]> {
  const call = parseGh(invocation);
  if (!call || !/^(?:pr|issue|release)$/.test(call.noun)) return [];
  const posted: Posted[] = [];
  for (const name of invocation.remote ? TEXTS : [...TEXTS, ...FILES]) {
    const word = call.options.value(name);
    if (!word) continue;
    const { text } = await (FILES.includes(name) ? textOfFile(word, invocation, line) : textOfWord(word, line));
    posted.push({ text, place: `the --${name} of gh ${call.noun} ${call.verb}` });
  }
  return posted;
}

async function inGist(invocation: Invocation, line: Line): Promise<Posted[]> {
  const call = parseGh(invocation);
  if (call?.noun !== "gist" || !/^(?:create|edit)$/.test(call.verb)) return [];
  const options = parseOptions(invocation.args, "d|desc= f|filename= a|add= r|remove=", { exact: true });
  // `edit` takes the gist's id first.
  const named = [...options.operands.slice(call.verb === "edit" ? 3 : 2), ...options.values("add")];
  const place = `gh gist ${call.verb}`;
  const posted: Posted[] = options.values("desc").map(({ text }) => ({ text, place: `the --desc of ${place}` }));
  // Of a file that is piped in through `tail` or the like, all counts.
  const piped = (invocation.stdin?.outputs ?? []).flatMap(({ listedBy }) => printerOf(listedBy)?.files ?? []);
  for (const word of invocation.remote ? [] : [...named.length > 0 ? named : [literal("-")], ...piped]) {
    const files: Word[] = word.glob ? (await pathsOf(word, invocation.cwd)).map(literal) : [word];
    for (const file of files) {
      // gh itself refuses a folder or a binary file.
      const { text } = await textOfFile(file, invocation, line).catch((error) =>
        /larger than/.test(error.message) ? Promise.reject(error) : literal("")
      );
      const isInput = file.text === "-";
      const path = isInput ? options.value("filename")?.text : file.text;
      posted.push({ text, path, place: isInput ? `the input of ${place}` : file.text });
    }
  }
  return posted;
}
