// The programs that print files: which files a call names, and how much of their text comes out.
import { each, type Options, parseOptions } from "../../../shell/options.ts";
import type { Invocation, Word } from "../../../shell/types.ts";
import { dropStart, literal } from "../../../shell/word.ts";
import { awk, cut, type Filter, grep, jq, sed, WHOLE } from "./filters.ts";

export interface Printer {
  /** Without files, it prints its input. */
  readonly files: readonly Word[];
  /** Set when folders are searched: the patterns for the names of the files that count. */
  readonly below?: readonly string[];
  readonly filter: Filter;
}

type Reader = (args: readonly Word[]) => Printer | undefined;

/** For a program that prints all of its files, perhaps in another form, unless it is given one of the `quiet` options. */
function whole(spec: string = "", ...quiet: string[]): Reader {
  return (args) => {
    const options = parseOptions(args, spec, { exact: true });
    return options.has(...quiet) ? undefined : { files: options.operands, filter: WHOLE };
  };
}

function headOrTail(isHead: boolean): Reader {
  return (args) => {
    const spelt = args.map((word) => /^-\d+$/.test(word.text) ? literal(`-n${word.text.slice(1)}`) : word);
    const options = parseOptions(spelt, "n|lines= c|bytes=");
    const count = (options.value("c") ?? options.value("n"))?.text ?? "10";
    const range = isHead ? [0, Number(count)] : [count.startsWith("+") ? Number(count) - 1 : -Math.abs(Number(count))];
    const joint = options.has("c") ? "" : "\n";
    const filter: Filter = (text) => text.trimEnd().split(joint).slice(...range).join(joint);
    return { files: options.operands, filter: range.some(Number.isNaN) ? WHOLE : filter };
  };
}

/** The scripts or patterns of a program that takes them by `-e` or as its first operand, and its files. */
function scriptsAndFiles(options: Options): [scripts: readonly Word[], files: readonly Word[]] {
  const { operands } = options;
  return options.has("e", "f") ? [options.values("e"), operands] : [operands.slice(0, 1), operands.slice(1)];
}

const SEARCH = "e|regexp= f|file= m|max-count= A|after-context= B|before-context= C|context= i|ignore-case " +
  "v|invert-match o|only-matching F|fixed-strings c|count l|files-with-matches q|quiet|silent files-without-match";

function search(isRipgrep: boolean, isExtended: boolean): Reader {
  const own = isRipgrep
    ? "g|glob|iglob= t|type= T|type-not= r|replace= hidden|. files"
    : "r|R|recursive E|P|extended-regexp|perl-regexp include= exclude= exclude-dir=";
  return (args) => {
    const options = parseOptions(args, `${SEARCH} ${own}`, { exact: true });
    if (options.has("c", "l", "q", "files-without-match", isRipgrep ? "files" : "L")) return undefined;
    const [patterns, files] = scriptsAndFiles(options);
    const filter = grep(patterns, options, isExtended || options.has("E"));
    const globs = options.values(isRipgrep ? "g" : "include").map(({ text }) => text.replace(/.*\//, ""));
    const named = globs.filter((glob) => !glob.startsWith("!"));
    const skipsEnv = [...globs, ...options.values("exclude").map(({ text }) => text)].some((glob) =>
      !named.includes(glob) && glob.includes(".env")
    );
    // Ripgrep leaves out hidden and ignored files unless it is told otherwise.
    const seesAll = !isRipgrep || options.given.filter(({ name }) => name === "u").length > 1 ||
      options.has("hidden") && options.has("no-ignore", "u");
    // Looking through the folders at every search would slow them all.
    const seeksSecret = patterns.some(({ text }) => /key|secret|token|pass/i.test(text));
    const usual = seesAll && seeksSecret && !skipsEnv && !options.has("t") ? [".env*", "*.env"] : [];
    const below = !isRipgrep && !options.has("r") ? [] : named.length > 0 ? named : usual;
    if (below.length === 0) return { files, filter };
    return { files: files.length > 0 ? files : [literal(".")], below, filter };
  };
}

const PRINTERS: Readonly<Record<string, Reader>> = {
  ...each("cat tac nl less more bat batcat strings rev uniq fold column paste pr od xxd hexdump comm", whole()),
  ...each("get-content gc type", whole()),
  ...each("diff sdiff colordiff", whole("q|brief", "q")),
  ...each("base64 base32", (args: readonly Word[]) => {
    const options = parseOptions(args, "i|input= o|output= w|wrap=");
    return options.has("o") ? undefined : { files: [...options.operands, ...options.values("i")], filter: WHOLE };
  }),
  sort: whole("o|output= k= t=", "o"),
  ...each("tee tr echo printf xargs envsubst", () => ({ files: [], filter: WHOLE })),
  dd: (args) =>
    args.some(({ text }) => text.startsWith("of="))
      ? undefined
      : { files: args.filter(({ text }) => text.startsWith("if=")).map((word) => dropStart(word, 3)), filter: WHOLE },
  openssl([verb, ...args]): Printer | undefined {
    const options = parseOptions(args, "in= out=", { singleDashLong: true });
    const isQuiet = options.has("out", "pubout", "pubin", "nokeys") || options.has("noout") && !options.has("text");
    const printsKey = /^(?:rsa|ec|dsa|pkey|pkcs8|pkcs12|base64)$/.test(verb?.text) && !isQuiet;
    return printsKey ? { files: options.values("in"), filter: WHOLE } : undefined;
  },
  head: headOrTail(true),
  tail: headOrTail(false),
  ...each("grep fgrep ggrep", search(false, false)),
  egrep: search(false, true),
  rg: search(true, true),
  ...each("sed gsed", (args: readonly Word[]) => {
    const options = parseOptions(args, "e|expression= f|file= i|in-place=? n|quiet|silent E|r|regexp-extended");
    const [scripts, files] = scriptsAndFiles(options);
    return options.has("i") ? undefined : { files, filter: sed(scripts, options) };
  }),
  ...each("awk gawk mawk", (args: readonly Word[]) => {
    const options = parseOptions(args, "F= v= f= i=");
    const [[script], files] = scriptsAndFiles(options);
    return options.has("i") ? undefined : { files, filter: awk(script?.text ?? "", options.value("F")?.text) };
  }),
  cut(args): Printer {
    const options = parseOptions(args, "d|delimiter= f|fields= c|b|characters|bytes=");
    return { files: options.operands, filter: cut(options) };
  },
  ...each("jq yq", (args: readonly Word[]) => {
    const { operands: [query, ...files], has } = parseOptions(args, "i|inplace");
    return has("i") ? undefined : { files, filter: jq(query?.text ?? ".") };
  }),
};

/** For git, the files are paths, or `REVISION:PATH`. */
function gitPrinter({ command, args }: NonNullable<Invocation["git"]>): Printer | undefined {
  if (!/^(?:show|cat-file|diff|log|blame)$/.test(command)) return undefined;
  const options = parseOptions(args, "p|u|patch s|no-patch n= S= G=", { exact: true });
  const isQuiet = options.has("s", "stat", "numstat", "name-only", "name-status", "quiet", "e", "t");
  const prints = options.has("p") || !isQuiet && command !== "log";
  return prints && options.operands.length > 0 ? { files: options.operands, filter: WHOLE } : undefined;
}

/** Undefined for a call that prints no file. */
export function printerOf({ program, args, git, wrapper }: Invocation): Printer | undefined {
  if (git) return gitPrinter(git);
  // `$(< file)` has no program.
  if (program === "" && args.length === 0) return { files: [], filter: WHOLE };
  return !wrapper && Object.hasOwn(PRINTERS, program) ? PRINTERS[program](args) : undefined;
}
