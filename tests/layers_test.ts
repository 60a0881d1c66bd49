import assert from "assert";
import { dirname, resolve } from "../module/core/paths.ts";
import { PLUGIN_ROOT } from "./support/sandbox.ts";

const MODULE = `${PLUGIN_ROOT}/module`;
/** A layer may import only those before it. */
const LAYERS = ("core shell process marker git github scan policy review gate.ts gates engine hosts cli " +
  "permission_mode.ts register.ts").split(" ");

function sources(dir = MODULE) {
  return [...Deno.readDirSync(dir)].flatMap(({ name, isDirectory }) =>
    isDirectory ? sources(`${dir}/${name}`) : /(?<!_test)\.ts$/.test(name) ? [`${dir}/${name}`] : []
  );
}

/** Every import within module/, static or dynamic, types included, as [from, to]. */
const IMPORTS = sources().flatMap((file) =>
  [...Deno.readTextFileSync(file).matchAll(/(?:from |import ?\(?\s*|declare module )"(\.[^"]+\.ts)"/g)]
    .map(([, path]) => [file, resolve(dirname(file), path)].map((each) => each.slice(MODULE.length + 1)))
);

const layerOf = (path) => LAYERS.indexOf(path.split("/")[0]);
/** The gate or the host whose folder holds `path`. */
const folderOf = (path) => /^(?:gates|hosts)\/[^/]+(?=\/)/.exec(path)?.[0];
const offending = (isWrong) => IMPORTS.filter(([from, to]) => isWrong(from, to)).map((pair) => pair.join(" -> "));

Deno.test("everything in module/ belongs to a layer", () => {
  const entries = [...Deno.readDirSync(MODULE)].map(({ name }) => name).filter((name) => !name.endsWith("_test.ts"));
  assert.deepEqual(entries.sort(), LAYERS.toSorted());
  assert.ok(IMPORTS.length > 500);
});

Deno.test("no file imports a later layer", () => {
  assert.deepEqual(offending((from, to) => layerOf(from) < layerOf(to)), []);
});

Deno.test("no gate imports another gate or the list of gates", () => {
  assert.deepEqual(
    offending((from, to) => /^gates\/.+\//.test(from) && to.startsWith("gates/") && folderOf(from) !== folderOf(to)),
    [],
  );
});

Deno.test("no host imports another host", () => {
  assert.deepEqual(
    offending((from, to) =>
      /^hosts\/.+\//.test(from) && /^hosts\/(?!shared\/).+\//.test(to) && folderOf(from) !== folderOf(to)
    ),
    [],
  );
});

Deno.test("the engine knows the gates only through their list", () => {
  assert.deepEqual(offending((from, to) => from.startsWith("engine/") && /^gates\/.+\//.test(to)), []);
});

Deno.test("only process/ starts a program", () => {
  const starters = sources().filter((file) => Deno.readTextFileSync(file).includes("Deno.Command"));
  assert.deepEqual(starters.filter((file) => !file.startsWith(`${MODULE}/process/`)), []);
});
