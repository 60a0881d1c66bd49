// Every built-in rule. The manual and the schema of `guard.off` are made from this list.

import * as table from "./command_rules.ts";
import { EDIT_RULES } from "./edit.ts";
import { RULES as FILESYSTEM_RULES } from "./filesystem/rules.ts";
import {
  DELETE_BRANCH,
  DELETE_REPOSITORY,
  FORCE,
  FORCE_PROTECTED,
  MIRROR,
  UNKNOWN_DESTINATION,
} from "./git/push_rules.ts";
import { RULES as GIT_RULES } from "./git/rules.ts";
import { familyOf, FORK_BOMB, LIMIT } from "./guard.ts";
import type { Rule } from "./types.ts";

export const CATALOGUE: readonly Rule[] = [
  ...Object.values(GIT_RULES),
  ...[FORCE, FORCE_PROTECTED, DELETE_BRANCH, UNKNOWN_DESTINATION, MIRROR, DELETE_REPOSITORY, table.ADMIN_MERGE],
  ...[table.SKIP_HOOKS, table.DISABLE_HOOKS],
  ...Object.values(FILESYSTEM_RULES),
  ...[table.DEVICE_WRITE, table.FORMAT, ...table.DISK_RULES],
  ...table.DATABASE_RULES,
  ...table.CLOUD_RULES,
  ...table.CONTAINER_RULES,
  ...[FORK_BOMB, ...table.SYSTEM_RULES, table.KILL_BY_NAME],
  ...[table.PUBLISH, table.SEND_SECRET],
  ...[...Object.values(EDIT_RULES), ...table.HARNESS_RULES, LIMIT],
];

export const FAMILIES: readonly string[] = [...new Set(CATALOGUE.map(familyOf))];

/** What `guard.off` takes: every family and rule but those by which Harness protects itself. */
export const SWITCHABLE: readonly string[] = [...FAMILIES, ...CATALOGUE.map(({ id }) => id)]
  .filter((name) => !/^harness(?:\.|$)/.test(name));
