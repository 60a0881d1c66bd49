// Reads the scripts that are stored in files, and analyses them apart from the line that runs them.

import { isWithin, relative } from "../../core/paths.ts";
import { versionsOf } from "../files.ts";
import { type Call, type Launch, runLaunch } from "../program.ts";
import { pathOf } from "../state.ts";
import { toWord, type Trace } from "../trace.ts";
import type { Word } from "../types.ts";

/** How many paths one line may have read. */
const MAX_FILES = 30;
/** How deep scripts may run one another. */
const MAX_NESTING = 8;

const SYSTEM_TOOL = /^\/(?:usr|s?bin|opt|nix|etc|dev|proc|snap|Applications|Library|System)\//;
/** Tools that a package manager or a generator wrote. */
const INSTALLED =
  /(?:^|\/)(?:node_modules|\.?venv|target\/(?:debug|release)|\.(?:nvm|cargo|rvm|pyenv|sdkman|asdf|oh-my-zsh))\/|(?:^|\/)(?:gradlew|mvnw|configure|activate|harness)$/;
const SHELL_SHEBANG = /^#!\s*(?:\S*\/env\s+(?:-\S+\s+)*)?(?:\S*\/)?(?:ba|z|da|k|a)?sh\b/;

/** Such a file is never read as a script: its values are secrets, which must not turn up in a refusal. */
export function isEnvFile(path: string): boolean {
  return /(?:^|\/)\.env[^/]*$|\.env$/.test(path);
}

/** The text of a file as the line has written it, or else as it is stored. Undefined when it cannot be read. */
export async function textAt({ step, trace }: Call, path: string): Promise<string | undefined> {
  const { context, scripts: { texts } } = trace;
  if (step.frame.remote || !context.readScript) return undefined;
  const written = versionsOf(step, toWord(path)).at(-1);
  if (written !== undefined) return written;
  if (!texts.has(path) && texts.size < MAX_FILES) {
    texts.set(path, (await context.readScript(path))?.replace(/[\uFDD0-\uFDD3]/g, "\uFFFD").replaceAll("\r\n", "\n"));
  }
  return texts.get(path);
}

/** A path as a person would know it: from the line's directory, if it lies there. */
export function shortPath({ context }: Trace, path: string): string {
  return isWithin(context.cwd, path) ? relative(context.cwd, path) : path;
}

/** The launch of the shell script in `file`; none for an installed tool, or for a script in another language. */
export async function shellScript(call: Call, file: Word, args: readonly Word[]): Promise<Launch[]> {
  const path = pathOf(call.cwd, file);
  const stored = path && shortPath(call.trace, path);
  if (!path || !stored || SYSTEM_TOOL.test(stored) || INSTALLED.test(stored) || isEnvFile(stored)) return [];
  const source = await textAt(call, path);
  if (source === undefined || source.startsWith("#!") && !SHELL_SHEBANG.test(source)) return [];
  return [{ kind: "script", source, args: [file, ...args], stored, stdin: "" }];
}

/** Puts what a stored script runs in the call's `inside`. */
export async function runStored(launch: Launch, call: Call): Promise<void> {
  const { trace: outer, step, invocation } = call;
  const running = outer.script?.running ?? [];
  const key = JSON.stringify([launch, call.cwd]);
  if (running.length >= MAX_NESTING || running.includes(key)) return;
  const script = { name: launch.stored ?? "", running: [...running, key] };
  const trace: Trace = { ...outer, script, invocations: [], files: new Map(outer.files) };
  try {
    await runLaunch(launch, { ...call, step: { ...step, frame: { ...step.frame, trace, captured: false } } });
  } finally {
    invocation.inside = [...invocation.inside ?? [], ...trace.invocations];
  }
}
