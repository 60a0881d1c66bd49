// Finds the scripts of package.json and the tasks of deno.json that a command runs.

import { isFields } from "../../core/json.ts";
import { basename, dirname, resolve } from "../../core/paths.ts";
import { type Options, parseOptions } from "../options.ts";
import type { Call, Launch } from "../program.ts";
import { pathOf } from "../state.ts";
import { quoteWords, splitQuoted } from "../text.ts";
import { toWord } from "../trace.ts";
import type { Word } from "../types.ts";
import { matchesWildcard } from "../wildcard.ts";
import { shortPath, textAt } from "./stored.ts";

interface Manifest {
  readonly path: string;
  readonly name: string;
  readonly scripts: Readonly<Record<string, unknown>>;
}

/** The scripts that a command asks for. A name may hold wildcards. */
interface Request {
  readonly names: readonly string[];
  readonly args?: readonly Word[];
}

const OPTIONS = "C|dir|prefix|cwd= F|filter|workspace= loglevel= reporter= registry= config= run= h|help";
const INSTALL = ["install", "prepare"];
/** Verbs of pnpm, yarn and bun that are never a script's name. */
const OWN_VERBS = /^(?:add|remove|rm|up|update|upgrade|exec|dlx|x|create|init|why|list|ls|info|audit|outdated|config)$/;
/** The manifest of a monorepo's package. Those that lie deeper, or among tests and examples, are seldom one. */
const PACKAGE = /^(?!(?:.*\/)?(?:tests?|fixtures|examples|templates)\/)(?:[^/]+\/){1,3}package\.json$/;

async function manifestAt(call: Call, path: string): Promise<Manifest | undefined> {
  const text = await textAt(call, path);
  if (text === undefined) return undefined;
  let fields: unknown;
  try {
    fields = JSON.parse(text);
  } catch {
    fields = (await import("jsonc-parser")).parse(text);
  }
  if (!isFields(fields)) return undefined;
  const scripts = fields.scripts ?? fields.tasks;
  return { path, name: typeof fields.name === "string" ? fields.name : "", scripts: isFields(scripts) ? scripts : {} };
}

/** The nearest manifest from `dir` upwards. */
async function nearestManifest(call: Call, dir: string): Promise<Manifest[]> {
  for (const name of [...call.program === "deno" ? ["deno.json", "deno.jsonc"] : [], "package.json"]) {
    const manifest = await manifestAt(call, resolve(dir, name));
    if (manifest) return [manifest];
  }
  return dir === "/" || dir === call.trace.context.home ? [] : await nearestManifest(call, dirname(dir));
}

/** The manifests of the packages below `dir` whose name or folder matches `wanted`. */
async function workspaceManifests(call: Call, dir: string, wanted: string): Promise<Manifest[]> {
  const files = (await call.trace.context.trackedFiles?.(dir) ?? []).filter((path) => PACKAGE.test(path));
  // A package's folder usually has its name, which spares reading the others.
  const likely = files.filter((path) => basename(dirname(path)) === basename(wanted));
  const found: Manifest[] = [];
  for (const file of new Set([...likely, ...files])) {
    const manifest = await manifestAt(call, resolve(dir, file));
    const names = [manifest?.name ?? "", basename(manifest?.name ?? ""), dirname(file), `./${dirname(file)}`];
    if (manifest && names.some((name) => matchesWildcard(wanted, name))) found.push(manifest);
    if (found.length > 0 && !wanted.includes("*")) break;
  }
  return found;
}

function requestOf(program: string, options: Options, words: readonly Word[]): Request {
  const [verb = "", next] = words.map(({ text }) => text);
  if (/^(?:run-[sp]|npm-run-all2?)$/.test(program)) {
    return { names: words.flatMap(({ text }) => splitQuoted(text)[0]?.text ?? []) };
  }
  if (program === "node") return { names: options.values("run").map(({ text }) => text), args: words };
  if (program === "deno" ? verb === "task" : /^run(?:-script)?$/.test(verb)) {
    return { names: next ? [next] : [], args: words.slice(2) };
  }
  if (program === "deno" || OWN_VERBS.test(verb) || program === "bun" && /^(?:test|build)$/.test(verb)) {
    return { names: [] };
  }
  if (/^(?:i|install|ci)$/.test(verb) || program === "yarn" && verb === "") {
    const runsOwn = next === undefined && !options.has("ignore-scripts", "g", "global", "version", "v");
    return { names: runsOwn ? INSTALL : [] };
  }
  const name = verb === "t" ? "test" : verb;
  const isScript = program === "npm" ? /^(?:test|start|stop|restart)$/.test(name) : /^[\w:-]+$/.test(name);
  return { names: isScript ? [name] : [], args: words.slice(1) };
}

/** A task of deno may be a mapping, with tasks that it depends on. */
function sourceOf(script: unknown): string | undefined {
  if (!isFields(script)) return typeof script === "string" ? script : undefined;
  const before = Array.isArray(script.dependencies) ? script.dependencies : [];
  return [...before.map((name) => `deno task ${quoteWords([toWord(String(name))])}`), script.command ?? ":"].join("\n");
}

export async function packageScripts(call: Call): Promise<Launch[]> {
  const { program, args, cwd, trace } = call;
  const options = parseOptions(args, program === "npm" ? OPTIONS.replace("F|", "w|") : OPTIONS, { exact: true });
  const inWorkspace = program === "yarn" && options.operands[0]?.text === "workspace";
  const workspace = inWorkspace ? options.operands[1] : options.value("workspace");
  const request = requestOf(program, options, options.operands.slice(inWorkspace ? 2 : 0));
  const dir = pathOf(cwd, options.value("dir") ?? toWord("."));
  if (request.names.length === 0 || dir === undefined || options.has("help")) return [];
  const inAll = options.has("workspaces", "recursive") || program === "pnpm" && options.has("r");
  const wanted = workspace?.text ?? (inAll ? "*" : undefined);
  const manifests = await (wanted ? workspaceManifests(call, dir, wanted) : nearestManifest(call, dir));

  // Only npm keeps the options after a script's name for itself.
  const rest = args.slice(args.findIndex(({ text }) => text === request.names[0]) + 1);
  const passed = request.args && program !== "npm" ? rest.filter(({ text }) => text !== "--") : request.args ?? [];
  const hooks = options.has("ignore-scripts") || /^(?:deno|node)$/.test(program) ? [""] : ["pre", "", "post"];
  return manifests.flatMap(({ path, scripts }) =>
    request.names
      .flatMap((name) => name.includes("*") ? Object.keys(scripts).filter((key) => takes(name, key)) : name)
      .flatMap((name) =>
        hooks.flatMap((hook): Launch[] => {
          const source = sourceOf(scripts[hook + name]);
          return source === undefined ? [] : [{
            kind: "script",
            source: hook ? source : `${source} ${quoteWords(passed)}`,
            stored: `"${hook + name}" of ${shortPath(trace, path)}`,
            chdir: toWord(dirname(path)),
          }];
        })
      )
  );
}

/** In a pattern such as `clean:*`, only `**` goes past a colon. */
function takes(pattern: string, name: string): boolean {
  return matchesWildcard(pattern, name) &&
    (pattern.includes("**") || pattern.split(":").length === name.split(":").length);
}
