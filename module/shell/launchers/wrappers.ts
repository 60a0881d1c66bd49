// Builds launchers for the common ways in which a wrapper takes its command.

import { versionsOf } from "../files.ts";
import { type Options, parseOptions } from "../options.ts";
import type { Call, Launch, Launcher, Setting } from "../program.ts";
import { joinText } from "../text.ts";
import { toWord } from "../trace.ts";
import type { Word } from "../types.ts";
import { dropStart } from "../word.ts";

export type Launchers = Readonly<Record<string, Launcher>>;

/** How a wrapper finds its command. Fields that hold option names separate them by spaces. */
export interface WrapperSyntax {
  /** Operands ahead of the command, such as the duration of `timeout`. */
  readonly skip?: number;
  /** The option that sets the directory. */
  readonly chdir?: string;
  /** The option whose value is a script for the shell. */
  readonly script?: string;
  /** Options with which it runs nothing. */
  readonly idle?: string;
  /** The option whose values are `NAME=value`. */
  readonly env?: string;
  /** `NAME=value` operands come ahead of the command. */
  readonly assignments?: boolean;
  /** It hands its words to a shell: always, or when there is only one. */
  readonly joins?: "always" | "single";
  /** With no command it starts a shell, which reads the input. */
  readonly shell?: boolean;
  /** The command is a package's name, perhaps with a version. */
  readonly package?: boolean;
  readonly remote?: Setting["remote"];
  readonly doesOwnWork?: Setting["doesOwnWork"];
}

/** The scripts that a shell would read from a file that the line wrote, or from its input. */
export function scriptsIn(call: Call, file: Word = toWord("-"), args: readonly Word[] = []): Launch[] {
  const stdin = versionsOf(call.step, file)[0] === call.step.frame.stdin ? "" : undefined;
  return versionsOf(call.step, file).map((source) => ({ kind: "script", source, args: [file, ...args], stdin }));
}

function withVariables(env: ReadonlyMap<string, Word>, assignments: readonly Word[]): Map<string, Word> {
  const all = new Map(env);
  for (const word of assignments) {
    const at = word.text.indexOf("=");
    if (at > 0) all.set(word.text.slice(0, at), dropStart(word, at + 1));
  }
  return all;
}

function packageProgram(word: Word): Word {
  return toWord(word.text.replace(/^(?:npm|jsr):/, "").replace(/(?<=\w)(?:@|==)[^/]*$/, ""));
}

/** What a wrapper starts, given its parsed options. */
export function wrappedCommand(call: Call, options: Options, syntax: WrapperSyntax): Launch[] {
  if (options.has("help", "version", ...syntax.idle?.split(" ") ?? [])) return [];
  let words = options.operands.slice(syntax.skip ?? 0);
  if (words[0]?.text === "--") words = words.slice(1);
  const first = syntax.assignments ? words.findIndex((word) => !/^[^\s=/]+=/.test(word.text)) : 0;
  const assignments = [
    ...syntax.env ? options.values(syntax.env) : [],
    ...words.splice(0, first < 0 ? words.length : first),
  ];
  const setting: Setting = {
    chdir: syntax.chdir ? options.value(syntax.chdir) : undefined,
    env: withVariables(syntax.remote ? new Map() : call.env, assignments),
    remote: syntax.remote,
    doesOwnWork: syntax.doesOwnWork,
  };
  const script = syntax.script && options.value(syntax.script);
  if (script) return [{ kind: "script", source: script.text, ...setting }];
  if (words.length === 0) return syntax.shell ? scriptsIn(call).map((launch) => ({ ...launch, ...setting })) : [];
  if (syntax.joins === "always" || syntax.joins === "single" && words.length === 1 && /\s/.test(words[0].text)) {
    return [{ kind: "script", source: joinText(words), ...setting }];
  }
  if (syntax.package) words[0] = packageProgram(words[0]);
  return [{ kind: "command", words, ...setting }];
}

/** A wrapper that takes options and then a command. */
export function prefix(spec: string = "", syntax: WrapperSyntax = {}): Launcher {
  return (call) => wrappedCommand(call, parseOptions(call.args, spec, { stopAtOperand: true }), syntax);
}

/** A wrapper whose options may stand anywhere, and whose command follows `--`. */
export function afterDashes(spec: string = "", syntax: WrapperSyntax = {}): Launcher {
  return (call) => {
    const options = parseOptions(call.args, spec, { exact: true });
    return wrappedCommand(call, options, {
      ...syntax,
      skip: options.dashDash ?? syntax.skip ?? options.operands.length,
    });
  };
}

/** A program with subcommands, some of which are wrappers. The launcher "*" handles any other first word. */
export function verbs(spec: string, launchers: Launchers, syntax: Pick<WrapperSyntax, "chdir"> = {}): Launcher {
  return async (call) => {
    const options = parseOptions(call.args, spec, { stopAtOperand: true, exact: true });
    const verb = options.operands[0]?.text ?? "";
    const named = Object.hasOwn(launchers, verb) ? launchers[verb] : undefined;
    const launches = await (named ?? launchers["*"])?.({ ...call, args: options.operands.slice(named ? 1 : 0) }) ?? [];
    const chdir = syntax.chdir ? options.value(syntax.chdir) : undefined;
    return launches.map((launch) => ({ ...launch, chdir: launch.chdir ?? chdir }));
  };
}

/** A program whose operands are each a script, such as `hyperfine`. */
export function scriptOperands(spec: string, scriptOptions: string = ""): Launcher {
  return (call) => {
    const options = parseOptions(call.args, spec, { exact: true });
    return [...scriptOptions.split(" ").flatMap(options.values), ...options.operands]
      .map(({ text }) => ({ kind: "script", source: text }));
  };
}
