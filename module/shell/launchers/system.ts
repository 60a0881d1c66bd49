// Shells, and the system's own wrappers.

import { each, parseOptions } from "../options.ts";
import type { Call, Launch } from "../program.ts";
import { joinText, splitQuoted } from "../text.ts";
import { placeholder, toWord } from "../trace.ts";
import type { Word } from "../types.ts";
import { type Launchers, prefix, scriptOperands, scriptsIn, verbs, wrappedCommand } from "./wrappers.ts";

/** A shell's `-c` is a flag: the script is the first operand, wherever the flag stands. */
async function shell(call: Call): Promise<Launch[]> {
  const { args } = call;
  let [at, flags] = [0, ""];
  while (/^(?:[-+][a-zA-Z]*|--[\w-]*(?:=.*)?)$/s.test(args[at]?.text ?? "")) {
    const { text } = args[at++];
    if (text === "--" || text === "-") break;
    if (text.startsWith("--command=")) return [{ kind: "script", source: text.slice("--command=".length) }];
    if (/^--(?:help|version|no-?exec)/.test(text)) return [];
    if (/^--(?:rcfile|init-file)$/.test(text)) at++;
    else if (/^--commands?$/.test(text)) flags += "c";
    else if (!text.startsWith("--")) {
      if (text[0] === "-") flags += text;
      at += text.match(/[oO]/g)?.length ?? 0;
    }
  }
  const [first, ...rest] = args.slice(at);
  if (flags.includes("n")) return [];
  if (flags.includes("c")) return first ? [{ kind: "script", source: first.text, args: rest }] : [];
  const readsInput = flags.includes("s") || !first;
  const scriptArgs = readsInput ? args.slice(at) : rest;
  const written = scriptsIn(call, readsInput ? undefined : first, scriptArgs);
  const file = readsInput ? inputFile(call) : first;
  const isStored = file && call.trace.context.readScript && (written.length === 0 || readsInput);
  const stored = isStored ? await (await import("../scripts/stored.ts")).shellScript(call, file, scriptArgs) : [];
  return stored.length > 0 ? stored : written;
}

/** The file that a call reads in `… < file` or `cat file | …`. */
function inputFile({ invocation: { redirects, stdin } }: Call): Word | undefined {
  const { program, args = [] } = stdin?.listedBy ?? {};
  if (program === "cat" && args.length === 1) return args[0];
  return stdin ? undefined : redirects.findLast(({ mode }) => mode === "read")?.target;
}

function env(call: Call): Launch[] {
  const spec = "i|ignore-environment u|unset= C|chdir= P= a|argv0= S|split-string=";
  const options = parseOptions(call.args, spec, { stopAtOperand: true });
  if (options.has("S")) return splitString(call);
  const dash = options.operands[0]?.text === "-";
  const kept = new Map(options.has("i") || dash ? [] : call.env);
  for (const { text } of options.values("u")) kept.delete(text);
  return wrappedCommand({ ...call, env: kept }, options, { skip: dash ? 1 : 0, chdir: "C", assignments: true });
}

/** `env -S` puts the words of its value in its place, expanding `${NAME}` itself, and starts over. */
function splitString({ name, args, trace }: Call): Launch[] {
  const option = /^(?:(-[iv0]*)S|--s[a-z-]*=?)(.*)$/s;
  const at = args.findIndex((word) => option.test(word.text));
  const [, flags = "-", attached] = option.exec(args[at]?.text) ?? [];
  const text = (attached || args[at + 1]?.text || "").replaceAll("\\_", " ")
    .replace(/\$\{\w+\}/g, (all) => all === "${HOME}" ? trace.context.home : placeholder(trace, all));
  const before = [name, ...args.slice(0, at), ...flags === "-" ? [] : [toWord(flags)]];
  return at < 0
    ? []
    : [{ kind: "command", words: [...before, ...splitQuoted(text), ...args.slice(at + (attached ? 1 : 2))] }];
}

function su(call: Call): Launch[] {
  const spec = "c|command|session-command= s|shell= g|group= G= u|user= w=";
  const options = parseOptions(call.args, spec);
  if (options.has("u")) return wrappedCommand(call, parseOptions(call.args, spec, { stopAtOperand: true }), {});
  return wrappedCommand(call, options, { script: "c", skip: options.operands.length, shell: true });
}

function flock(call: Call): Launch[] {
  const options = parseOptions(call.args, "w|wait|timeout= E|conflict-exit-code= c|command=", { stopAtOperand: true });
  const script = /^(?:-c|--command)$/.test(options.operands[1]?.text ?? "");
  return wrappedCommand(call, options, script ? { skip: 2, joins: "always" } : { skip: 1, script: "c" });
}

/** util-linux takes the command with `-c`, BSD after the name of the log. */
function script(call: Call): Launch[] {
  const spec = "c|command= E= I= O= B= T= m= o=";
  const bsd = parseOptions(call.args, spec, { stopAtOperand: true });
  const options = bsd.operands[1]?.text.startsWith("-") ? parseOptions(call.args, spec) : bsd;
  return wrappedCommand(call, options, { script: "c", skip: 1, doesOwnWork: true });
}

function bwrap({ args }: Call): Launch[] {
  let at = 0;
  while (/^--./.test(args[at]?.text ?? "")) {
    const { text } = args[at];
    if (/bind|^--(?:symlink|setenv|file|chmod)$/.test(text)) at += 3;
    else at += /^--(?:un)?share|^--(?:die|new|clear|as)/.test(text) ? 1 : 2;
  }
  return [{ kind: "command", words: args.slice(args[at]?.text === "--" ? at + 1 : at) }];
}

function typedKeys(call: Call): Launch[] {
  const keys = parseOptions(call.args, "t= N= c=", { stopAtOperand: true }).operands;
  const source = keys.map(({ text }) => /^(?:Enter|C-m|C-j|C-c)$/.test(text) ? "\n" : text === "Space" ? " " : text)
    .join("");
  return [{ kind: "script", source, doesOwnWork: true }];
}

const tmuxCommand = verbs("L= S= f= T=", {
  ...each(
    "new new-session neww new-window splitw split-window respawn-pane respawn-window popup display-popup run run-shell",
    prefix("s= n= t= c= e= x= y= F= l= p= w=", { chdir: "c", env: "e", joins: "single", doesOwnWork: true }),
  ),
  ...each("send send-keys", typedKeys),
});

async function tmux(call: Call): Promise<Launch[]> {
  const commands: Word[][] = [[]];
  for (const word of call.args) word.text === ";" ? commands.push([]) : commands[commands.length - 1].push(word);
  return (await Promise.all(commands.map((args) => tmuxCommand({ ...call, args })))).flat();
}

function screen(call: Call): Launch[] {
  const options = parseOptions(call.args, "S= c= e= h= p= s= t= T=", { stopAtOperand: true });
  const [verb, ...rest] = options.operands;
  if (!options.has("X")) return wrappedCommand(call, options, { idle: "r x", doesOwnWork: true });
  if (verb?.text === "exec" || verb?.text === "screen") return [{ kind: "command", words: rest, doesOwnWork: true }];
  return verb?.text === "stuff"
    ? [{ kind: "script", source: joinText(rest).replace(/\\[nr]|\^M|\r/g, "\n"), doesOwnWork: true }]
    : [];
}

const tracer = prefix("o|output= e= p= s= u= E= P= a= b= I= O= S= X= l= n=", { doesOwnWork: true });

export const LAUNCHERS: Launchers = {
  ...each("sh bash zsh dash ash ksh mksh yash rbash posh fish csh tcsh nu", shell),
  sudo: prefix(
    "u|user= g|group= h|host= p|prompt= C|close-from= D|chdir= R|chroot= r|role= t|type= T|command-timeout= " +
      "U|other-user= l|list v|validate e|edit preserve-env=?",
    { chdir: "D", idle: "l v e V K", assignments: true, shell: true, joins: "single" },
  ),
  doas: prefix("u= a= C=", { idle: "C", shell: true }),
  run0: prefix("u|user= g|group= D|chdir= setenv= unit= nice=", { chdir: "D", env: "setenv", shell: true }),
  pkexec: prefix("u|user="),
  ...each("su runuser", su),
  sg: ({ args }) => args.slice(1).slice(-1).map(({ text }) => ({ kind: "script", source: text })),
  ...each("gosu su-exec repeat faketime", prefix("", { skip: 1 })),
  env,
  command: prefix("", { idle: "v V" }),
  exec: prefix("a="),
  ...each("builtin noglob nocorrect nohup setsid unbuffer chronic ifne eatmydata winpty", prefix()),
  ...each("busybox toybox coreutils firejail torsocks dbus-run-session valgrind", prefix()),
  time: prefix("f|format= o|output="),
  nice: prefix("n|adjustment="),
  ionice: prefix("c|class= n|classdata=", { idle: "p P u" }),
  ...each("chrt taskset", prefix("", { skip: 1, idle: "p" })),
  numactl: prefix("N|cpunodebind= m|membind= C|physcpubind= i|interleave= p|preferred="),
  prlimit: prefix("p|pid= o|output="),
  setpriv: prefix("reuid= regid= groups= inh-caps= bounding-set="),
  timeout: prefix("k|kill-after= s|signal=", { skip: 1 }),
  flock,
  stdbuf: prefix("i|input= o|output= e|error="),
  chroot: prefix("userspec= groups= u= g= G=", { skip: 1, shell: true }),
  unshare: prefix("R|root= w|wd= S|setuid= G|setgid= map-user= map-group= propagation=", { chdir: "w", shell: true }),
  nsenter: prefix("t|target= S|setuid= G|setgid=", { shell: true }),
  ...each("strace ltrace", tracer),
  perf: verbs("", each("stat record trace", prefix("e|event= o|output= r|repeat= F= p= C=", { doesOwnWork: true }))),
  script,
  watch: (call) => {
    const options = parseOptions(call.args, "n|interval= q|equexit= d|differences=? x|exec", { stopAtOperand: true });
    return wrappedCommand(call, options, options.has("x") ? {} : { joins: "always" });
  },
  caffeinate: prefix("t= w="),
  arch: (call) =>
    wrappedCommand(call, parseOptions(call.args, "arch= e= d=", { stopAtOperand: true, singleDashLong: true }), {}),
  "sandbox-exec": prefix("f= n= p= D="),
  "systemd-run": prefix(
    "u|unit= p|property= E|setenv= M|machine= H|host= uid= gid= slice= description= nice= working-directory= on-active= on-calendar=",
    { chdir: "working-directory", env: "E" },
  ),
  "systemd-inhibit": prefix("what= who= why= mode="),
  bwrap,
  fakeroot: prefix("l= s= i= b=", { shell: true }),
  ...each("proxychains proxychains4", prefix("f=")),
  "xvfb-run": prefix("n|server-num= s|server-args= e|error-file= f|auth-file= w|wait= p="),
  rlwrap: prefix("C= f= H= l= s= S= P="),
  ...each("at batch", (call) => scriptsIn(call, parseOptions(call.args, "f= q= t=").value("f"))),
  entr: prefix("", { joins: "single" }),
  watchexec: prefix("w|watch= e|exts= f|filter= i|ignore= d|debounce= s|signal= shell= workdir=", {
    joins: "always",
    chdir: "workdir",
  }),
  hyperfine: scriptOperands(
    "p|prepare= s|setup= c|cleanup= w|warmup= r|runs= m|min-runs= M|max-runs= n|command-name= S|shell= export-json= export-markdown= export-csv=",
    "s p c",
  ),
  tmux,
  screen,
};
