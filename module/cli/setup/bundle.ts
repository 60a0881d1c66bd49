// The installed form of the plugin, which needs no clone, registry or cache.
import manifest from "../../../deno.json" with { type: "json" };
import { SOURCE, statOf } from "../../hosts/shared/places.ts";
import { jsonText, readTree, textFile, type Tree } from "../../hosts/shared/tree.ts";
import { outputOf, scratchDir } from "../../process/run.ts";

/** Only what is listed here is shipped, so that nothing private in the clone is ever copied. */
const SHIPPED =
  /^(?:(?:\.claude-plugin|\.codex-plugin|agents|bin|hooks|lib|module|skills)(?:\/|$)|(?:\.github(?:\/plugin(?:\/plugin\.json)?)?|LICENSE|README\.md)$)/;
const NOT_SHIPPED = /[._]test\.ts$|\/\.|^\.claude-plugin\/types|^hooks\/(?:installed\.sh|organisation\.(?:json|yaml))$/;

/** The files of an installed copy. `variables` become hooks/installed.sh; their values are shell words. */
export async function bundle(variables: Readonly<Record<string, string>>): Promise<Tree> {
  const isBundled = statOf(`${SOURCE}/hooks/installed.sh`) !== undefined;
  const isShipped = (path: string): boolean =>
    SHIPPED.test(path) && !NOT_SHIPPED.test(path) && (isBundled || !/^lib$|\.ts$/.test(path));
  const tree: Tree = new Map([...readTree(SOURCE, isShipped), ...isBundled ? [] : await bundledCode()]);
  tree.set("deno.json", textFile(jsonText({ version: manifest.version, nodeModulesDir: "manual", lock: false })));
  const lines = Object.entries(variables).map(([name, value]) => `${name}=${value}\n`);
  tree.set("hooks/installed.sh", textFile(`# Written by Harness when it made this copy.\n${lines.join("")}`));
  return tree;
}

/** Deno downloads the packages that its cache lacks, and checks them against the lock file. */
async function bundledCode(): Promise<Tree> {
  using scratch = scratchDir();
  const locked = ["--frozen", "--config", `${SOURCE}/deno.json`];
  await outputOf([Deno.execPath(), "run", "-qA", ...locked, `${SOURCE}/module/cli/setup/bundler.ts`, scratch.path]);
  return readTree(scratch.path);
}
