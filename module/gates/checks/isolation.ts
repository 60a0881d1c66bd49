// Finds what would lead a check out of its scratch checkout. Through such a link or path it could read the work tree in
// place of the content under check, write to the user's files, or miss a dependency.
import { isWithin } from "../../core/paths.ts";
import type { RepositoryContext } from "../../gate.ts";
import { tryGit } from "../../git/run.ts";
import { PROSE, type Target } from "./scope.ts";

/** Runs functions of checkout.sh in `dir`, each given as its name and arguments, and gives their output. */
export type Call = (dir: string, ...commands: (readonly string[])[]) => Promise<string>;

/** Its message is a clause that says why a checkout cannot be used. */
export class NotIsolated extends Error {}

/** A relative path that starts by going up, for git and for JavaScript. */
const UPWARD_PATH = "(\\.\\./)+[A-Za-z0-9_@][A-Za-z0-9_@./-]*";
/** A path that goes further up than this is a test's sample, such as ../../../../etc/passwd, and no dependency. */
const MOST_LEVELS = 2;

/** A virtual environment's link to the machine's Python. */
const INTERPRETER = /\/bin\/(?:python|pypy)[\d.]*$/;

/** The path from the root to `target`, which the file at `from` names. It starts with "../" if it ever leaves the root. */
function follow(from: string, target: string): string {
  const parts = from.split("/").slice(0, -1).filter((part) => part !== "" && part !== ".");
  for (const part of target.split("/")) {
    if (part === ".." && parts.length > 0 && parts[0] !== "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return parts.join("/");
}

/** Whether the link at `path` may lead out of the root. A ".." after a name counts, since that name may be a link. */
export function leadsOut(path: string, target: string): boolean {
  return /^\/|[^./][^/]*\/(?:.*\/)?\.\.(?:\/|$)/.test(target) || /^\.\.(?:\/|$)/.test(follow(path, target));
}

/** Throws `NotIsolated` if the environment in which `call` runs leads out of the checkout at `to`. */
export async function requireOwnEnvironment(
  { root, to }: { readonly root: string; readonly to: string },
  call: (command: readonly string[]) => Promise<string>,
): Promise<void> {
  const [variables, python = ""] = await Promise.all([
    call(["variables_naming_root"]),
    tryGit(root, ["ls-files", "--", "*.py", "*pyproject.toml"]),
  ]);
  refuse(variables, (name) => `the variable ${name} points into the work tree`);
  if (python) refuse(await call(["outside_installs"]), (file) => `${file} points at the work tree`);
  if (!/(?:setup\.py|pyproject\.toml)$/m.test(python)) return;
  // An install from the checkout would point that environment at a folder that is about to go.
  const active = await call(["eval", 'echo "${VIRTUAL_ENV-}"']);
  if (!isWithin(to, active)) refuse(active, (dir) => `the virtual environment ${dir} is active`);
}

/** Throws `NotIsolated` if one of the policy's commands or a path dependency leads out of any checkout. */
export async function requireNoOutsideTies(
  { tree, jobs }: Target,
  { repository: { root }, policy: { activate = "", prepare = "" } }: RepositoryContext,
  call: Call,
): Promise<void> {
  const grep = ["grep", "-IozE", "--no-line-number", "--no-column", "--no-color", UPWARD_PATH, tree, "--"];
  const users = new Map<string, string>();
  for (const [, file, path] of (await tryGit(root, grep) ?? "").matchAll(/^\w+:(.*)\0(.*)$/gm)) {
    if (!PROSE.test(file) && file !== ".gitmodules") users.set(follow(file, path), file);
  }
  const commands = [
    ["`activate`", activate],
    ["`prepare`", prepare],
    ...jobs.map(({ check: { name, run, env = {}, dir = "" } }) => [
      `the check "${name}"`,
      [run, ...Object.values(env)].join("\n"),
      dir,
    ]),
  ];
  for (const [owner, text, dir = ""] of commands) {
    if (new RegExp(mentionOf(root)).test(text)) throw new NotIsolated(`${owner} names the work tree`);
    for (const [path] of text.matchAll(new RegExp(UPWARD_PATH, "g"))) users.set(follow(`${dir}/`, path), owner);
  }
  const outside = [...users.keys()]
    .filter((path) => path.startsWith("../") && !path.startsWith("../".repeat(MOST_LEVELS + 1)));
  if (outside.length === 0) return;
  refuse(await call(root, ["existing", ...outside]), (path) => `${users.get(path)} needs ${path}, outside the project`);
}

/** Throws `NotIsolated` if a link among the `paths` in `dir` leads out of it, or a file there points at `root`. */
export async function requireIsolated(
  { dir, paths, root }: { readonly dir: string; readonly paths: readonly string[]; readonly root: string },
  call: Call,
): Promise<void> {
  const shown = (path: string): string => follow("", path);
  const naming = await call(dir, ["files_naming_root", mentionOf(root), ...paths]);
  refuse(naming, (file) => `${shown(file)} points at the work tree`);
  const links = (await call(dir, ["list_links", ...paths])).split("\0");
  const targets = links.pop()!.split("\n").slice(0, -1);
  if (targets.length !== links.length) throw new NotIsolated("the project's symbolic links cannot all be read");
  const link = links.find((path, at) =>
    leadsOut(path, targets[at]) && (!INTERPRETER.test(path) || isWithin(root, targets[at]))
  );
  if (link) throw new NotIsolated(`the link ${shown(link)} would lead out of it`);
}

/** A pattern, for grep and for JavaScript, that finds `dir` but no longer name that starts with it. */
export function mentionOf(dir: string): string {
  return `${dir.replace(/[$()*+.?[\\^{|]/g, "\\$&")}([^A-Za-z0-9._-]|$)`;
}

/** Throws for the first line of `output`, if it has one. */
function refuse(output: string, reason: (line: string) => string): void {
  const [line] = output.split("\n");
  if (line) throw new NotIsolated(reason(line));
}
