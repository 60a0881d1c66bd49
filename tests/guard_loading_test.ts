// The guard loads a family of rules only for the calls that it concerns. No rule may be out of reach because of that.

import assert from "assert";
import * as commandRules from "../module/gates/guard/command_rules.ts";
import { CATALOGUE } from "../module/gates/guard/catalogue.ts";
import { familiesFor } from "../module/gates/guard/families.ts";
import * as deletes from "../module/gates/guard/filesystem/delete.ts";
import * as hooks from "../module/gates/guard/git/hooks.ts";
import * as work from "../module/gates/guard/git/work.ts";
import { analyse } from "../module/shell/analyse.ts";
import { CONTEXT } from "./support/shell.ts";

/** An argument for each condition that families.ts puts on a program. */
const ARGS = "-f --delete --remove-files -delete drop a:b migrate core.hooksPath";

Deno.test("each program and git subcommand that a family has code for loads that family", async () => {
  for (
    const [family, commands] of [
      [deletes, Object.keys(deletes.PROGRAMS)],
      [work, Object.keys(work.SUBCOMMANDS).map((name) => `git ${name}`)],
      [hooks, Object.keys(hooks.SUBCOMMANDS).map((name) => `git ${name}`)],
    ]
  ) {
    for (const command of commands) {
      const [invocation] = (await analyse(`${command} ${ARGS}`, CONTEXT)).invocations;
      assert.ok((await Promise.all(familiesFor(invocation).map((load) => load()))).includes(family), command);
    }
  }
});

Deno.test("each rule of the tables is in the catalogue, whose patterns are all tried in guard_test.ts", () => {
  for (const rule of Object.values(commandRules).flat()) assert.ok(!rule.id || CATALOGUE.includes(rule), rule.id);
});
