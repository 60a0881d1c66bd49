// Renders docs/reference.md. Its prose stays as it is in the file, and its marked tables come from the source.
import { VERBS } from "../../module/cli/verbs.ts";
import { CATALOGUE } from "../../module/gates/guard/catalogue.ts";
import { type Hook, HOOKS, hooksOf } from "../../module/hosts/hook_table.ts";
import { HOSTS } from "../../module/hosts/mod.ts";
import { PLUGIN_ROOT } from "./sandbox.ts";

const MARKED_TABLE = /(<!-- generated: (\w+) -->\n)[^]*?(?=<!-- end -->)/g;

const code = (text) => `\`${text}\``;

/** `schema` is the JSON Schema of harness.yaml. */
export async function renderReference(schema): Promise<string> {
  const tables = {
    commands: [["Command", "Effect"], ...await commandRows()],
    keys: [["Key", "Meaning", "Default"], ...keyRows(schema, "", schema.$defs)],
    rules: [
      ["Rule", "Verdict", "The command would"],
      ...CATALOGUE.map(({ id, verdict, summary }) => [code(id), verdict, summary]),
    ],
    grants: [["Hook", "Hosts", "May start", "May also", "Seconds"], ...Object.values<Hook>(HOOKS).map(grantRow)],
  };
  return Deno.readTextFileSync(`${PLUGIN_ROOT}/docs/reference.md`)
    .replace(MARKED_TABLE, (_, marker, name) => `${marker}\n${markdownTable(tables[name])}\n\n`);
}

/** One row for each verb with its operands, then one for each of its options. */
async function commandRows() {
  const rows = [];
  for (const [name, { summary, load }] of Object.entries(VERBS)) {
    if (!summary) continue;
    const { usage, options = {} } = (await load()).verb;
    const operands = usage.map((form) => form.replace(/\[-[^\]]*\]|--.*/g, "").trim()).filter(Boolean);
    rows.push([[`**${code(name)}**`, operands.map(code).join(", ")].join(" ").trim(), summary]);
    for (const [option, { short, value, help }] of Object.entries(options)) {
      rows.push([`${short ? `${code(`-${short}`)}, ` : ""}${code(`--${option}${value ? ` ${value}` : ""}`)}`, help]);
    }
  }
  return rows;
}

/** The schema and all that it refers to or offers as alternatives. */
function variantsOf(schema, defs) {
  const inner = schema.$ref ? [defs[schema.$ref.split("/").at(-1)]] : schema.anyOf ?? [];
  return [schema, ...inner.flatMap((each) => variantsOf(each, defs))];
}

/** The rows for the keys below `path`. */
function keyRows(schema, path, defs) {
  return variantsOf(schema, defs).flatMap(({ items, properties, additionalProperties, required = [] }) => {
    if (items) return keyRows(items, `${path}[]`, defs);
    if (!properties) return additionalProperties ? keyRows(additionalProperties, `${path}.NAME`, defs) : [];
    return Object.entries(properties).flatMap(([name, key]) => {
      const keyPath = path ? `${path}.${name}` : name;
      const values = variantsOf(key, defs).find((each) => each.enum?.length > 1)?.enum;
      const meaning = key.description + (values ? ` (${values.map(code).join(", ")})` : "");
      const defaults = [key.default ?? []].flat().filter((value) => typeof value !== "object");
      return [
        [code(keyPath), meaning, required.includes(name) ? "required" : defaults.map(code).join(", ")],
        // The rows of `gates` stand for `entry.gates` too.
        ...keyPath.endsWith("entry.gates") ? [] : keyRows(key, keyPath, defs),
      ];
    });
  });
}

function grantRow(hook: Hook) {
  const hosts = HOSTS.filter((host) => hooksOf(host).some(([, each]) => each === hook));
  return [
    [hook.event, hook.tool ?? []].flat().join(", "),
    hosts.length === HOSTS.length ? "all" : hosts.map(({ name }) => name).join(", "),
    hook.run.join(", "),
    [hook.readsGitDir ? "read" : [], hook.run.includes("codex") ? "write" : []].flat().join(", "),
    String(hook.timeout),
  ];
}

/** A table as `deno fmt` lays it out. */
function markdownTable(rows: readonly (readonly string[])[]): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return [rows[0], widths.map((width) => "-".repeat(width)), ...rows.slice(1)]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`).join("\n");
}
