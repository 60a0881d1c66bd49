// One run of a check's, a formatter's or a workflow's command, and what its ending means.
import { type CouldNotRun, couldNotRun } from "../core/outcome.ts";
import { dirname } from "../core/paths.ts";
import { shellQuote } from "../core/text.ts";
import {
  type CommandOptions,
  type CommandResult,
  exportLines,
  OUTPUT_DROPPED,
  runProjectCommand,
  source,
} from "./alias.ts";
import { fillTemplate } from "./template.ts";

/** Launchers such as npx join their arguments into one, and Linux allows that one 128 KB. */
const BATCH_BYTES = 60_000;
/** A launcher's complaint is short. In a longer output the same words come from the project's own code. */
const COMPLAINT_LENGTH = 2000;

const SHELL_COMPLAINT = /command not found: (\S+)|([^\s:'‘’]+)['’]?: (?:command not found|not found|No such file)/;
const LAUNCHER_COMPLAINTS = [
  /npx canceled due to missing packages.*?\["(@?[^"@]+)/,
  /ERR_PNPM\w+\s+Command "([^"]+)" not found/,
  /^error: no such (?:sub)?command: `([^`]+)`/m,
  /^error: '([^']+)' is not installed for the toolchain/m,
  /^error: Failed to spawn: `([^`]+)`/m,
  /^\S*python[\d.]*: No module named (\S+)/m,
];

/** The lines that the shell prints once it has got past `activate`, and when it cannot enter `dir`. */
const ACTIVATED = "harness: activated";
const NO_FOLDER = "harness: the folder is missing";

/** The variables that tell tools that nobody watches or answers. */
export const UNATTENDED = { CI: "true", NO_COLOR: "1" };

export interface ToolOptions extends CommandOptions {
  /** The project's `activate`. It runs first, in the root and in the same shell. */
  readonly activate?: string;
  /** Where the command runs, relative to the root. */
  readonly dir?: string;
  /** A script that runs after `activate`, `env` and the move to `dir`. It has no placeholders. */
  readonly setup?: string;
}

export interface ToolResult extends CommandResult {
  /** Set when the command itself never started. `output` is then that of `activate`. */
  readonly notStarted?: CouldNotRun;
}

/** Runs one of the project's commands in the work tree or checkout at `root`. `env` wins over what `activate` sets. */
export async function runWithTools(root: string, command: string, options: ToolOptions): Promise<ToolResult> {
  const { activate, dir, env = {}, setup = "", deadline } = options;
  // A link may lead out of the repository.
  const enter = (folder: string): string =>
    `cd -P ${shellQuote(`./${folder}`)} 2>/dev/null && case $PWD/ in ${shellQuote(root)}/*) ;; *) false ;; esac ||\n` +
    `{ echo "${NO_FOLDER}"; exit 126; }`;
  const script = [dir ? enter(dir) : "", exportLines(Object.entries(env)), setup, command].join("\n");
  const result = await runProjectCommand(root, activate ? afterActivate(activate, script) : script, { deadline });

  const { code } = result;
  const start = activate ? result.output.indexOf(`${ACTIVATED}\n`) : -1;
  if (activate && start < 0 && !result.output.startsWith(OUTPUT_DROPPED)) {
    const cause = `\`activate\` ${code === undefined ? "ran out of time" : `ended the shell with exit code ${code}`}`;
    const remedy = "Install what it needs, or ask the user to correct it in harness.yaml.";
    return { ...result, code: code === 0 ? 126 : code, notStarted: couldNotRun(cause, remedy) };
  }
  const output = start < 0 ? result.output : result.output.slice(start + ACTIVATED.length + 1);
  if (code !== 126 || output !== `${NO_FOLDER}\n`) return { ...result, output };
  const remedy = "Restore it, or ask the user to correct `dir` in harness.yaml.";
  return { ...result, output: "", notStarted: couldNotRun(`the repository has no folder "${dir}"`, remedy) };
}

/** The text reaches the inner shell through a pipe, where no limit on arguments applies. */
function afterActivate(activate: string, script: string): string {
  const inner = `harness_activate=${shellQuote(activate)} harness_activated="${ACTIVATED}"
harness_command=${shellQuote(script)}; ${source("activate.sh")}`;
  return `printf %s ${shellQuote(inner)} | "$(command -v bash || echo sh)" -c 'eval "$(cat)"'`;
}

/**
 * As `runWithTools`, with `{files}` standing for `files`, which are given relative to the root. A list too long for one
 * command line is split over several runs, up to the first failure.
 */
export async function runOnFiles(
  root: string,
  command: string,
  options: ToolOptions & { readonly files?: readonly string[] },
): Promise<ToolResult> {
  let total: ToolResult = { code: 0, output: "", ms: 0 };
  for (const files of batches(options.files?.map((path) => seenFrom(options.dir, path)) ?? [])) {
    const result = await runWithTools(root, fillTemplate(command, { files }), options);
    total = { ...result, ms: total.ms + result.ms };
    if (result.code !== 0) break;
  }
  return total;
}

/** `path` relative to `dir`. Both are given relative to the root. */
export function seenFrom(dir: string | undefined, path: string): string {
  if (!dir || dir === ".") return path;
  return path.startsWith(`${dir}/`) ? path.slice(dir.length + 1) : `../${seenFrom(dirname(dir), path)}`;
}

function batches(files: readonly string[]): string[][] {
  const all: string[][] = [[]];
  const encoder = new TextEncoder();
  let room = BATCH_BYTES;
  for (const file of files) {
    const size = encoder.encode(file).length + "'' ".length;
    if (size > room) {
      all.push([]);
      room = BATCH_BYTES;
    }
    room -= size;
    all.at(-1)!.push(file);
  }
  return all;
}

/** The program that a failed command could not find, when that is why it failed. */
export function missingProgram(code: number, output: string): string | undefined {
  const shell = code === 127 ? SHELL_COMPLAINT.exec(output.slice(-COMPLAINT_LENGTH)) : null;
  if (shell) return shell[1] ?? shell[2];
  if (output.length > COMPLAINT_LENGTH) return undefined;
  return LAUNCHER_COMPLAINTS.map((complaint) => complaint.exec(output)?.[1]).find(Boolean);
}
