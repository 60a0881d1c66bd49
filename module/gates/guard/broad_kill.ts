// Judges ending processes by a name that the user's other programs, and the agent's own host, go by too.

import { excerpt } from "../../core/text.ts";
import { parseOptions } from "../../shell/options.ts";
import type { Invocation } from "../../shell/types.ts";
import { matchesWildcard } from "../../shell/wildcard.ts";
import { KILL_BY_NAME } from "./command_rules.ts";
import { earlier } from "./earlier.ts";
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
/** Signals that only test for a process, or wake it. */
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
function broadName({ program, args }: Invocation): string | undefined {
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
  return program === "ps"
    ? words.find((word, at) => words[at - 1] === "-C" && isBroad(`^${word}$`, SHARED))
    : undefined;
}

/** What a filter on a listing keeps: a pattern, "" for a few lines, or undefined for nearly all. */
function keptBy({ program, args }: Invocation): string | undefined {
  const words = args.map(({ text }) => text);
  if (program === "awk") return /(?<!!)\/(.+?)\//.exec(words.join(" "))?.[1];
  if (program === "head") return "";
  const isSearch = /^(?:e?grep|rg)$/.test(program) && !words.some((word) => /^-\w*v/.test(word));
  return isSearch ? words.find((word) => !word.startsWith("-")) : undefined;
}

/** The broad name by which a pipeline picks processes, as in `ps aux | grep node | awk '{print $2}'`. */
function broadListing(last: Invocation, call: Call): string | undefined {
  const stages = [last];
  for (let from = last.stdin?.listedBy; from; from = from.stdin?.listedBy) stages.unshift(from);
  // The analyser lets all of a listing through grep, so what follows grep names the stage before it as its input.
  const patterns = earlier(call).filter(({ stdin }) => stdin?.listedBy && stages.includes(stdin.listedBy))
    .flatMap((filter) => keptBy(filter) ?? []);
  if (!patterns.every((pattern) => isBroad(pattern, [...SHARED, ...COMMON_WORDS]))) return undefined;
  return broadName(stages[0]) ?? (stages[0].program === "ps" ? patterns[0] : undefined);
}

export function judgeBroadKill(call: Call): Finding[] {
  const { program, args, stdin, remote } = call;
  if (
    !/kill|stop-process/.test(program) || remote === "container" || args.some(({ text }) => HARMLESS_SIGNAL.test(text))
  ) return [];
  const listers = [...args, ...stdin ? [stdin] : []].flatMap(({ listedBy }) => listedBy ?? []);
  if (program === "stop-process") {
    listers.push(...earlier(call).slice(-1).filter((each) => each.program === "get-process"));
  }
  const name = broadName(call) ?? listers.map((lister) => broadListing(lister, call)).find(Boolean);
  return name
    ? [{ rule: KILL_BY_NAME, effect: `end every process that matches "${excerpt(name, 60)}", whoever started it` }]
    : [];
}
