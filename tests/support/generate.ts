// Writes the files that are generated from the source. `generated_test.ts` fails when one has drifted.
import { toJsonSchema } from "valibot-json-schema";
import manifest from "../../deno.json" with { type: "json" };
import { digest } from "../../module/core/text.ts";
import { KEYS } from "../../module/engine/keys.ts";
import { SWITCHABLE } from "../../module/gates/guard/catalogue.ts";
import { BUILT_IN_AGENTS } from "../../module/gates/workflow/resolve.ts";
import { HOSTS } from "../../module/hosts/mod.ts";
import { policySchema } from "../../module/policy/parse.ts";
import { renderReference } from "./reference_doc.ts";
import { PLUGIN_ROOT } from "./sandbox.ts";

function json(value: unknown) {
  return `${JSON.stringify(value, null, 2)}\n`;
}

const read = (path) => Deno.readTextFileSync(`${PLUGIN_ROOT}/module/${path}`);
const namesIn = (dir) => Array.from(Deno.readDirSync(`${PLUGIN_ROOT}/module/${dir}`), ({ name }) => name).sort();

/** Covers all that decides what a policy's text compiles to, which errors it has, and whether it waits for trust. */
const COMPILER_HASH = await digest(JSON.stringify([
  manifest.version,
  ["valibot", "yaml", "picomatch"].map((name) => manifest.imports[name]),
  namesIn("policy").filter((name) => !name.endsWith("_test.ts")).map((name) => read(`policy/${name}`)),
  namesIn("gates").filter((gate) => !gate.includes(".")).map((gate) =>
    namesIn(`gates/${gate}`).filter((name) => /^(?:keys|references)\.ts$/.test(name))
      .map((name) => read(`gates/${gate}/${name}`))
  ),
  SWITCHABLE,
  [...BUILT_IN_AGENTS.keys()],
]));

const HOOKS_FILES = await Promise.all(HOSTS.map(async (host) => (await host.loadSetup()).hooksFiles()));
const SCHEMA = toJsonSchema(policySchema(KEYS), { typeMode: "input", ignoreActions: ["check"] });
const REFERENCE = await renderReference(SCHEMA);

export function generatedFiles(): Record<string, string> {
  return {
    ...Object.assign({}, ...HOOKS_FILES),
    "docs/harness.schema.json": json(SCHEMA),
    "module/engine/policy_in_force.ts": read("engine/policy_in_force.ts")
      .replace(/(?<=COMPILER_HASH = ")\w*/, COMPILER_HASH.slice(0, 32)),
    "docs/reference.md": REFERENCE,
  };
}

if (import.meta.main) {
  for (const [path, text] of Object.entries(generatedFiles())) Deno.writeTextFileSync(`${PLUGIN_ROOT}/${path}`, text);
}
