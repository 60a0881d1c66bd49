// Writes the code of an installed copy into the folder that the first argument names, as a few chunks: a hook pays for
// each module that it loads, and Codex hashes every installed file before each hook. Setup runs this in a process of its
// own, since the bundler is native code.
import { build, type ChunkingContext, type ResolveIdResult } from "rolldown";
import manifest from "../../../deno.json" with { type: "json" };
import { dirname, relative, resolve } from "../../core/paths.ts";
import { SOURCE } from "../../hosts/shared/places.ts";

/** Stands for the way from a chunk to the top of the installed copy, until the chunk has its name. */
const ROOT = "harness-root:";
const KEYS = `${SOURCE}/module/engine/keys.ts`;

/** These stay as they are, since one top-level `await` makes the bundler write a file for every dynamic import. */
const AWAITING = [
  ...Array.from(Deno.readDirSync(`${SOURCE}/hooks`), ({ name }) => `${SOURCE}/hooks/${name}`)
    .filter((path) => path.endsWith(".ts")),
  `${SOURCE}/module/cli/main.ts`,
  KEYS,
];

/** Chunks for everyday calls, each with all that its files import. A file goes into the first chunk that needs it. */
const EVERYDAY: Readonly<Record<string, readonly string[]>> = {
  hook: ["hosts/hook.ts"],
  guard: ["gates/guard/mod.ts"],
  command: [
    ...["engine/command.ts", "engine/line.ts", "engine/line_places.ts"],
    ...["git", "output", "rewrite", "syntax/variables"].map((name) => `shell/${name}.ts`),
    ...["listings", "escapes"].map((name) => `shell/launchers/${name}.ts`),
    ...["builtins", "compound", "conditions", "embedded", "parameter"].map((name) => `shell/syntax/${name}.ts`),
  ],
  files: [
    "git/repository.ts",
    "git/worktree.ts",
    "git/facts/queries.ts",
    "git/changes.ts",
    "marker/after.ts",
    "engine/places.ts",
  ],
  edit: ["gates/guard/edit.ts", "gates/guard/own_edits/mod.ts"],
  turn: ["engine/turn.ts", "git/attribution.ts", "policy/globs.ts"],
  workflow: ["mod", "edits", "turn"].map((name) => `gates/workflow/${name}.ts`),
  mask: ["scan/mask.ts"],
  request: ["gates/workflow/request.ts"],
  writes: ["harness", "filesystem/overwrite", "own_edits/line"].map((name) => `gates/guard/${name}.ts`),
  discards: ["gates/guard/git/work.ts", "gates/guard/git/hooks.ts"],
  scripts: ["scripts/stored", "scripts/package", "scripts/make", "launchers/packages"].map((name) =>
    `shell/${name}.ts`
  ),
  undo: ["mod", "risk", "before"].map((name) => `gates/undo/${name}.ts`),
};

/** Only a policy that is being compiled, a reviewer's report and some verbs need these packages. */
const HEAVY = /\/(?:valibot|yaml|picomatch|jsonc-parser|smol-toml)\/|\/engine\/keys\.ts$/;

/** The files that `path` imports for their code, and not only for their types. */
function importsOf(path: string): string[] {
  const imports = Deno.readTextFileSync(path).matchAll(/^(?:import|export) (?!type )[^;]*?"(\.[^"]+\.ts)";/gm);
  return Array.from(imports, ([, name]) => resolve(dirname(path), name));
}

/** `ids`, and all that they import. */
function closure(ids: readonly string[], imports: (id: string) => readonly string[]): Set<string> {
  const found = new Set(ids);
  for (const id of found) for (const each of imports(id)) found.add(each);
  return found;
}

let everyday: [name: string, ids: Set<string>][] | undefined;

/** Other files are grouped by layer or gate. Layers import only downwards, so no two chunks import each other. */
function chunkOf(id: string, graph: ChunkingContext): string {
  const imports = (each: string): readonly string[] => graph.getModuleInfo(each)?.importedIds ?? [];
  everyday ??= Object.entries(EVERYDAY)
    .map(([name, files]) => [name, closure(files.map((file) => `${SOURCE}/module/${file}`), imports)]);
  const early = everyday.find(([, ids]) => ids.has(id));
  if (early) return early[0];
  if (!id.startsWith(`${SOURCE}/module/`)) return HEAVY.test(id) ? "packages" : "hook";
  const [layer, folder] = relative(`${SOURCE}/module`, id).split("/");
  const group = layer === "gates" ? `gate-${folder}` : layer;
  const needed = [...closure([id], imports)];
  if (needed.some((each) => HEAVY.test(each))) {
    return /^(?:engine|hosts|cli)$/.test(layer) ? `${layer}-heavy` : "schemas";
  }
  return needed.some((each) => each.startsWith("node:")) ? `${group}-node` : group;
}

const out = Deno.args[0];
/** The folders of the packages that are bundled. */
const packages = new Set<string>();
const entries = new Set(AWAITING.flatMap(importsOf));
await build({
  input: Object.fromEntries([...entries].map((path) => [relative(SOURCE, path), path])),
  cwd: SOURCE,
  platform: "neutral",
  resolve: { mainFields: ["module", "main"] },
  external: /^node:/,
  logLevel: "silent",
  plugins: [{
    name: "harness",
    async resolveId(name: string, importer: string = "/"): Promise<ResolveIdResult> {
      if (resolve(dirname(importer), name) === KEYS) {
        return { id: ROOT + relative(SOURCE, KEYS), external: "absolute" };
      }
      if (!Object.hasOwn(manifest.imports, name)) return undefined;
      const url = new URL(import.meta.resolve(name));
      if (url.protocol === "node:") return { id: url.href, external: true };
      // Deno finds a package's build for Node. Its plain ES modules need no `require`, which is slow to load.
      const [folder] = /^.*\/\d+\.\d+\.\d+\//.exec(decodeURIComponent(url.pathname))!;
      packages.add(folder);
      return await this.resolve(name, `${folder}package.json`) ?? await this.resolve(folder);
    },
    // The source finds its shell scripts beside itself, where they also lie in an installed copy.
    transform(code: string, id: string): string | undefined {
      if (!id.startsWith(`${SOURCE}/module/`)) return undefined;
      const url = `new URL("${ROOT}${relative(SOURCE, id)}", import.meta.url)`;
      return code.replace(
        /import\.meta\.(url|dirname)/g,
        (_, field) =>
          field === "url" ? `${url}.href` : `decodeURIComponent(new URL(".", ${url}).pathname).slice(0, -1)`,
      );
    },
    renderChunk: (code, { fileName }) => code.replaceAll(ROOT, "../".repeat(fileName.split("/").length - 1)),
  }],
  makeAbsoluteExternalsRelative: false,
  output: {
    dir: out,
    entryFileNames: "[name]",
    chunkFileNames: "lib/[name].js",
    minify: { compress: false, mangle: false },
    codeSplitting: { groups: [{ name: chunkOf }], includeDependenciesRecursively: false },
  },
});

// Claude Code loads its hooks module by itself, and refuses any file with a dynamic import in it.
for (const path of [...AWAITING, ...closure([`${SOURCE}/module/register.ts`], importsOf)]) {
  if (entries.has(path)) throw new Error(`Cannot both bundle and copy "${path}"`);
  const copy = `${out}/${relative(SOURCE, path)}`;
  Deno.mkdirSync(dirname(copy), { recursive: true });
  Deno.copyFileSync(path, copy);
}

const licences = [...packages].sort().flatMap((folder) =>
  [...Deno.readDirSync(folder)].filter(({ name }) => /^licen[cs]e/i.test(name))
    .map(({ name }) => `${folder.split("/").slice(-3, -1).join(" ")}\n\n${Deno.readTextFileSync(folder + name)}`)
);
Deno.writeTextFileSync(`${out}/lib/LICENSES.txt`, licences.join("\n\n"));
