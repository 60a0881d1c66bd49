// The installed form of the plugin: its own files and its locked dependencies, needing no clone, registry or cache.
import manifest from "../../../deno.json" with { type: "json" };
import { SOURCE, statOf } from "../../hosts/shared/places.ts";
import { outputOf, scratchDir } from "../../process/run.ts";
import { jsonText, readTree, textFile, type Tree } from "../../hosts/shared/tree.ts";

/** Only what is listed here is shipped, so that nothing private in the clone is ever copied. */
const SHIPPED =
  /^(?:(?:\.claude-plugin|\.codex-plugin|agents|bin|hooks|module|skills)(?:\/|$)|(?:LICENSE|README\.md|mod\.ts)$)/;
const NOT_SHIPPED = /[._]test\.ts$|\/\.|^\.claude-plugin\/types|^hooks\/(?:installed\.sh|organisation\.(?:json|yaml))$/;
const ONLY_FOR_DEVELOPMENT = ["fast-check"];
/** Codex hashes every file of a plugin before each hook, so what never runs is left out. */
const NEVER_RUN = /\.(?:d\.[cm]?ts|map|min\.[cm]?js)$|^(?:README|CHANGELOG|SECURITY)\.md$|^browser$|^dist\/index\.cjs$/;

interface NpmPackage {
  readonly name: string;
  readonly dependencies: readonly string[];
  readonly localPath: string;
}

/** The files of an installed copy. `variables` become hooks/installed.sh; their values are shell words. */
export async function bundle(variables: Readonly<Record<string, string>>): Promise<Tree> {
  const tree = readTree(SOURCE, (path) => SHIPPED.test(path) && !NOT_SHIPPED.test(path));
  // Deno's own cache is keyed by registry, so a project that names another one would find it empty.
  const config = { version: manifest.version, imports: manifest.imports, nodeModulesDir: "manual", lock: false };
  tree.set("deno.json", textFile(jsonText(config)));
  const lines = Object.entries(variables).map(([name, value]) => `${name}=${value}\n`);
  tree.set("hooks/installed.sh", textFile(`# Written by Harness when it made this copy.\n${lines.join("")}`));
  for (const [path, file] of await dependencies()) tree.set(`node_modules/${path}`, file);
  return tree;
}

/** The contents of node_modules. Deno downloads what its cache lacks, and checks that against the lock file. */
async function dependencies(): Promise<Tree> {
  if (statOf(`${SOURCE}/hooks/installed.sh`)) return readTree(`${SOURCE}/node_modules`);

  const specifiers = Object.entries(manifest.imports)
    .filter(([name, specifier]) => specifier.startsWith("npm:") && !ONLY_FOR_DEVELOPMENT.includes(name))
    .map(([, specifier]) => specifier);
  using scratch = scratchDir();
  const entry = `${scratch.path}/dependencies.js`;
  Deno.writeTextFileSync(entry, specifiers.map((specifier) => `import "${specifier}";\n`).join(""));
  const locked = ["--frozen", "--config", `${SOURCE}/deno.json`, entry];
  await outputOf([Deno.execPath(), "cache", "-q", ...locked]);
  const graph: { modules: { npmPackage?: string }[]; npmPackages: Record<string, NpmPackage> } = JSON.parse(
    await outputOf([Deno.execPath(), "info", "--json", ...locked]),
  );

  const tree: Tree = new Map();
  const needed = new Set(graph.modules.flatMap(({ npmPackage }) => npmPackage ?? []));
  for (const id of needed) {
    const { name, dependencies, localPath } = graph.npmPackages[id];
    for (const dependency of dependencies) needed.add(dependency);
    for (const [path, file] of readTree(localPath, (path) => !NEVER_RUN.test(path))) tree.set(`${name}/${path}`, file);
  }
  return tree;
}
