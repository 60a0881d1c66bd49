// Writes the files that are generated from the source. `generated_test.ts` fails when one has drifted.
import { toJsonSchema } from "valibot-json-schema";
import { POLICY_SCHEMA } from "../../module/engine/policy.ts";
import { hookGroups } from "../../module/hosts/hook_table.ts";
import { renderSecurityDoc } from "./grant_doc.ts";
import { renderGuardDoc } from "./guard_doc.ts";
import { PLUGIN_ROOT } from "./sandbox.ts";

function json(value: unknown) {
  return `${JSON.stringify(value, null, 2)}\n`;
}

export function generatedFiles(): Record<string, string> {
  return {
    "hooks/hooks.json": json({ modules: ["../module/register.ts"], hooks: hookGroups("claude") }),
    "hooks/codex.json": json({ hooks: hookGroups("codex") }),
    "docs/harness.schema.json": json(toJsonSchema(POLICY_SCHEMA, { typeMode: "input", ignoreActions: ["check"] })),
    "docs/guard.md": renderGuardDoc(),
    "docs/security.md": renderSecurityDoc(),
  };
}

if (import.meta.main) {
  for (const [path, text] of Object.entries(generatedFiles())) Deno.writeTextFileSync(`${PLUGIN_ROOT}/${path}`, text);
}
