import assert from "assert";
import { callsOf, expectCalls, showWord } from "../../tests/support/shell.ts";
import type { Invocation } from "./types.ts";

function subcommand({ git }: Invocation) {
  return [git?.command, ...git?.args.map(showWord) ?? []].join(" ");
}

Deno.test("global options and aliases are taken off", () =>
  expectCalls("git", {
    "git -P -c a.b=c --git-dir .git reset --hard": "reset --hard",
    "/usr/lib/git-core/git-reset --hard": "reset --hard",
    "git --help reset": "help reset",
    "git $verb x": " x",
    "git -c alias.a='b \"x y\"' -c alias.b='-p commit -m' a z": "commit -m [x y] z",
    "git -c alias.status=reset status": "status",
    "git -c alias.a=b -c alias.b=a a": "a",
    "git -c alias.a='!git clean' a -f": "a -f; clean -f",
    "git config alias.a reset && git a": "config alias.a reset; reset",
  }, subcommand));

Deno.test("the place is where git would run, or unknown", () =>
  expectCalls("git", {
    "git -C a -C ../b status": "/code/app/b undefined undefined",
    "GIT_DIR=g git -C /r --work-tree=w status": "/r /r/g /r/w",
    "git -C $d status": "undefined undefined undefined",
    "git --git-dir=$d status": "undefined undefined undefined",
  }, ({ git }) => `${git?.dir} ${git?.gitDir} ${git?.workTree}`));

Deno.test("config comes from options and the environment", () =>
  expectCalls("git", {
    "git -c Core.HooksPath=/X -c remote.Up.mirror push": "core.hookspath,/X,remote.Up.mirror,true",
    "V=1 git --config-env=a.b=V push": "a.b,1",
    "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=a.B GIT_CONFIG_VALUE_0=1 git push": "a.b,1",
    "GIT_CONFIG_PARAMETERS=\"'a.b=1' 'c.d'='2'\" git push": "a.b,1,c.d,2",
  }, ({ git }) => [...git?.config ?? []]));

Deno.test("configured aliases are asked for only when a word is no git command", async () => {
  const asked: string[] = [];
  function gitAlias(_: string, name: string) {
    asked.push(name);
    return Promise.resolve("reset --hard");
  }
  const calls = await callsOf("git", "git status; git undo x", { gitAlias });
  assert.deepEqual([asked, calls.map(subcommand)], [["undo"], ["status", "reset --hard x"]]);
});
