// Asks before a private key, a credentials file or the secrets of a `.env` file are printed into the model's context.
import { type Decision, NONE } from "../../../core/decision.ts";
import type { EventOf } from "../../../core/event.ts";
import { basename, isWithin, relative } from "../../../core/paths.ts";
import { digest, listSome, printable } from "../../../core/text.ts";
import type { Context } from "../../../gate.ts";
import { isEnvFile } from "../../../scan/assignments.ts";
import { maskedEnv } from "../../../scan/env_values.ts";
import type { Invocation, Word } from "../../../shell/types.ts";
import { literal } from "../../../shell/word.ts";
import { type SecretFile, secretFilesOf } from "./files.ts";
import { printerOf } from "./printers.ts";

/** A file of secrets, and what is left of its text at some point of a pipeline. */
interface Printed {
  readonly file: SecretFile;
  readonly text: string;
}

/** Stands for the text of a file that is judged by its name. */
const UNREAD_VALUE = "unread-secret-value";
const UNREAD = `SECRET_KEY_TOKEN_PASSWORD=${UNREAD_VALUE}`;
/** How many masked files a refusal shows. */
const MOST_SHOWN = 3;

/** Judges a host's tool for reading or searching as the command that would do the same. */
export function checkRead({ path, search, cwd }: EventOf<"read">, context: Context): Promise<Decision> {
  const glob = search?.glob ? ["-g", search.glob] : [];
  const args = [...search ? ["-i", "-C", `${search.around}`, ...glob, "-e", search.pattern] : [], path].map(literal);
  return checkPrinted([{ program: search ? "rg" : "cat", args, cwd, env: new Map(), redirects: [], via: [] }], context);
}

export async function checkPrinted(invocations: readonly Invocation[], context: Context): Promise<Decision> {
  const outputs = new Map<Invocation, readonly Printed[]>();
  /** The analyser hands the first program's output on through a filter such as grep. This is the last that read it. */
  const lastReader = new Map<Invocation, Invocation>();
  const sourcesOf = (word?: Word): Invocation[] => word?.outputs?.map(({ listedBy }) => listedBy) ?? [];
  const shown = new Map<string, SecretFile>();

  for (const invocation of invocations) {
    const printer = printerOf(invocation);
    if (!printer) continue;
    const { program, args, redirects, stdin, unseen } = invocation;
    const echoes = /^(?:echo|printf)$/.test(program);
    const readsInput = !echoes && (printer.files.length === 0 || printer.files.some(({ text }) => text === "-"));
    const redirected = redirects.filter(({ mode }) => readsInput && mode === "read").map(({ target }) => target);
    const inputs: Printed[] = [];
    for (const word of [...printer.files, ...redirected]) {
      const files = await secretFilesOf(word, invocation, printer.below ?? [], context);
      inputs.push(...files.map((file) => ({ file, text: file.text ?? UNREAD })));
    }
    for (const source of echoes ? args.flatMap(sourcesOf) : readsInput ? sourcesOf(stdin) : []) {
      inputs.push(...outputs.get(lastReader.get(source) ?? source) ?? []);
      if (!echoes) lastReader.set(source, invocation);
    }
    const output = inputs.map(({ file, text }) => ({ file, text: printer.filter(text) })).filter(holdsSecret);
    outputs.set(invocation, output);
    if (!unseen && program !== "") { for (const { file } of output) shown.set(file.path, file); }
  }
  return shown.size > 0 ? await question([...shown.values()], context) : NONE;
}

function holdsSecret({ file, text }: Printed): boolean {
  return (file.text === undefined ? [UNREAD_VALUE] : file.secrets).some((secret) => text.includes(secret));
}

async function question(files: readonly SecretFile[], { project }: Context): Promise<Decision> {
  const nameOf = ({ path }: SecretFile): string => printable(isWithin(project, path) ? relative(project, path) : path);
  const masked = files.filter(({ path, text }) => text && isEnvFile(basename(path))).slice(0, MOST_SHOWN)
    .map((file) => `${nameOf(file)}, with its values masked:\n${maskedEnv(file.text!)}`);
  const advice = "Let the program that needs a secret load the file itself, or ask the user for what you need to know.";
  return {
    kind: "confirm",
    rule: "secrets.read",
    reason: `this would show the model the secrets in ${listSome(files.map(nameOf))}`,
    next: [advice, ...masked].join("\n"),
    targets: await Promise.all(files.map(({ path }) => digest("secrets.read", path))),
  };
}
