// Works out from an invocation's arguments which files it writes, and whether it changes anything at all.

import { basename } from "../core/paths.ts";
import { each, type Options, parseOptions } from "./options.ts";
import type { GitCall, Invocation, Word } from "./types.ts";
import { dropStart, joinWords, literal } from "./word.ts";

type Writer = (args: readonly Word[]) => readonly Word[];

const NOT_A_FILE = /^\/dev\/(?:null|zero|stdout|stderr|tty|fd\/\d+)$/;

function writer(spec: string, pick: (options: Options) => readonly Word[] = ({ operands }) => operands): Writer {
  return (args) => pick(parseOptions(args, spec));
}

/** For a program that writes to the file named by the first option in `spec`. */
function outputOption(spec: string): Writer {
  return writer(spec, (options) => options.values(spec.split(/[|=]/)[0]).filter((word) => word.text !== "-"));
}

function inside(dir: Word, path: Word): Word {
  return joinWords([dir, path], dir.text.endsWith("/") ? "" : "/");
}

/** The options of cp, mv and ln. */
export const COPY =
  "t|target-directory= T|no-target-directory n|no-clobber i|interactive b backup=? S|suffix= f|force help version";
export const INSTALL = `${COPY} m|mode= o|owner= g|group= d|directory`;

export function copyOperands(options: Options): { sources: readonly Word[]; target: Word | undefined } {
  const folder = options.value("t");
  return {
    sources: folder ? options.operands : options.operands.slice(0, -1),
    target: folder ?? options.operands.at(-1),
  };
}

/** The paths that a copy writes. Where its target may be a file or a folder, the paths for both cases are listed. */
function destinations(options: Options): Word[] {
  const { sources, target } = copyOperands(options);
  if (!target || sources.length === 0) return [];
  const isFolder = options.has("t") || sources.length > 1 || /(?:^|\/)\.{0,2}$/.test(target.text);
  if (options.has("T") || !isFolder && /[^/]\.\w+$/.test(target.text)) return [target];
  const gained = sources.map((word) =>
    inside(target, word.known ? { ...word, text: basename(word.text.replace(/\/$/, "")) } : word)
  );
  return isFolder ? gained : [target, ...gained];
}

function inPlace(spec: string): Writer {
  return writer(spec, (options) => {
    // BSD sed takes the backup suffix, usually empty, as a word of its own.
    const operands = options.operands.filter((word) => word.text !== "");
    return options.has("i") ? operands.slice(options.has("e", "f") ? 0 : 1) : [];
  });
}

function awk(options: Options): readonly Word[] {
  return options.value("i")?.text === "inplace" ? options.operands.slice(options.has("e", "f") ? 0 : 1) : [];
}

function compress(options: Options): readonly Word[] {
  return options.has("c", "l", "t") ? [] : options.operands;
}

function curl(options: Options): Word[] {
  const urls = options.has("O") ? options.operands.filter((word) => word.text.includes("://")) : [];
  const files = [...["o", "D", "c"].flatMap(options.values), ...urls.map((url) => literal(basename(url.text)))];
  return files.filter((word) => word.text !== "-");
}

function findWrites(args: readonly Word[]): Word[] {
  const end = args.findIndex((word) => /^(?:-[a-z]|[(!])/.test(word.text));
  const printed = args.filter((_, at) => /^-f(?:print[0f]?|ls)$/.test(args[at - 1]?.text));
  if (!args.some((word) => word.text === "-delete")) return printed;
  return [...printed, ...end > 0 ? args.slice(0, end) : [literal(".")]];
}

/** Parses tar's arguments, the first of which holds options even without a dash. */
export function tarOptions([first, ...rest]: readonly Word[]): Options {
  const dashed = /^[a-zA-Z]+$/.test(first?.text ?? "") ? literal(`-${first.text.replace(/f(.*)/, "$1f")}`) : first;
  const spec = "f|file= C|directory= T|files-from= X|exclude-from= exclude= x|extract c|create r|append u|update " +
    "O|to-stdout remove-files help";
  return parseOptions(dashed ? [dashed, ...rest] : [], spec);
}

function tar(args: readonly Word[]): Word[] {
  const options = tarOptions(args);
  if (options.has("x")) return options.has("O") ? [] : [options.value("C") ?? literal(".")];
  return options.has("c", "r", "u") ? options.values("f").filter((word) => word.text !== "-") : [];
}

const WRITERS: Readonly<Record<string, Writer>> = {
  ...each("rm rmdir unlink rimraf trash tee sponge dos2unix", writer("")),
  shred: writer("n|iterations= s|size= random-source="),
  mkdir: writer("m|mode="),
  touch: writer("d|date= r|reference= t="),
  truncate: writer("s|size= r|reference="),
  cp: writer(COPY, destinations),
  mv: writer(COPY, (options) => [...copyOperands(options).sources, ...destinations(options)]),
  ln: writer(COPY, (options) => {
    const [only, more] = options.operands;
    return only && !more && !options.has("t") ? [literal(basename(only.text))] : destinations(options);
  }),
  install: writer(INSTALL, (options) => options.has("d") ? options.operands : destinations(options)),
  rsync: writer("e|rsh= exclude= include= f|filter= n|dry-run", (options) => {
    return options.has("n") ? [] : options.operands.slice(1).slice(-1).filter((word) => !/^[^/]*:/.test(word.text));
  }),
  chmod: (args) => args.filter((word) => !/^-[RvcfhHLP-]/.test(word.text)).slice(1),
  ...each(
    "chown chgrp",
    writer("reference= from=", (options) => options.operands.slice(options.has("reference") ? 0 : 1)),
  ),
  dd: (args) => args.filter((word) => word.text.startsWith("of=")).map((word) => dropStart(word, "of=".length)),
  sed: inPlace("i|in-place=? e|expression= f|file= l|line-length="),
  ...each("perl ruby", inPlace("i=? e|E= I= M=? m=? r= l=? 0=? F=? f")),
  ...each("awk gawk", writer("i|include= f|file= v= F= e=", awk)),
  yq: writer("i|inplace", (options) => options.has("i") ? options.operands.slice(1).slice(-1) : []),
  ed: writer("p="),
  patch: writer("o|output= i|input= p|strip= d|directory= r= F= dry-run", (options) => {
    if (options.has("dry-run")) return [];
    return [options.value("o") ?? options.operands[0] ?? options.value("d") ?? literal(".")];
  }),
  curl: writer(
    "o|output= O|remote-name D|dump-header= c|cookie-jar= H|header= d|data= X= u= A= e= F= w= m= b= T= x=",
    curl,
  ),
  wget: outputOption("O|output-document= o= P="),
  sort: outputOption("o|output= k= t= T= S="),
  uniq: writer("f= s= w=", ({ operands }) => operands.slice(1)),
  tree: outputOption("o= L= I= P="),
  xxd: writer("l= s= c= g=", ({ operands }) => operands.slice(1)),
  time: (args) => parseOptions(args, "o|output= f|format=", { stopAtOperand: true }).values("o"),
  find: findWrites,
  tar,
  unzip: writer("d= l p t", (options) => options.has("l", "p", "t") ? [] : [options.value("d") ?? literal(".")]),
  ...each("gzip gunzip xz", writer("c|stdout l|list t|test S=", compress)),
};

function gitWrites({ command, args, dir }: GitCall): Word[] {
  const outputs = command === "format-patch"
    ? "output= output-directory|o="
    : `output${command === "archive" ? "|o" : ""}= output-directory=`;
  const options = parseOptions(args, `${outputs} m|message= s|source= cached S|staged W|worktree`);
  let paths = [...options.values("output"), ...options.values("output-directory")];
  if (command === "mv" || command === "rm" && !options.has("cached")) paths = [...options.operands];
  if (command === "restore" && (options.has("W") || !options.has("S"))) paths = [...options.operands];
  if (command === "checkout" && options.dashDash !== undefined) paths = options.operands.slice(options.dashDash);
  if (command === "config") paths = readsConfig(args) ? [] : parseOptions(args, "f|file=").values("f");
  return paths.map((word) =>
    dir === undefined || word.text.startsWith("/") || !word.known ? word : inside(literal(dir), word)
  );
}

/** The files that an invocation is seen to create, change, move or remove. A relative path starts from its `cwd`. */
export function writtenPaths({ program, args, redirects, git }: Invocation): Word[] {
  const redirected = redirects.filter(({ mode }) => mode !== "read").map(({ target }) => target);
  const named = git ? gitWrites(git) : Object.hasOwn(WRITERS, program) ? WRITERS[program](args) : [];
  return [...redirected, ...named].filter((word) => !NOT_A_FILE.test(word.text));
}

/** Programs that write nothing but what `writtenPaths` shows. What `find` or `xargs` starts is judged separately. */
const READERS = new Set(
  `: [ alias base64 basename bat break cat cd cksum cmp column comm command continue cut date declare df diff dirname dirs
  du echo egrep env exit export expr false fd fgrep file find fold getopts grep head hexdump hostname id jq less let local
  ls mapfile md5sum more nl nproc od paste popd print setopt unsetopt printenv printf ps pushd pwd read readarray readlink readonly realpath
  return rev rg seq set sha1sum sha256sum shasum shift shopt sleep sort stat strings tac tail tee test tr trap tree true
  type typeset umask unalias uname uniq unset uptime wait wc whereis which whoami xxd yq`.split(/\s+/),
);
const GIT_READERS = new Set(
  `annotate blame cat-file check-attr check-ignore check-ref-format cherry count-objects describe diff diff-files
  diff-index diff-tree for-each-ref grep help log ls-files ls-remote ls-tree merge-base name-rev range-diff rev-list
  rev-parse shortlog show show-branch show-ref status var verify-commit verify-tag version whatchanged`.split(/\s+/),
);
/** The first operands with which these git commands only read. "" stands for no operand. */
const GIT_READING_VERBS: ReadonlyMap<string, readonly string[]> = new Map([
  ["stash", ["list", "show"]],
  ["remote", ["", "show", "get-url"]],
  ["worktree", ["list"]],
  ["reflog", ["", "show"]],
  ["submodule", ["", "status", "summary"]],
  ["notes", ["", "list", "show"]],
]);

function readsConfig(args: readonly Word[]): boolean {
  const options = parseOptions(args, "f|file= type= default= l|list e|edit");
  if (options.has("unset", "unset-all", "remove-section", "rename-section", "e")) return false;
  const verb = options.operands[0]?.text;
  return options.has("l", "get", "get-all", "get-regexp") || verb === "get" ||
    options.operands.length === 1 && verb !== "edit";
}

function gitOnlyReads({ command, args }: GitCall): boolean {
  if (GIT_READERS.has(command)) return true;
  if (command === "config") return readsConfig(args);
  const options = parseOptions(args, "l|list contains= merged= no-merged= points-at= sort= format=");
  if (command === "branch" || command === "tag") {
    const listing = /^(?:[alrvn\d]|all|remotes|verbose|show-current|contains|merged|no-merged|points-at|sort|format)$/;
    return options.given.every(({ name }) => listing.test(name)) && (options.has("l") || options.operands.length === 0);
  }
  return GIT_READING_VERBS.get(command)?.includes(options.operands[0]?.text ?? "") ?? false;
}

const SED_ADDRESS = String.raw`(?:[\d$]+|/(?:[^/\\]|\\.)*/)`;
const SED_SUBSTITUTION = String.raw`s([/|#])(?:(?:(?!\1)[^\\]|\\.)*\1){2}[gpiI\d]*`;
const SED_ONLY_PRINTS = new RegExp(
  `^(?: *(?:${SED_ADDRESS}(?:,\\+?${SED_ADDRESS})?!? ?)?(?:[pdq=]|${SED_SUBSTITUTION}) *(?:;|$))+$`,
);
const AWK_WRITES = /system|@|\|&?\s*getline|print[^}]*[>|]/;

/** The scripts that the arguments give; "" for one that is in a file or is only known at run time. */
function scriptsOf(args: readonly Word[], spec: string): string[] {
  const options = parseOptions(args, spec);
  const words = options.has("e") ? options.values("e") : options.operands.slice(0, 1);
  return options.has("f") ? [""] : words.map(({ text, known }) => known ? text : "");
}

/** Whether an invocation is known to leave the work tree, the index and the refs as they are. */
export function changesNothing(invocation: Invocation): boolean {
  const { program, name, args, git, wrapper } = invocation;
  if (writtenPaths(invocation).length > 0) return false;
  // A project's own script may share its name with a harmless program.
  if (name?.text.includes("/") && !/^\/(?:usr|bin|opt)\//.test(name.text) && !wrapper) return false;
  if (git) return gitOnlyReads(git);
  if (program === "") return name === undefined;
  // The scripts of sed and awk can write files and run commands, so only those that plainly do neither count.
  if (program === "sed") return scriptsOf(args, "e|expression= f|file=").every((text) => SED_ONLY_PRINTS.test(text));
  if (/^[gmn]?awk$/.test(program)) {
    return scriptsOf(args, "e|source= f|file|E|exec|i|include|l|load= F= v=")
      .every((text) => text !== "" && !AWK_WRITES.test(text.replace(/"(?:[^"\\]|\\.)*"/g, '""')));
  }
  return wrapper === true || READERS.has(program);
}
