// Judges ending processes by a name that the user's other programs, and the agent's own host, go by too.

import { excerpt } from "../../core/text.ts";
import { parseOptions } from "../../shell/options.ts";
import type { Invocation } from "../../shell/types.ts";
import { matchesWildcard } from "../../shell/wildcard.ts";
import { KILL_BY_NAME } from "./command_rules.ts";
import type { Call, Finding } from "./types.ts";

/** Runtimes, shells, editors, browsers and shared services. */
const SHARED =
  `node nodejs npm npx pnpm yarn bun deno tsx python python2 python3 pythonw java javaw ruby perl php dotnet go
  cargo beam.smp sh bash zsh fish pwsh powershell cmd ssh sshd tmux screen terminal iterm2 code cursor electron vim nvim
  emacs idea claude codex chrome chromium firefox safari msedge docker dockerd containerd postgres mysqld mongod
  redis-server git`.split(/\s+/).concat("google chrome", "visual studio code", "docker desktop");
/** Words that stand in the command lines of all kinds of programs. */
const COMMON_WORDS = [
  "dev",
  "server",
  "serve",
  "test",
  "run",
  "start",
  "app",
  "main",
  "watch",
  "worker",
  "node_modules",
];

const PKILL = "f|full x|exact v|inverse signal= u|euid= U|uid= G|group= d|delimiter= P|parent= g|pgroup= s|session= " +
  "t|terminal= F|pidfile= n|newest o|oldest h|help V|version";
/** Signals that only test for a process, or ask it to reload. */
const HARMLESS_SIGNAL = /^(?:--signal=|-)(?:0|(?:SIG)?(?:CONT|WINCH))$/;

/** Whether a regular expression, as pkill and grep take it, matches a shared name. */
function isBroad(pattern: string, names: readonly string[]): boolean {
  return pattern.slice(0, 200).toLowerCase().replace(/\\(?=\|)|\\b|[()]/g, "").split("|").some((choice) => {
    const plain = choice.trim().replace(/^(?:\/[\w/]*\/)|(?<=python\d)\\?\.\d+$|\\?\.exe$/g, "");
    const wildcard = `*${plain}*`.replace(/^\*\^|\$\*$/g, "").replace(/\.[*+]/g, "*").replaceAll(".", "?");
    return plain !== "" && names.some((name) => matchesWildcard(wildcard, name));
  });
}

/** The broad name by which a command picks processes, if it does. */
function broadName({ program, args, stdin }: Invocation): string | undefined {
  const words = args.filter(({ known }) => known).map(({ text }) => text);
  if (program === "pkill" || program === "pgrep") {
    const options = parseOptions(args.filter(({ text }) => !/^-(?:\d+|[A-Z]{3,}\d?)$/.test(text)), PKILL);
    const pattern = options.operands[0];
    if (!pattern?.known || options.has("P", "g", "s", "t", "F", "n", "o", "help", "version")) return undefined;
    const names = options.has("full") ? [...SHARED, ...COMMON_WORDS] : SHARED;
    const isMet = isBroad(options.has("exact") ? `^${pattern.text}$` : pattern.text, names);
    return isMet || options.has("inverse") ? pattern.text : undefined;
  }
  if (/^(?:killall|pidof|taskkill|stop-process|get-process)$/.test(program)) {
    return words.find((word) => !word.startsWith("-") && isBroad(`^${word.replace(/\.exe$/i, "")}$`, SHARED));
  }
  if (program === "ps") return words.find((word, at) => words[at - 1] === "-C" && isBroad(`^${word}$`, SHARED));
  if (!stdin?.listedBy) return undefined;
  // Any other command is a filter on a listing: `ps aux | grep node | awk '{print $2}'`.
  const upstream = broadName(stdin.listedBy);
  const pattern = program === "awk"
    ? /\/(.+?)\//.exec(words.join(" "))?.[1]
    : /^(?:e?grep|rg)$/.test(program) && !words.some((word) => /^-\w*v/.test(word))
    ? args.find(({ text }) => !text.startsWith("-"))?.text
    : undefined;
  if (pattern === undefined) return program === "head" || program === "tail" ? undefined : upstream;
  const listsAll = upstream !== undefined || isWholeListing(stdin.listedBy);
  return listsAll && isBroad(pattern, [...SHARED, ...COMMON_WORDS]) ? pattern : undefined;
}

function isWholeListing({ program, args, stdin }: Invocation): boolean {
  const dropsFew = program === "grep" && args.some(({ text }) => text === "-v");
  return program === "ps" || dropsFew && stdin?.listedBy !== undefined && isWholeListing(stdin.listedBy);
}

export function judgeBroadKill(call: Call): Finding[] {
  const { program, args, stdin, remote } = call;
  if (
    !/kill|stop-process/.test(program) || remote === "container" || args.some(({ text }) => HARMLESS_SIGNAL.test(text))
  ) return [];
  const listers = [...args, ...stdin ? [stdin] : []].flatMap(({ listedBy }) => listedBy ?? []);
  const name = (program === "kill" ? listers : [call, ...listers]).map(broadName).find(Boolean);
  return name
    ? [{ rule: KILL_BY_NAME, effect: `end every process that matches "${excerpt(name, 60)}", whoever started it` }]
    : [];
}
