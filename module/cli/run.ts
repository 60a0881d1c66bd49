import manifest from "../../deno.json" with { type: "json" };
import { suggest } from "../core/nearest.ts";
import { ifExists } from "../marker/files.ts";
import { messageOf } from "../core/text.ts";
import { parseCall } from "../core/arguments.ts";
import { helpFor, overview } from "./help.ts";
import { EXIT, type ExitCode, UsageError } from "../core/verb.ts";
import { VERBS } from "./verbs.ts";

async function run(words: readonly string[]): Promise<ExitCode> {
  // `-C DIR` may stand before the verb, as with git.
  const ordered = words[0] === "-C" ? [...words.slice(2, 3), ...words.slice(0, 2), ...words.slice(3)] : words;
  const [name, ...args] = ordered[0] === "help" && ordered[1] ? [ordered[1], "--help"] : ordered;
  if (name === undefined || ["help", "--help", "-h"].includes(name)) return print(overview());
  if (["--version", "-V"].includes(name)) {
    return print(
      args.includes("--json") ? JSON.stringify({ version: manifest.version }) : `harness ${manifest.version}`,
    );
  }
  if (Deno.build.os === "windows") {
    throw new UsageError("Harness does not run on native Windows. Install it inside WSL, and run your agent there.");
  }
  if (!Object.hasOwn(VERBS, name)) {
    const listed = Object.keys(VERBS).filter((each) => VERBS[each].summary);
    throw new UsageError(`Unknown verb "${name}"; ${suggest(name, listed)}`);
  }
  const { verb } = await VERBS[name].load();
  const call = parseCall(name, verb, args, Deno.cwd());
  if (call.flag("help")) return print(helpFor(name, verb));
  if (!ifExists(() => Deno.statSync(call.cwd))?.isDirectory) throw new UsageError(`"${call.cwd}" is not a folder`);
  return await verb.run(call);
}

function print(text: string): ExitCode {
  console.log(text);
  return EXIT.ok;
}

/** Runs the `harness` command with these words. */
export async function main(words: readonly string[]): Promise<ExitCode> {
  try {
    return await run(words);
  } catch (error) {
    // A reader such as `head` has seen enough.
    if (error instanceof Deno.errors.BrokenPipe) return EXIT.ok;
    if (words.includes("--json")) console.log(JSON.stringify({ error: messageOf(error) }));
    console.error(`harness: ${messageOf(error)}`);
    return error instanceof UsageError ? EXIT.mistake : EXIT.couldNotRun;
  }
}
