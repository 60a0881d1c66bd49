// Tells whether two invocations are the same command in other words.
import { resolve } from "../core/paths.ts";
import { digest } from "../core/text.ts";
import type { Invocation } from "./types.ts";

/** Flags that take no value, so that their order and grouping do not matter. */
const FLAGS = /^-[adfqrRvxy]+$/;
const LONG_FLAGS: Readonly<Record<string, string>> = { "--force": "-f", "--recursive": "-r", "--all": "-a" };
/** Words that change nothing about what a command does to its targets. */
const IDLE = /^(?:--|-[qy]|--(?:quiet|yes|no-color)|--?auto-approve)$/;

/** The `targets` of an objection to these invocations. `why` tells it from other objections to the same ones. */
export async function targetsOf(invocations: readonly Invocation[], why: string): Promise<string[] | undefined> {
  const identities = invocations.map(identityOf);
  if (!identities.every((each) => each !== undefined)) return undefined;
  return await Promise.all(identities.map((identity) => digest(why, identity)));
}

/**
 * A text that is equal for two invocations if they differ only in wrappers, quoting, the spelling of paths and common
 * flags, or where their output goes. Undefined when only running the line would tell what the invocation acts on.
 */
function identityOf({ program, args, git, cwd, env, stdin, redirects, remote }: Invocation): string | undefined {
  const dir = git ? git.dir : cwd;
  const inputs = [
    ...env.values(),
    ...stdin ? [stdin] : [],
    ...redirects.flatMap((each) => each.mode === "read" ? each.target : []),
  ];
  if (remote || dir === undefined || [...args, ...inputs].some(({ known }) => !known)) return undefined;
  const flags = new Set<string>();
  const words: string[] = [];
  for (const word of (git?.args ?? args).flatMap(({ text }) => /^(--[\w-]+)=(.*)$/s.exec(text)?.slice(1) ?? text)) {
    const text = Object.hasOwn(LONG_FLAGS, word) ? LONG_FLAGS[word] : word;
    if (FLAGS.test(text)) { for (const letter of text.slice(1).replaceAll("R", "r")) flags.add(`-${letter}`); }
    else if (!IDLE.test(text)) words.push(text.startsWith("-") ? text : resolve(dir, text));
  }
  // Without `HEAD`, a reset goes to the same commit.
  const named = git?.command === "reset" ? words.filter((word) => word !== resolve(dir, "HEAD")) : words;
  const place = git
    ? [git.command, dir, git.gitDir, git.workTree, ...git.config]
    : named.some((word) => word.startsWith("/")) || dir;
  const kept = [...flags].filter((flag) => !IDLE.test(flag)).sort();
  return JSON.stringify([program, place, kept, named, [...env.keys()], inputs.map(({ text }) => text)]);
}
