// Judges sending a file of secrets to another machine. Using one to log in, or taking one value from it, passes.

import { excerpt } from "../../core/text.ts";
import { isSecretFile } from "../../scan/secret_files.ts";
import { tarOptions } from "../../shell/effects.ts";
import { each, parseOptions } from "../../shell/options.ts";
import { splitArguments } from "../../shell/pattern.ts";
import { targetOf } from "../../shell/target.ts";
import type { Invocation, Word } from "../../shell/types.ts";
import { literal } from "../../shell/word.ts";
import { SEND_SECRET } from "./command_rules.ts";
import { isDryRun } from "./table.ts";
import type { Call, Finding } from "./types.ts";

/** What a command sends, and where to. */
interface Upload {
  readonly files?: readonly Word[];
  /** Words that may hold the output of another command. */
  readonly texts?: readonly Word[];
  readonly to: readonly Word[];
}

const LOOPBACK = /^(?:\w+:\/\/)?(?:[^@/]*@)?(?:localhost|127(?:\.\d+){3}|\[?::1\]?|0\.0\.0\.0|(?=:\d))(?:$|[:/])|^\d+$/;
const REMOTE_PATH = /^[^/]+:/;
/** Programs that print all of their input, perhaps in another form. */
const PASSES_ON = /^(?:cat|base64|base32|xxd|od|gzip|bzip2|xz|zstd|zip|tar|tr|tee|head|tail|sort|jq|echo|printf)$/;

/** The files in words such as `@file` and `name=@file;type=text/plain`. */
function attached(words: readonly Word[], mark: RegExp): Word[] {
  return words.flatMap((word) => {
    const path = word.known ? mark.exec(word.text)?.[1] : undefined;
    return path ? { ...word, text: path } : [];
  });
}

function curl(args: readonly Word[]): Upload {
  const spec = "d|data|data-binary|data-ascii|data-urlencode|json= data-raw= F|form= T|upload-file= url= H|header= " +
    "X|request= o|output= u|user= A= e= b= c= m|max-time= w= x= K= E|cert= key= cacert= netrc-file= retry=";
  const options = parseOptions(args, spec, { exact: true });
  const [data, forms] = [options.values("d"), options.values("F")];
  const to = [...options.operands, ...options.values("url")];
  return {
    files: [...attached(data, /^[\w-]*@(.+)/), ...attached(forms, /^[^=]*=[@<]"?([^;"]+)/), ...options.values("T")],
    texts: [...data, ...forms, ...options.values("data-raw"), ...to],
    to,
  };
}

function wget(args: readonly Word[]): Upload {
  const options = parseOptions(args, "post-file|body-file= post-data|body-data= method= header= O= o=");
  return { files: options.values("post-file"), texts: options.values("post-data"), to: options.operands };
}

function httpie(args: readonly Word[]): Upload {
  const words = parseOptions(args, "a|auth= cert= cert-key= o|output=").operands
    .filter(({ text }) => !/^[A-Z]+$/.test(text));
  return { files: attached(words.slice(1), /^[\w-]*:?=?@([^;]+)/), texts: words, to: words.slice(0, 1) };
}

/** For a program that copies its operands to the last. `isRemote` tells a path on another machine. */
function copier(spec: string, isRemote: RegExp): (args: readonly Word[]) => Upload {
  return (args) => {
    const { operands } = parseOptions(args, spec, { exact: true });
    const to = operands.slice(-1).filter(({ text }) => isRemote.test(text));
    return { files: operands.slice(0, -1).filter(({ text }) => !isRemote.test(text)), to };
  };
}

/** For a program that sends its input to its first operand. */
function stream(spec: string): (args: readonly Word[]) => Upload {
  return (args) => ({ to: parseOptions(args, spec, { stopAtOperand: true }).operands.slice(0, 1) });
}

function mail(args: readonly Word[]): Upload {
  const options = parseOptions(args, "s= a|A|attach=");
  return { files: options.values("a"), to: options.operands };
}

export const UPLOADS: Readonly<Record<string, (args: readonly Word[]) => Upload>> = {
  curl,
  wget,
  ...each("http https xh", httpie),
  scp: copier("i= F= o= P= J= c= l= S=", REMOTE_PATH),
  rsync: copier("e|rsh= exclude= include= f|filter= exclude-from= password-file=", REMOTE_PATH),
  rclone: copier("config= exclude=", REMOTE_PATH),
  ...each("aws gsutil gcloud s3cmd", copier("exclude= include= profile= region= acl= key-file=", /^(?:s3|gs):\/\//)),
  ...each("nc ncat netcat telnet", stream("w= q= p= s=")),
  ssh: stream("i= F= o= p= J= l= L= R= D="),
  ...each("mail mailx mutt sendmail", mail),
};

/** The files that reach a command through its input, with the directory that each is named from. */
function inputsOf({ redirects, stdin, cwd }: Invocation): [Word, string | undefined][] {
  const files = redirects.filter(({ mode }) => mode === "read");
  return [...files.map(({ target }): [Word, string | undefined] => [target, cwd]), ...printedIn(stdin)];
}

/** The files whose whole content a word holds, as `$(base64 .env)` does. */
function printedIn(word: Word | undefined): [Word, string | undefined][] {
  return (word?.outputs ?? []).flatMap(({ listedBy: printer }) => {
    if (!PASSES_ON.test(printer.program)) return [];
    const { program, args, cwd } = printer;
    const { operands } = program === "tar" ? tarOptions(args) : parseOptions(args, "");
    const named = /^(?:echo|printf|tee)$/.test(program) ? [] : operands.slice(program === "jq" ? 1 : 0);
    const isPartial = program === "jq" && operands[0]?.text !== "." && !args.some(({ text }) => /^-\w*R/.test(text));
    return [
      ...args.flatMap(printedIn),
      ...isPartial ? [] : [...named.map((file): [Word, string | undefined] => [file, cwd]), ...inputsOf(printer)],
    ];
  });
}

export async function judge(call: Call): Promise<Finding[]> {
  const { program, args, cwd, remote, context } = call;
  const { files = [], texts = [], to } = UPLOADS[program](args);
  if (remote || to.every(({ text }) => LOOPBACK.test(text))) return [];
  const sent = [...files.map((file) => [file, cwd] as const), ...texts.flatMap(printedIn), ...inputsOf(call)];
  for (const [word, dir] of sent) {
    const named = word.known
      ? { ...word, text: word.text.replace(/^~(?=\/)/, () => context.home) }
      : literal(word.text);
    const target = targetOf(named, dir ?? "/");
    if (!target || !await isSecretFile([target.base, ...target.glob].join("/"), context.facts.text)) continue;
    const effect = `send the secrets in ${excerpt(word.text, 120)} to another machine`;
    return isDryRun(splitArguments(args)) ? [] : [{ rule: SEND_SECRET, effect }];
  }
  return [];
}
