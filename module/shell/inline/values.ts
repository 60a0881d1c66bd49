// Evaluates the expressions in inline code that build paths and commands.

import type { Call } from "../program.ts";
import { fromBase64, splitQuoted } from "../text.ts";
import { MAX_ALTERNATIVES, placeholder, spend, toWord } from "../trace.ts";

type Texts = readonly [string, ...string[]];

export interface Value {
  /** The value's dotted name, such as "os.path.join", or how to show it when it has no text. */
  readonly name: string;
  /** Each text that it may be. It is absent, never empty, when nothing is known. */
  readonly texts?: Texts;
  /** The elements of a list, or the entries of an object. */
  readonly items?: readonly Value[];
  /** The keyword or property that it stands under. */
  readonly key?: string;
  /** Its text is a pattern that stands for each file that matches. */
  readonly glob?: boolean;
}

/** A function or method that inline code calls. */
export interface FunctionCall {
  /** The whole dotted name, and its last part. */
  readonly name: string;
  readonly method: string;
  readonly receiver?: Value;
  readonly args: readonly Value[];
}

export function text(value: string): Value {
  return { name: "string", texts: [value] };
}

export function textsOf(value: Value | undefined, call: Call): Texts {
  return value?.texts ?? [placeholder(call.trace, `<${value?.name ?? "value"}>`)];
}

/** A value that may be any of these. With none to choose from, as for the elements of `[]`, it is unknown. */
export function anyOf(values: readonly Value[], call: Call): Value {
  if (values.length <= 1) return values[0] ?? { name: "value" };
  const [first, ...rest] = new Set(values.flatMap((value) => textsOf(value, call)));
  if (rest.length >= MAX_ALTERNATIVES) rest.splice(MAX_ALTERNATIVES - 2, Infinity, ...textsOf(undefined, call));
  return { ...values[values.length - 1], texts: [first, ...rest], glob: values.some((value) => value.glob) };
}

/** Every way of putting the values' texts together. */
export function combine(
  values: readonly Value[],
  call: Call,
  join: (left: string, right: string) => string = (a, b) => a + b,
): Value {
  return values.slice(1).reduce((left, right) => {
    const texts = textsOf(left, call).flatMap((a) => textsOf(right, call).map((b) => join(a, b)));
    for (const each of texts) spend(call.trace, each.length / 16);
    return { ...anyOf(texts.map(text), call), glob: left.glob || right.glob };
  }, values[0] ?? text(""));
}

export function joinPath(left: string, right: string): string {
  return right.startsWith("/") ? right : `${left}/${right}`;
}

export function positional(args: readonly Value[]): Value[] {
  return args.filter((arg) => arg.key === undefined);
}

/** The value of a keyword argument, or of a property in an object of options. */
export function option(args: readonly Value[], key: string): Value | undefined {
  return args.flatMap((arg) => [arg, ...arg.items ?? []]).find((arg) => arg.key === key);
}

export function environmentValue(name: string | undefined, call: Call): Value {
  const { home, tmpdir } = call.trace.context;
  const value = call.env.get(name ?? "")?.text ??
    (name === "HOME" ? home : name === "PWD" ? call.cwd : name === "TMPDIR" ? tmpdir : undefined);
  return value === undefined ? { name: `$${name}` } : text(value);
}

function mapTexts(value: Value | undefined, call: Call, change: (text: string) => string): Value {
  const [first, ...rest] = textsOf(value, call);
  return { name: "string", texts: [change(first), ...rest.map(change)], glob: value?.glob };
}

/** Fills `%s` or `{}` in turn. */
export function format(template: Value, values: readonly Value[], call: Call): Value {
  const parts = textsOf(template, call)[0].split(/%[sdr]|\{\w*\}/);
  return combine(
    parts.flatMap((part, at) => at === 0 ? [text(part)] : [values[at - 1] ?? { name: "value" }, text(part)]),
    call,
  );
}

const KEEPS_TEXT =
  /^(?:str|String|Path|PurePath|PosixPath|Pathname|fspath|abspath|realpath|normpath|normalize|resolve|absolute|toString|to_s|as_posix|strip|trim|decode|encode|quote|list|sorted)$/;

/** The value of a property or call that builds a path or a command, when it is one that we know. */
export function evaluate({ name, method, receiver, args }: FunctionCall, call: Call): Value | undefined {
  const { home, tmpdir = "/tmp" } = call.trace.context;
  const given = positional(args);
  const operands = receiver?.texts ? [receiver, ...given] : given;
  const [first] = operands;
  if (/^(?:require|__import__|import|import_module)$/.test(method)) {
    return first?.texts && { name: first.texts[0].replace(/^node:/, "").replace("/", ".") };
  }
  if (method === "getattr" && given[1]?.texts) return { name: `${first.name}.${given[1].texts[0]}` };
  if (/(?:Path|Dir)\.home$|homedir$/.test(name)) return text(home);
  if (/^(?:cwd|getcwd|pwd|getwd)$/.test(method) && !receiver?.items) return text(".");
  if (/^(?:gettempdir|tmpdir|sys_get_temp_dir)$/.test(method)) return text(tmpdir);
  if (/^mkdtemp(?:Sync)?$/.test(method) && first?.texts && !name.startsWith("tempfile")) {
    return mapTexts(first, call, (start) => `${start}XXXXXX`);
  }
  if (/^(?:mkdtemp|mktemp|mktmpdir|tempdir|tempnam|makeTemp\w+|TemporaryDirectory|NamedTemporaryFile)$/.test(method)) {
    return text(`${tmpdir}/tmpXXXXXX`);
  }
  if (method === "mkstemp") return { name: "list", items: [{ name: "descriptor" }, text(`${tmpdir}/tmpXXXXXX`)] };
  if (/getenv$|(?:environ|env|ENV)\.(?:get|fetch)$/.test(name)) return environmentValue(first?.texts?.[0], call);
  if (method === "join" && given[0]?.items && receiver?.texts) {
    return combine(given[0].items, call, (a, b) => a + receiver.texts?.[0] + b);
  }
  if (method === "join" && receiver?.items) {
    return combine(receiver.items, call, (a, b) => a + (first?.texts?.[0] ?? ",") + b);
  }
  if (!first) return method === "Path" ? text(".") : undefined;
  if (/^(?:expanduser|expand_path|expandvars)$/.test(method)) {
    return mapTexts(first, call, (path) => path.replace(/^(?:~|\$HOME)(?=\/|$)/, home));
  }
  if (method === "join" && name !== "os.path.join") return combine(operands, call, (a, b) => `${a}/${b}`);
  if (/^(?:join|joinpath|Path|resolve)$/.test(method) && operands.length > 1) return combine(operands, call, joinPath);
  if (/^(?:dirname|parent)$/.test(method)) return mapTexts(first, call, (path) => `${path}/..`);
  if (/^(?:glob|iglob|rglob|globSync|iterdir|listdir|readdirSync)$/.test(method)) {
    const listed = method === "rglob"
      ? [first, text("**"), ...given]
      : method === "iterdir"
      ? [first, text("*")]
      : /glob/.test(method)
      ? operands.filter((value) => !value.items)
      : [text("*")];
    const pattern = combine(listed, call, joinPath);
    const match = {
      ...(name === "glob" ? mapTexts(pattern, call, (path) => path.replace(/^~/, home)) : pattern),
      glob: true,
    };
    return { name: "list", items: [match] };
  }
  if (name === "os.walk") {
    const names = { name: "list", items: [{ ...text("*"), glob: true }] };
    const folder = { ...combine([first, text("**")], call, joinPath), glob: true };
    return { name: "list", items: [{ name: "list", items: [folder, names, names] }] };
  }
  if (KEEPS_TEXT.test(method) || name === "Pathname.new") return first;
  if (!first.texts) return undefined;
  if (method === "split") return { name: "list", items: splitQuoted(first.texts[0]).map((word) => text(word.text)) };
  if (/^(?:format|sprintf)$/.test(method)) {
    return format(first, [
      ...operands.slice(1),
      ...args.filter((a) => a.key),
    ], call);
  }
  if (
    /^(?:b64decode|atob|base64_decode|decode64|decode_base64)$/.test(method) ||
    name === "Buffer.from" && given[1]?.texts?.[0] === "base64"
  ) {
    const decoded = toWord(first.texts[0]).known ? fromBase64(first.texts[0]) : undefined;
    return decoded === undefined ? undefined : text(decoded);
  }
  return undefined;
}
