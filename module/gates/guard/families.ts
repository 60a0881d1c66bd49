// Chooses the files of rules that a call needs. Most calls need none, and then none is loaded.

import { writtenPaths } from "../../shell/effects.ts";
import type { Invocation } from "../../shell/types.ts";
import { judgeByTable } from "./table.ts";
import type { CommandRule, Family } from "./types.ts";
import * as table from "./command_rules.ts";

export type Loader = () => Promise<Family>;

/** A family is loaded when any of these conditions holds. */
interface Entry {
  readonly load: Loader;
  /** The call matches a pattern of one of these rules. */
  readonly rules?: readonly CommandRule[];
  /** The call writes a file. */
  readonly writes?: boolean;
  /**
   * The call is of a program that the family judges in code; git's subcommands are spelt `git:name`. With
   * `program=text`, an argument must hold that text. A test compares these lists with the families' own tables.
   */
  readonly programs?: string;
}

/** The rules that need no code beside their patterns. */
const WORDS_ALONE = [...table.CLOUD_RULES, table.PUBLISH, table.ADMIN_MERGE];

const ENTRIES: readonly Entry[] = [
  {
    load: () => import("./git/work.ts"),
    programs: `git:reset git:checkout git:switch git:restore git:clean git:rm git:read-tree git:checkout-index bfg
      git:worktree git:submodule git:branch=- git:tag=- git:update-ref git:stash=drop git:stash=clear git:reflog git:gc
      git:prune git:filter-branch git:filter-repo git:mv=- git:apply=- git:fetch=: git:lfs=migrate`,
  },
  { load: () => import("./git/push.ts"), programs: "git:push git:send-pack" },
  {
    load: () => import("./git/hooks.ts"),
    rules: [table.DISABLE_HOOKS],
    programs: "git:commit git:push git:merge git:pull git:rebase git:am git:cherry-pick git:revert git:config=hooks",
  },
  {
    load: () => import("./filesystem/delete.ts"),
    programs: `rm unlink rimraf del-cli shred srm wipe find=-delete rsync=--del rsync=--remove tar=--rem gtar=--rem zip
      robocopy`,
  },
  {
    load: () => import("./harness.ts"),
    rules: table.HARNESS_RULES,
    writes: true,
    programs: "deno=setup deno=cli/main.ts deno=hooks/ claude claude-code codex copilot gemini gemini-cli",
  },
  {
    load: () => import("./filesystem/overwrite.ts"),
    writes: true,
    programs: "cp mv install ln dcfldd dc3dd trash-put",
  },
  { load: () => import("./filesystem/permissions.ts"), programs: "chmod chown chgrp setfacl chattr" },
  {
    load: () => import("./disk.ts"),
    rules: table.DISK_RULES,
    programs: "mkfs mke2fs mkswap mkdosfs mkntfs mkexfatfs newfs",
  },
  {
    load: () => import("./database.ts"),
    rules: table.DATABASE_RULES,
    programs:
      `psql pgcli mysql mycli mysqlsh mariadb sqlite sqlite3 litecli duckdb sqlcmd sqlplus invoke-sqlcmd usql cqlsh
      clickhouse clickhouse-client cockroach snowsql snow trino beeline cypher-shell bq turso wrangler mongo mongosh
      redis-cli valkey-cli keydb-cli influx prisma rails manage.py django-admin sail artisan symfony console typeorm
      mikro-orm flyway liquibase atlas supabase wp drush heroku=psql`,
  },
  { load: () => Promise.resolve({ judge: (call) => judgeByTable(call, WORDS_ALONE) }), rules: WORDS_ALONE },
  { load: () => import("./terraform.ts"), programs: "terraform=apply tofu=apply terragrunt=apply" },
  {
    load: () => import("./filesystem/scaffold.ts"),
    programs: ["create", ...Object.keys(table.GENERATORS)].map((name) => `${name}=-`).join(" "),
  },
  {
    load: () => import("./upload.ts"),
    programs:
      `curl wget http https xh scp rsync=: rclone aws=s3:// gsutil gcloud=gs:// s3cmd nc ncat netcat telnet ssh mail
      mailx mutt sendmail`,
  },
  {
    load: () => import("./container.ts"),
    rules: table.CONTAINER_RULES,
    programs: "docker podman nerdctl k3s microk8s minikube=kubectl colima=kubectl",
  },
  {
    load: () => import("./system.ts"),
    rules: table.SYSTEM_RULES,
    programs: "kill killall pkill taskkill stop-process crontab",
  },
  {
    load: () => import("./http.ts"),
    programs: "gh=api gh=delete glab=api glab=delete curl=-x curl=--request wget=--method http https xh",
  },
];

const PROGRAMS = ENTRIES.map(({ programs }) => programs?.split(/\s+/).map((entry) => entry.split("=")) ?? []);

export function familiesFor(call: Invocation): Loader[] {
  const { program, git, args } = call;
  const key = git ? `git:${git.command}` : program.replace(/^(mkfs|newfs|create)[._-].*/, "$1");
  const writesFile = writtenPaths(call).length > 0;
  function isCalled([name, text]: readonly string[]): boolean {
    return name === key && (!text || (git?.args ?? args).some((word) => word.text.toLowerCase().includes(text)));
  }
  return ENTRIES.filter(({ rules = [], writes }, at) =>
    writes && writesFile || PROGRAMS[at].some(isCalled) || judgeByTable(call, rules).length > 0
  ).map(({ load }) => load);
}
