// What cmd and PowerShell share: Windows paths, the usual variables, and a current directory.

import type { Call, Launch } from "../program.ts";
import { pathOf } from "../state.ts";
import { placeholder, toWord } from "../trace.ts";
import type { Redirect, Word } from "../types.ts";
import { rmCommand } from "../word.ts";

export interface Session {
  readonly call: Call;
  readonly launches: Launch[];
  /** The keys are in lower case. */
  readonly variables: Map<string, string>;
  cwd: string | undefined;
}

export function startSession(call: Call): Session {
  const { home, tmpdir = "/tmp" } = call.trace.context;
  const variables = new Map(Object.entries({
    home,
    userprofile: home,
    homepath: home,
    appdata: `${home}/AppData/Roaming`,
    localappdata: `${home}/AppData/Local`,
    temp: tmpdir,
    tmp: tmpdir,
    tmpdir,
    systemdrive: "C:",
    systemroot: "C:\\Windows",
    windir: "C:\\Windows",
    programfiles: "C:\\Program Files",
    programdata: "C:\\ProgramData",
  }));
  for (const [name, word] of call.env) variables.set(name.toLowerCase(), word.text);
  return { call, launches: [], variables, cwd: call.cwd };
}

export function variable(session: Session, name: string, source: string): string {
  const key = name.toLowerCase();
  return session.variables.get(key) ?? (key === "pwd" || key === "cd" ? session.cwd : undefined) ??
    placeholder(session.call.trace, source);
}

/** `C:\Users\x` as `/c/Users/x`. These shells' commands match wildcards themselves, in quotes or not. */
function windowsPath(session: Session, text: string): Word {
  const path = text.replaceAll("\\", "/").replace(/^\/\/\?\//, "")
    .replace(/^([a-z]):\/*/i, (_, drive) => `/${drive.toLowerCase()}/`)
    .replace(/^~(?=\/|$)/, session.call.trace.context.home)
    .replace(/(?<=^|\/)\*\.\*$/, "*");
  return toWord(path, /[*?]/.test(path));
}

export function changeDirectory(session: Session, text: string | undefined): void {
  session.cwd = text === undefined ? undefined : pathOf(session.cwd, windowsPath(session, text));
}

export function start(session: Session, words: readonly Word[], redirects: readonly Redirect[] = []): void {
  const chdir = toWord(session.cwd ?? placeholder(session.call.trace, "$PWD"));
  if (words.length + redirects.length > 0) session.launches.push({ kind: "command", words, redirects, chdir });
}

export function remove(session: Session, paths: readonly string[], recursive: boolean): void {
  if (paths.length > 0) start(session, rmCommand(paths.map((path) => windowsPath(session, path)), recursive));
}

/** The redirect for an operator such as `2>>`, or none for the null device. */
export function redirectTo(session: Session, operator: string, target: string): Redirect[] {
  if (/^(?:nul|\$null|)$/i.test(target)) return [];
  const mode = operator.endsWith("<") ? "read" : operator.endsWith(">>") ? "append" : "truncate";
  return [{ mode, target: windowsPath(session, target) }];
}

/** An argument of a native program: a drive's path is rewritten, and anything else is left alone. */
export function nativeWord(session: Session, text: string): Word {
  return /^(?:[a-z]:|\.{1,2}|~)[\\/]/i.test(text) ? windowsPath(session, text) : toWord(text);
}
