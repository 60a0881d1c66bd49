// Follows a check's command through the scripts that it runs, down to the programs.
import { dirname, resolve } from "../../core/paths.ts";
import { analyse } from "../../shell/analyse.ts";
import type { Tree } from "./change.ts";
import { NOT_OURS } from "./languages.ts";
import { filesNamed } from "./patterns.ts";
import { readScripts, type Script } from "./scripts.ts";
import { TOOLS } from "./tools.ts";

const MOST_SCRIPTS = 300;

/** A script that a check reaches. The check's own command has the path "". */
export interface Reached extends Script {
  readonly path: string;
  /** "" for a shell script, and for a default target. */
  readonly name: string;
  /** The script that runs it. */
  readonly caller?: Reached;
}

/** A program that a check runs. */
export interface Run {
  /** A key of `TOOLS`, or any other program's name. */
  readonly program: string;
  readonly args: readonly string[];
  /** Where it runs. The root of the repository is "/". */
  readonly dir: string;
  readonly script: Reached;
}

export interface Reach {
  readonly scripts: Reached[];
  readonly runs: Run[];
}

const PACKAGE = ["package.json"];
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
/** The files in which each runner looks for a script. */
const RUNNERS: ReadonlyMap<string, readonly string[]> = new Map([
  ..."npm pnpm yarn bun turbo lerna npm-run-all run-s run-p".split(" ").map((name) => [name, PACKAGE] as const),
  ["deno", ["deno.json", "deno.jsonc", ...PACKAGE]],
  ["make", MAKEFILES],
  ["gmake", MAKEFILES],
  ["just", ["justfile", "Justfile", ".justfile"]],
  ["rake", ["Rakefile"]],
]);
const CHANGES_DIR = /^(?:-C|--(?:prefix|cwd|dir|directory))$/;
const PICKS_PACKAGES = /^(?:-[rwF]|-ws|--(?:workspaces?|recursive|filter)|workspaces?)$/;
const NAMES_PACKAGE = /^(?:-[wF]|--filter|(?:--)?workspace)$/;

export async function follow(command: string, tree: Tree): Promise<Reach> {
  const reach: Reach = { scripts: [], runs: [] };
  const seen = new Set<string>();
  const scriptsByFile = new Map<string, Map<string, Script>>();
  const read = async (path: string): Promise<string | undefined> => (await tree.read([path]))[0] ?? undefined;

  async function visit(script: Reached, cwd: string, extra: readonly string[] = []): Promise<void> {
    const id = [script.path, script.name, cwd, ...extra].join("\0");
    if (seen.has(id) || seen.add(id).size > MOST_SCRIPTS) return;
    reach.scripts.push(script);
    const text = [script.text, ...extra.map((word) => `'${word}'`)].join(" ");
    for (const part of script.byLine ? text.split("\n") : [text]) {
      for (const each of (await analyse(part, { cwd, home: "/~" })).invocations) {
        if (each.wrapper && !TOOLS.has(each.program) || each.remote === "host") continue;
        const args = each.args.map(({ text }) => text);
        const run = { ...named(each.program, args), dir: each.cwd ?? cwd, script };
        const isShell = /^(?:(?:ba|da|z)?sh|source|\.)$/.test(each.program);
        const file = isShell ? args.find((arg) => !arg.startsWith("-")) : each.name?.text.match(/.*\/.*/)?.[0];
        const isFollowed = !TOOLS.has(run.program) &&
          (file ? await visitFile(file, run, isShell) : await visitNamed(run));
        if (!isFollowed) reach.runs.push(run, ...wrappedBy(run));
      }
    }
  }

  async function visitFile(file: string, { dir, script }: Run, isShell: boolean): Promise<boolean> {
    // `$(dirname "$0")/lint.sh` and its like name a file beside the script.
    const path =
      (file.includes("$")
        ? resolve(`/${dirname(script.path)}`, file.replace(/^.*[$)}]\w*"?\//, ""))
        : resolve(dir, file)).slice(1);
    const text = await read(path);
    if (text === undefined || !isShell && !/\.(?:ba)?sh$/.test(path) && !/^#!.*sh\b/.test(text)) return false;
    await visit({ path, name: "", line: 1, text, caller: script }, dir);
    return true;
  }

  async function visitNamed({ program, args, dir, script: caller }: Run): Promise<boolean> {
    const files = RUNNERS.get(program);
    if (!files) return false;
    const end = args.includes("--") ? args.indexOf("--") : args.length;
    const words = args.slice(0, end).flatMap((arg) => arg.startsWith("--") ? arg.split("=") : arg);
    const start = resolve(dir, words.find((_, at) => CHANGES_DIR.test(words[at - 1] ?? "")) ?? ".");
    const names = words.filter((word, at) => !/^-|=|^\d+$/.test(word) && !CHANGES_DIR.test(words[at - 1] ?? ""))
      .filter((word) => files !== PACKAGE || !/^(?:run|run-script)$/.test(word)).map((word) =>
        word === "t" ? "test" : word
      );
    const isWide = files === PACKAGE &&
      (/turbo|lerna/.test(program) || words.some((word) => PICKS_PACKAGES.test(word)));
    const picked = program === "pnpm" && words.includes("-w")
      ? []
      : words.filter((_, at) => NAMES_PACKAGE.test(words[at - 1] ?? ""));
    const paths = isWide
      ? await packagesBelow(start, picked, tree)
      : files.map((file) => resolve(start, file).slice(1));
    const texts = await tree.read(paths);
    let found = false;
    for (const [at, path] of paths.entries()) {
      const scripts = scriptsByFile.getOrInsertComputed(path, () => readScripts(path, texts[at] ?? ""));
      const wanted = (names.length > 0 ? names : [""]).flatMap((name) =>
        name.includes("*") ? [...scripts.keys()].filter((key) => key.startsWith(name.split("*")[0])) : name
      ).filter((name) => scripts.has(name));
      // npm and its like take one name, and pass the other words on.
      const takesOne = /^(?:npm|pnpm|yarn|bun|deno)$/.test(program);
      for (const name of takesOne ? wanted.slice(0, 1) : wanted) {
        found = true;
        for (const each of files === PACKAGE ? [`pre${name}`, name, `post${name}`] : [name]) {
          const script = scripts.get(each);
          if (script) {
            await visit(
              { ...script, path, name: each, caller },
              resolve("/", dirname(path)),
              each === name ? args.slice(end + 1) : [],
            );
          }
        }
      }
    }
    return found;
  }

  await visit({ path: "", name: "", line: 1, text: command, byLine: false }, "/");
  return reach;
}

/** The package.json of each package below `dir` that one of `picked` names by its folder or name; of all, if none is picked. */
async function packagesBelow(dir: string, picked: readonly string[], tree: Tree): Promise<string[]> {
  const paths = filesNamed("*/**/package.json", dir, await tree.paths()).filter((path) => !NOT_OURS.test(path));
  const texts = await tree.read(paths);
  const names = texts.map((text) => /"name":\s*"(.*?)"/.exec(text ?? "")?.[1] ?? "");
  const isPicked = (path: string, at: number): boolean =>
    picked.some((each) =>
      /^!|\.\.\./.test(each) || filesNamed(each, dir, [path]).length + filesNamed(each, "/", [names[at]]).length > 0
    );
  return picked.length > 0 ? paths.filter(isPicked) : paths;
}

/** The tool behind spellings such as `python -m pytest` and `cargo +nightly clippy`. */
function named(program: string, given: readonly string[]): Pick<Run, "program" | "args"> {
  const args = given.filter((arg, at) => at > 0 || !arg.startsWith("+"));
  if (/^python[\d.]*$/.test(program) && args.includes("-m")) {
    return named(args[args.indexOf("-m") + 1] ?? program, args.slice(args.indexOf("-m") + 2));
  }
  const verb = program === "node" ? args.find((arg) => arg === "--test") : args[0];
  if (TOOLS.has(`${program} ${verb}`)) {
    return {
      program: `${program} ${verb}`,
      args: args.filter((arg) => arg !== verb),
    };
  }
  return { program, args };
}

/** What a tool such as `c8`, `coverage run` or `cross-env` runs in its turn. */
function wrappedBy(run: Run): Run[] {
  if (TOOLS.get(run.program)?.job !== "coverage" && !/^(?:cross-env|dotenv)$/.test(run.program)) return [];
  const inner = run.args.map((arg, at) => named(arg, run.args.slice(at + 1))).find(({ program }) => TOOLS.has(program));
  return inner ? [{ ...run, ...inner }] : [];
}
