// One run of a check's or a formatter's command, and what its ending means.
import { type CommandOptions, type CommandResult, runProjectCommand } from "./alias.ts";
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

export interface FilesOptions extends CommandOptions {
  /** What `{files}` stands for. */
  readonly files?: readonly string[];
  /** A script that runs first, in the same shell. It has no placeholders. */
  readonly setup?: string;
}

/** Runs `command` in `dir`. A list too long for one command line is split over several runs, up to the first failure. */
export async function runOnFiles(dir: string, command: string, options: FilesOptions): Promise<CommandResult> {
  let total: CommandResult = { code: 0, output: "", ms: 0 };
  for (const files of batches(options.files ?? [])) {
    const script = `${options.setup ?? ""}\n${fillTemplate(command, { files })}`;
    const { code, output, ms } = await runProjectCommand(dir, script, options);
    total = { code, output, ms: total.ms + ms };
    if (code !== 0) break;
  }
  return total;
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
