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
/** Where a workspace's folder usually lies. */
const WORKSPACES = ["packages", "apps"];

async function manifestAt(call: Call, path: string): Promise<Manifest | undefined> {
  const text = await textAt(call, path);
  if (text === undefined) return undefined;
  let fields: unknown;
  try {
    fields = JSON.parse(text);
  } catch {
    fields = (await import("jsonc-parser")).parse(text);
  }
  const scripts = isFields(fields) && (fields.scripts ?? fields.tasks);
  return { path, scripts: isFields(scripts) ? scripts : {} };
}

async function firstManifest(call: Call, paths: readonly string[]): Promise<Manifest | undefined> {
  for (const path of paths) {
    const manifest = await manifestAt(call, path);
    if (manifest) return manifest;
  }
}

/** The nearest manifest from `dir` upwards, or that of the named workspace. */
async function findManifest(call: Call, dir: string, workspace: string | undefined): Promise<Manifest | undefined> {
  if (workspace !== undefined) {
    const folders = [workspace, ...WORKSPACES.map((parent) => `${parent}/${basename(workspace)}`)];
    return await firstManifest(call, folders.map((folder) => resolve(dir, `${folder}/package.json`)));
  }
  const names = [...call.program === "deno" ? ["deno.json", "deno.jsonc"] : [], "package.json"];
  const manifest = await firstManifest(call, names.map((name) => resolve(dir, name)));
  return manifest || dir === "/" || dir === call.trace.context.home
    ? manifest
    : await findManifest(call, dirname(dir), undefined);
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
  const inEveryWorkspace = options.has("workspaces", "recursive") || program === "pnpm" && options.has("r");
  if (request.names.length === 0 || dir === undefined || options.has("help") || inEveryWorkspace) return [];
  const manifest = await findManifest(call, dir, workspace?.text);
  if (!manifest) return [];

  // Only npm keeps the options after a script's name for itself.
  const rest = args.slice(args.findIndex(({ text }) => text === request.names[0]) + 1);
  const passed = request.args && program !== "npm" ? rest.filter(({ text }) => text !== "--") : request.args ?? [];
  const hooks = options.has("ignore-scripts") || /^(?:deno|node)$/.test(program) ? [""] : ["pre", "", "post"];
  return request.names
    .flatMap((name) => name.includes("*") ? Object.keys(manifest.scripts).filter((key) => takes(name, key)) : name)
    .flatMap((name) =>
      hooks.flatMap((hook): Launch[] => {
        const source = sourceOf(manifest.scripts[hook + name]);
        return source === undefined ? [] : [{
          kind: "script",
          source: hook ? source : `${source} ${quoteWords(passed)}`,
          stored: `"${hook + name}" of ${shortPath(trace, manifest.path)}`,
          chdir: toWord(dirname(manifest.path)),
        }];
      })
    );
}

/** In a pattern such as `clean:*`, only `**` goes past a colon. */
function takes(pattern: string, name: string): boolean {
  return matchesWildcard(pattern, name) &&
    (pattern.includes("**") || pattern.split(":").length === name.split(":").length);
}
