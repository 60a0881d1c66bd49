import assert from "assert";
import { generatedFiles } from "./support/generate.ts";
import { PLUGIN_ROOT } from "./support/sandbox.ts";

for (const [path, text] of Object.entries(generatedFiles())) {
  Deno.test(`${path} is what \`deno task generate\` writes`, () => {
    assert.equal(Deno.readTextFileSync(`${PLUGIN_ROOT}/${path}`), text);
  });
}
