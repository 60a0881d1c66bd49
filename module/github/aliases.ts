import { parse } from "yaml";
import { isFields } from "../core/json.ts";
import type { Word } from "../shell/types.ts";
import { ghText } from "./gh.ts";

/** The variables that choose gh's settings folder. */
const LOCATIONS = ["GH_CONFIG_DIR", "XDG_CONFIG_HOME", "HOME"];

/** gh's aliases, for a call with `env`. A gh that is missing or cannot read its settings would run none. */
export async function readAliases(env: ReadonlyMap<string, Word>, deadline: number): Promise<Map<string, string>> {
  const given = [...env].filter(([name, { known }]) => known && LOCATIONS.includes(name));
  const variables = Object.fromEntries(given.map(([name, { text }]) => [name, text]));
  const answer = await ghText(["alias", "list"], { repository: { root: "/" }, deadline }, variables);
  if (answer.kind === "could-not-run" && answer.cause.endsWith("timed out")) throw new Error(answer.cause);
  if (answer.kind === "could-not-run") return new Map();
  // Older releases print a table in place of YAML.
  const rows = [...answer.value.matchAll(/^([\w-]+):\t(.*)/gm)].map(([, name, text]) => [name, text]);
  const aliases = rows.length > 0 ? Object.fromEntries(rows) : parse(answer.value, { schema: "failsafe" });
  return new Map(Object.entries(isFields(aliases) ? aliases : {}).map(([name, text]) => [name, String(text)]));
}
