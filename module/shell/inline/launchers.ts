// Where each interpreter finds its code.

import { versionsOf } from "../files.ts";
import { type Launchers, prefix, verbs } from "../launchers/wrappers.ts";
import { each, type Options, parseOptions } from "../options.ts";
import type { Call, Launch, Launcher } from "../program.ts";
import { toWord } from "../trace.ts";
import { scan } from "./scan.ts";
import type { Language } from "./tokens.ts";

/** The code is the value of the option `e`, or else lies in the file that the first operand names, or in the input. */
function fromOptions(options: Options, language: Language, call: Call): Launch[] {
  const inline = options.values("e").map((word) => word.text);
  if (inline.length > 0) return scan([inline.join("\n")], language, call, options.operands);
  const [file = toWord("-"), ...args] = options.operands;
  return scan(versionsOf(call.step, file), language, call, args);
}

function interpreter(language: Language, spec: string, idle: string = "help"): Launcher {
  return (call) => {
    // Node reads `-pe` as one option.
    const args = call.args.map((word) => language === "javascript" && word.text === "-pe" ? toWord("-e") : word);
    const options = parseOptions(args, spec, { stopAtOperand: true, exact: true });
    return options.has(idle) ? [] : fromOptions(options, language, call);
  };
}

/** Python's options end at `-c` or `-m`. */
function python(call: Call): Launch[] {
  const { operands } = parseOptions(call.args, "W= X= c m", { stopAtOperand: true });
  const at = call.args.slice(0, call.args.length - operands.length).findIndex((word) =>
    /^-[a-bd-ln-zA-VYZ]*[cm]/.test(word.text)
  );
  if (at < 0) return fromOptions(parseOptions(operands, "", { stopAtOperand: true }), "python", call);
  const [, letter, attached] = /([cm])(.*)/s.exec(call.args[at].text) ?? [];
  const words = [...attached ? [toWord(attached)] : [], ...call.args.slice(at + 1)];
  if (letter === "m") return [{ kind: "command", words, doesOwnWork: true }];
  return scan(words.slice(0, 1).map((word) => word.text), "python", call, words.slice(1));
}

function awk(call: Call): Launch[] {
  const options = parseOptions(call.args, "F= v= f|file= e|source= i|include=", { stopAtOperand: true });
  const inline = options.has("e", "f") ? options.values("e") : options.operands.slice(0, 1);
  const variables = options.values("v").map(({ text }) =>
    `${text.replace(/=(.*)/s, (_, value) => `=${JSON.stringify(value)}`)};`
  ).join("");
  const sources = [
    ...inline.map((word) => word.text),
    ...options.values("f").flatMap((file) => versionsOf(call.step, file)),
  ];
  return scan(sources.map((source) => variables + source), "awk", call, []);
}

function osascript({ args }: Call): Launch[] {
  const source = parseOptions(args, "e= l= s=").values("e").map((word) => word.text).join("\n");
  return [...source.matchAll(/do (?:shell )?script "((?:[^"\\]|\\.)*)"/g)]
    .map(([, script]) => ({ kind: "script", source: script.replace(/\\(.)/g, "$1"), doesOwnWork: true }));
}

const node = interpreter(
  "javascript",
  "e|eval|p|print= r|require= import= loader= input-type= env-file= C|conditions= c|check",
  "c",
);
const denoRun = interpreter("javascript", "c|config= import-map= ext=");

function denoEval(call: Call): Launch[] {
  const [code, ...args] = parseOptions(call.args, "c|config= ext=", { stopAtOperand: true, exact: true }).operands;
  return scan(code ? [code.text] : [], "javascript", call, args);
}

const packageRunner = prefix("p|package=", { package: true });

async function bun(call: Call): Promise<readonly Launch[]> {
  if (call.args[0]?.text === "create") {
    return (await import("../launchers/packages.ts")).create({ ...call, args: call.args.slice(1) });
  }
  const launches = await verbs("", { x: packageRunner, exec: prefix("", { joins: "always" }), run: node })(call);
  return launches.length > 0 ? launches : node(call);
}

export const LAUNCHERS: Launchers = {
  ...each("python pypy py", python),
  ...each("node nodejs tsx ts-node", node),
  deno: verbs("", { eval: denoEval, run: denoRun, x: packageRunner, "*": denoRun }),
  bun,
  perl: interpreter("perl", "e|E= I= M=? m=? i=? F=? x=? C=? d=? D=?", "c"),
  ruby: interpreter("ruby", "e= r= I= C= E= i=? F=? x=? W=?", "c"),
  php: (call) => {
    const options = parseOptions(call.args, "r= d= c=", { stopAtOperand: true });
    return fromOptions({ ...options, values: () => options.values("r") }, "php", call);
  },
  ...each("awk gawk mawk nawk", awk),
  lua: interpreter("lua", "e= l="),
  rscript: interpreter("r", "e="),
  osascript,
};
