// Every built-in rule. This loads all the families, so hooks that judge a command must not import it.

import { CLOUD_RULES } from "./cloud.ts";
import { CONTAINER_RULES } from "./container.ts";
import { DATABASE_RULES } from "./database.ts";
import { DEVICE_WRITE, DISK_RULES, FORMAT } from "./disk_rules.ts";
import { EDIT_RULES } from "./edit.ts";
import { RULES as FILESYSTEM_RULES } from "./filesystem/rules.ts";
import { HOOK_RULES } from "./git/hooks.ts";
import {
  DELETE_BRANCH,
  DELETE_REPOSITORY,
  FORCE,
  FORCE_PROTECTED,
  MIRROR,
  UNKNOWN_DESTINATION,
} from "./git/push_rules.ts";
import { RULES as GIT_RULES } from "./git/rules.ts";
import { FORK_BOMB, LIMIT } from "./guard.ts";
import { HARNESS_RULES } from "./harness.ts";
import { SYSTEM_RULES } from "./system.ts";
import type { Rule } from "./types.ts";
import { familyOf } from "./wording.ts";

export const CATALOGUE: readonly Rule[] = [
  ...Object.values(GIT_RULES),
  ...[FORCE, FORCE_PROTECTED, DELETE_BRANCH, UNKNOWN_DESTINATION, MIRROR, DELETE_REPOSITORY],
  ...HOOK_RULES,
  ...Object.values(FILESYSTEM_RULES),
  ...[DEVICE_WRITE, FORMAT, ...DISK_RULES],
  ...DATABASE_RULES,
  ...CLOUD_RULES,
  ...CONTAINER_RULES,
  ...[FORK_BOMB, ...SYSTEM_RULES],
  ...[...Object.values(EDIT_RULES), ...HARNESS_RULES, LIMIT],
];

export const FAMILIES: readonly string[] = [...new Set(CATALOGUE.map(familyOf))];

/** What `guard.off` takes: every family and rule but those by which Harness protects itself. */
export const SWITCHABLE: readonly string[] = [...FAMILIES, ...CATALOGUE.map(({ id }) => id)]
  .filter((name) => !/^harness(?:\.|$)/.test(name));
