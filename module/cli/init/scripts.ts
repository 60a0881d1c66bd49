// Whether a package script or a Deno task can serve as a check. A check must end by itself and leave the files alone.
import { relative, resolve } from "../../core/paths.ts";
import { analyse } from "../../shell/analyse.ts";
import type { Invocation } from "../../shell/types.ts";
import { Project } from "./project.ts";

const WATCHES = /--watch(?:All)?(?![\w-]|[= ]false\b)|\b(?:tsc|vitest)\b[^&|;]* (?:-w|watch)(?: |$)/;

/** Each is tried on a program's name and arguments, joined by spaces. */
const REWRITES = [
  / --(?:write|fix|fix-only|apply|apply-unsafe|in-place|auto-?fix|auto-?correct(?:-all)?)(?:=true)?(?! false\b)(?: |$)/,
  / --(?:test-)?update-?snapshots?\b/i,
  /\b(?:prettier|gofmt|gofumpt|goimports|shfmt|codespell|typos|buf)(?:\.c?js)?(?: .*)? -[a-z]?w[a-z]?(?: |$)/,
  /\b(?:jest|vitest|ava|playwright|react-scripts)(?:\.m?js)?(?: .*)? (?:-u|--update)(?: |$)/,
  /^(?:sed|perl|clang-format|autopep8|yapf)(?: .*)? -[a-z]?i/,
  /\bmarkdownlint(?: .*)? -f(?: |$)|\brubocop(?: .*)? -[aA](?: |$)|\b(?:gts|ultracite|cargo|go) fix\b/,
  // These rewrite unless they are told not to.
  /^(?:(?:npx|yarn|pnpm|bunx?) )?(?:(?:deno|dprint|cargo|go|terraform) fmt|ruff format|vue-cli-service lint|black|isort|rustfmt|oxfmt|pretty-quick|sort-package-json)(?!\S)(?!.* --?(?:check|diff|no-fix|list-different))/,
];

/** Programs that run the scripts that their arguments name. */
const RUNNERS = /^(?:npm|pnpm|yarn|bun|deno|node|nr|run-[sp]|npm-run-all2?|concurrently|turbo|lerna|nx|wsrun)$/;
/** What makes such a program run them in other packages of the workspace. */
const IN_PACKAGES =
  /^(?:turbo|lerna|nx|wsrun) | (?:-r|-ws?|-F|-C|--recursive|--workspaces?|--filter|--prefix|--dir|--cwd|workspaces?)(?:[ =]|$)/;

export interface Script {
  readonly project: Project;
  readonly name: string;
  readonly command: string;
  /** The scripts that run with it. */
  readonly companions: readonly string[];
}

/** The scripts of a project's package.json, or the tasks of its deno.json. */
export function scriptsOf(project: Project, kind: "scripts" | "tasks"): Script[] {
  const declared = kind === "scripts"
    ? project.section("package.json", kind)
    : { ...project.section("deno.jsonc", kind), ...project.section("deno.json", kind) };
  return Object.entries(declared).map(([name, value]) => {
    const entry = value === "wireit" ? project.section("package.json", "wireit")[name] : value;
    const { command = "", dependencies } = typeof entry === "string" ? { command: entry } : Object(entry);
    const companions = [`pre${name}`, `post${name}`, ...Array.isArray(dependencies) ? dependencies.map(String) : []];
    return { project, name, command: String(command), companions };
  });
}

/** Why the script cannot be a check, if it or any script that it runs watches or rewrites files. */
export async function whyNoCheck(start: Script): Promise<string | undefined> {
  const queue = new Map<string, Script>();
  const add = (script: Script): unknown =>
    queue.getOrInsert([script.project.prefix, script.name, script.command].join("\0"), script);
  add(start);
  for (const { project, command, companions } of queue.values()) {
    if (WATCHES.test(command)) return "it watches for changes";
    scriptsNamed(companions, project).forEach(add);
    const dir = resolve(project.root, project.prefix);
    for (const invocation of (await analyse(command, { cwd: dir, home: "/" })).invocations) {
      const words = [invocation.program, ...invocation.args.map(({ text }) => text)];
      if (
        !invocation.wrapper && !/^(?:echo|printf)$/.test(invocation.program) &&
        REWRITES.some((pattern) => pattern.test(words.join(" ")))
      ) {
        return `it rewrites files (${words.join(" ")})`;
      }
      scriptsRunBy(invocation, words, project).forEach(add);
    }
  }
  return undefined;
}

function scriptsRunBy({ program, name, cwd }: Invocation, words: readonly string[], project: Project): Script[] {
  const dir = resolve(project.root, project.prefix);
  const file = /^(?:ba|z)?sh$/.test(program) ? words.slice(1).find((word) => !word.startsWith("-")) : name?.text;
  const path = file && relative(dir, resolve(cwd ?? dir, file));
  const text = path && project.files.includes(path) ? project.text(path) : "";
  if (text && (path!.endsWith(".sh") || /^#!.*\b(?:ba|z)?sh\b/.test(text))) {
    return [{ project, name: path!, command: text, companions: [] }];
  }
  if (!RUNNERS.test(program)) return [];
  // `concurrently` reads "npm:lint" as "npm run lint".
  const names = words.slice(1).map((word) => word.replace(/^(?:npm|pnpm|yarn|bun|deno):|^--targets?=/, ""));
  const elsewhere = cwd !== dir || IN_PACKAGES.test(words.join(" "));
  return (elsewhere ? packagesOf(project) : [project]).flatMap((each) => scriptsNamed(names, each));
}

function packagesOf({ root, prefix, files }: Project): Project[] {
  return files.flatMap((path) => /^(.*\/|)(?:package\.json|deno\.jsonc?)$/.exec(path)?.[1] ?? []).map((folder) => {
    const below = files.filter((path) => path.startsWith(folder)).map((path) => path.slice(folder.length));
    return new Project(root, prefix + folder, below);
  });
}

/** A name may have a `*`, and arguments after a space. */
function scriptsNamed(names: readonly string[], project: Project): Script[] {
  const patterns = names.map((name) => {
    // `concurrently` leaves out the names that "(!fix)" matches.
    const [, wanted, unwanted] = /^([^ (]*)(?:\(!(\w+)\))?/.exec(name)!;
    const parts = wanted.split(/(\*+)/).map((part) =>
      part === "*" ? "[^:]*" : part === "**" ? ".*" : RegExp.escape(part)
    );
    return new RegExp(`^${unwanted ? `(?!.*${unwanted})` : ""}${parts.join("")}$`);
  });
  return [...scriptsOf(project, "scripts"), ...scriptsOf(project, "tasks")]
    .filter(({ name }) => patterns.some((pattern) => pattern.test(name)));
}
