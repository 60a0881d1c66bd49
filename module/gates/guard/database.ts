import { splitArguments } from "../../shell/pattern.ts";
import { targetOf } from "../../shell/target.ts";
import { DATABASE_RULES, DROP, WIPE } from "./command_rules.ts";
import { earlier } from "./earlier.ts";
import { destructiveStatement } from "./sql.ts";
import { isDryRun, judgeByTable } from "./table.ts";
import type { Call, Finding } from "./types.ts";
import { zoneOf } from "./zones.ts";

const STRING = /"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?/g;
const MONGO_DROP = /\.\s*(?:dropDatabase|drop|dropAllUsers)\s*\(|\b(?:dropDatabase|drop)\s*:/;
const MONGO_WIPE = /\.\s*(?:deleteMany|remove)\s*\(\s*(?:\{\s*\}\s*)?[,)]|\.\s*updateMany\s*\(\s*\{\s*\}/;

/** The texts that a client may run: its arguments, its input, and what the line wrote to a file that it names. */
function scriptsOf(call: Call): string[] {
  const { args, stdin } = call;
  const writers = earlier(call).filter(({ redirects }) =>
    redirects.some(({ target }) => args.some(({ text }) => text === target.text))
  );
  const written = writers.flatMap((writer) => writer.stdin ?? writer.args);
  return [...args, ...(stdin ? [stdin] : []), ...written].map(({ text }) =>
    text.replace(/^(?:--[\w-]+=|-[ceqQ](?=.))/, "")
  );
}

/** A database in memory or in a temporary file, or one that a test run owns. */
function isThrowaway({ program, args, cwd, env, context }: Call): boolean {
  if (["RAILS_ENV", "MIX_ENV", "APP_ENV", "NODE_ENV"].some((name) => env.get(name)?.text === "test")) return true;
  if (args.some(({ text }) => /^(?:RAILS_ENV=test|--env=test(?:ing)?)$/.test(text))) return true;
  const file = /^(?:sqlite3?|duckdb)$/.test(program) ? args.find(({ text }) => !text.startsWith("-")) : undefined;
  const path = file && !/\s/.test(file.text) ? targetOf(file, cwd)?.base : undefined;
  return file?.text === ":memory:" || (path !== undefined && zoneOf(path, context) === "temp");
}

function judgeScripts(call: Call): Finding[] {
  const { program, args, stdin } = call;
  if (/^(?:redis|valkey|keydb)-cli$/.test(program)) {
    const deletesListed = args.some(({ text }) => /^(?:del|unlink)$/i.test(text)) &&
      args.some(({ listedBy }) => listedBy);
    const flushes = /^[ \t]*flush(?:all|db)\b/im.test(stdin?.text ?? "") ||
      args.some(({ text }) => /call\(\s*.flush(?:all|db)/i.test(text));
    return deletesListed || flushes ? [{ rule: WIPE }] : [];
  }
  if (/^mongo(?:sh)?$/.test(program)) {
    const code = scriptsOf(call).join("\n").replace(/\[\s*["'](\w+)["']\s*\]/g, ".$1").replace(STRING, '""');
    return [...MONGO_DROP.test(code) ? [{ rule: DROP }] : [], ...MONGO_WIPE.test(code) ? [{ rule: WIPE }] : []];
  }
  // The arguments of a task runner are no SQL.
  if (/^(?:npm|pnpm|yarn|bun|python[\d.]*|py|php)$/.test(program)) return [];
  return scriptsOf(call).flatMap((script) => {
    const statement = destructiveStatement(script, /^(?:my|maria|clickhouse|bq)/.test(program));
    return statement ? { rule: statement.kind === "drop" ? DROP : WIPE, effect: `run ${statement.name}` } : [];
  });
}

export function judge(call: Call): Finding[] {
  if (isThrowaway(call) || isDryRun(splitArguments(call.args))) return [];
  return [...judgeByTable(call, DATABASE_RULES), ...judgeScripts(call)];
}
