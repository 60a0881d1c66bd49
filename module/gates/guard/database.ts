import { shapeOf } from "../../shell/pattern.ts";
import { targetOf } from "../../shell/target.ts";
import { earlier } from "./earlier.ts";
import { destructiveStatement } from "./sql.ts";
import { type CommandRule, isRehearsal, judgeByTable } from "./table.ts";
import type { Call, Finding } from "./types.ts";
import { zoneOf } from "./zones.ts";

const NEXT = "Data cannot be brought back without a backup. Tell the user which database this is, and what would go.";

export const DROP: CommandRule = {
  id: "database.drop",
  verdict: "confirm",
  summary: "drop a database, table, collection, index or topic",
  next: NEXT,
  commands: [
    "dropdb|dropuser|pg_dropcluster|pg_resetwal",
    "mysqladmin|mariadb-admin ... drop",
    "pg_restore -c|--clean -d|--dbname",
    "mongorestore|mongoimport --drop",
    "kafka-topics|kafka-topics.sh --delete",
    "kafka-delete-records|kafka-delete-records.sh",
    "rpk topic delete",
    "nats stream|kv|object rm|del|delete|purge",
    "rabbitmqadmin delete|purge",
    "rabbitmqctl reset|force_reset|delete_vhost|delete_queue|purge_queue",
    "influx delete",
    "influx bucket|org delete",
    "cbt deletetable|deleteinstance|deleteallrows",
  ],
};

const WIPE: CommandRule = {
  id: "database.wipe",
  verdict: "confirm",
  summary: "delete or overwrite every row or key",
  next: NEXT,
  commands: [
    "redis-cli|valkey-cli|keydb-cli flushall|flushdb",
    "redis-cli|valkey-cli|keydb-cli call * flushall|flushdb --cluster",
    "redis-cli|valkey-cli|keydb-cli shutdown nosave",
    "etcdctl del --prefix|--from-key",
    "nodetool truncate*",
  ],
};

const RAILS =
  "db:drop*|db:reset*|db:purge*|db:truncate_all|db:schema:load|db:structure:load|db:migrate:reset|db:seed:replant";

const RESET: CommandRule = {
  id: "database.reset",
  verdict: "confirm",
  summary: "reset the application's database",
  next: NEXT,
  commands: [
    "prisma migrate reset",
    "prisma db push --force-reset|--accept-data-loss",
    "npm|pnpm|yarn|bun ... db:reset|db:drop|db:wipe",
    "pnpm|yarn|bun prisma migrate reset",
    `rails|rake ... ${RAILS}`,
    `bundle exec rails|rake ... ${RAILS}`,
    "manage.py|django-admin flush|reset_db|reset_schema",
    "python*|py *manage.py flush|reset_db|reset_schema",
    "python*|py *manage.py migrate * zero",
    "php|sail *artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe",
    "artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe",
    "php|symfony|console ... doctrine:database:drop|doctrine:schema:drop",
    "mix ecto.drop|ecto.reset",
    "sequelize|sequelize-cli db:drop|db:migrate:undo:all",
    "typeorm|mikro-orm schema:drop|schema:fresh|migration:fresh",
    "knex migrate:rollback --all",
    "drizzle-kit push --force",
    "alembic downgrade base",
    "flyway ... clean",
    "liquibase dropAll|drop-all",
    "diesel|sqlx database|db reset|drop",
    "dbmate|migrate drop",
    "goose ... reset",
    "atlas schema clean",
    "dotnet ef database drop",
    "supabase db reset",
    "wp db reset|drop|clean",
    "drush sql-drop|sql:drop",
  ],
};

export const DATABASE_RULES: readonly CommandRule[] = [DROP, WIPE, RESET];

const MONGO_DROP = /\.\s*(?:dropDatabase|drop|dropAllUsers)\s*\(|\b(?:dropDatabase|drop)\s*:/;
const MONGO_WIPE = /\.\s*(?:deleteMany|remove)\s*\(\s*(?:\{\s*\}\s*)?[,)]|\.\s*updateMany\s*\(\s*\{\s*\}/;

/** Each argument without its option, what the line feeds the client, and what it has put in a file that is named. */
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
    const code = scriptsOf(call).join("\n").replace(/\[\s*["'](\w+)["']\s*\]/g, ".$1").replace(
      /"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?/g,
      '""',
    );
    return [...MONGO_DROP.test(code) ? [{ rule: DROP }] : [], ...MONGO_WIPE.test(code) ? [{ rule: WIPE }] : []];
  }
  // Task runners come here for a task's name, and their arguments are no SQL.
  if (/^(?:npm|pnpm|yarn|bun|python[\d.]*|py|php)$/.test(program)) return [];
  return scriptsOf(call).flatMap((script) => {
    const statement = destructiveStatement(script, /^(?:my|maria|clickhouse|bq)/.test(program));
    return statement ? { rule: statement.kind === "drop" ? DROP : WIPE, effect: `run ${statement.name}` } : [];
  });
}

export function judge(call: Call): Finding[] {
  if (isThrowaway(call) || isRehearsal(shapeOf(call.args))) return [];
  return [...judgeByTable(call, DATABASE_RULES), ...judgeScripts(call)];
}
