// Renders docs/guard.md: its prose stays as it is in the file, and its rule tables come from the catalogue.

import { CATALOGUE, FAMILIES } from "../../module/gates/guard/catalogue.ts";
import { familyOf } from "../../module/gates/guard/guard.ts";
import { PLUGIN_ROOT } from "./sandbox.ts";

const GENERATED = "<!-- The rest of this page is written by `deno task generate`. -->";

/** A table as `deno fmt` lays it out. */
export function markdownTable(rows: readonly (readonly string[])[]): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return [rows[0], widths.map((width) => "-".repeat(width)), ...rows.slice(1)]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`).join("\n");
}

export function renderGuardDoc(): string {
  const [prose] = Deno.readTextFileSync(`${PLUGIN_ROOT}/docs/guard.md`).split(GENERATED);
  const sections = FAMILIES.map((family) => {
    const rules = CATALOGUE.filter((rule) => familyOf(rule) === family);
    const rows = rules.map(({ id, verdict, summary }) => [`\`${id}\``, verdict, summary]);
    return `### \`${family}\`\n\n${markdownTable([["Rule", "Verdict", "The command would"], ...rows])}`;
  });
  return `${prose}${[GENERATED, ...sections].join("\n\n")}\n`;
}
