// The commands that git starts.

import { parseOptions } from "../options.ts";
import type { Call, Launch } from "../program.ts";
import { placeholder, toWord } from "../trace.ts";
import type { Word } from "../types.ts";

interface Subcommand {
  readonly command: string;
  readonly args: readonly Word[];
  readonly dir: string | undefined;
  readonly config: ReadonlyMap<string, string>;
  readonly shellAlias: string | undefined;
}

const SCRIPT_OPTIONS: Readonly<Record<string, string>> = {
  rebase: "x|exec=",
  difftool: "x|extcmd=",
  "filter-branch": "tree-filter|env-filter|msg-filter|commit-filter|parent-filter|setup=",
};
const SCRIPT_KEYS = /^(?:core\.(?:pager|editor|sshcommand|fsmonitor)|sequence\.editor|diff\.external|pager\..+)$/;
const SCRIPT_VARIABLES = /^GIT_(?:PAGER|EDITOR|SEQUENCE_EDITOR|SSH_COMMAND|EXTERNAL_DIFF)$/;
/** The usual ways to turn a pager or an editor off. */
const NO_SCRIPT = /^(?:|:|cat|less|true|false|\d)$/;

function rememberAlias({ trace }: Call, args: readonly Word[]): void {
  const { operands } = parseOptions(args, "f|file= type= comment=");
  const [key, value] = operands.slice(operands[0]?.text === "set" ? 1 : 0);
  if (value && /^alias\./i.test(key.text)) trace.gitAliases.set(key.text.toLowerCase(), value.text);
}

/** Runs `source` as git runs a shell alias, with `args` appended to it. */
function withArguments(source: string, args: readonly Word[]): Launch {
  return { kind: "script", source: args.length > 0 ? `${source} "$@"` : source, args: [toWord("git"), ...args] };
}

export async function gitLaunches(
  call: Call,
  { command, args, dir, config, shellAlias }: Subcommand,
): Promise<Launch[]> {
  const { trace } = call;
  if (command === "config") rememberAlias(call, args);
  const sources = [
    ...[...config].filter(([key]) => SCRIPT_KEYS.test(key)).map(([, value]) => value),
    ...[...call.env].filter(([name]) => SCRIPT_VARIABLES.test(name)).map(([, word]) => word.text),
  ].filter((source) => !NO_SCRIPT.test(source));
  if (Object.hasOwn(SCRIPT_OPTIONS, command)) {
    const spec = SCRIPT_OPTIONS[command];
    sources.push(...parseOptions(args, spec).values(spec.split("|")[0]).map((word) => word.text));
  }
  const launches: Launch[] = sources.map((source) => ({ kind: "script", source }));
  if (shellAlias !== undefined) launches.push(withArguments(shellAlias, args));
  const [verb, ...rest] = parseOptions(args, "", { stopAtOperand: true }).operands;
  if (command === "bisect" && verb?.text === "run") launches.push({ kind: "command", words: rest });
  if (command === "submodule" && verb?.text === "foreach") {
    const [first, ...more] = parseOptions(rest, "", { stopAtOperand: true }).operands;
    if (first) launches.push({ ...withArguments(first.text, more), chdir: toWord(placeholder(trace, "$sm_path")) });
  }
  if (launches.length === 0) return [];
  const root = toWord(
    dir === undefined ? placeholder(trace, "$PWD") : await trace.context.repositoryRoot?.(dir) ?? dir,
  );
  // Git hands its `-c` settings on to what it starts.
  const env = new Map(
    [...call.env].filter(([name]) => !SCRIPT_VARIABLES.test(name) && !name.startsWith("GIT_CONFIG_")),
  );
  const inherited = [...config].filter(([key]) => !SCRIPT_KEYS.test(key)).map(([key, value]) => `'${key}'='${value}'`);
  if (inherited.length > 0) env.set("GIT_CONFIG_PARAMETERS", toWord(inherited.join(" ")));
  return launches.map((launch) => ({ chdir: root, ...launch, env, doesOwnWork: true }));
}
