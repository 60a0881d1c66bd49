import assert from "assert";
import { Sandbox, writeFiles } from "../../tests/support/sandbox.ts";
import { resolveSymlinks, runProjectCommand } from "./alias.ts";
import { readWorkFile } from "../git/worktree.ts";

const soon = () => ({ deadline: Date.now() + 60_000 });

Deno.test("a project's command gets its folder and variables, no stdin, and nothing of git's", async () => {
  using box = new Sandbox();
  const command =
    `pwd; echo "$A" >&2; cat; echo "\${GIT_CONFIG_PARAMETERS-none} \${GIT_PREFIX-none}"; exit 7 # it's done`;
  const { code, output } = await runProjectCommand(box.home, command, { ...soon(), env: { A: "it's $x" } });
  assert.deepEqual([code, output], [7, `${box.home}\nit's $x\nnone none\n`]);
});

Deno.test("a command may be longer than one argument can be", async () => {
  const { output } = await runProjectCommand("/", `x=${"a".repeat(500_000)}; echo \${#x}`, soon());
  assert.equal(output, "500000\n");
});

Deno.test("a command past its deadline has no exit code", async () => {
  assert.equal((await runProjectCommand("/", "sleep 600 & sleep 600", { deadline: Date.now() + 200 })).code, undefined);
});

Deno.test("a command that leaves a child behind still ends", async () => {
  assert.equal((await runProjectCommand("/", "sleep 600 & echo ok", soon())).output, "ok\n");
});

Deno.test("symlinks are resolved in folders, files and paths that do not exist yet", async () => {
  using box = new Sandbox();
  const { home } = box;
  writeFiles(home, { "src/a b.ts": "" });
  for (
    const [link, target] of [["docs", "src"], ["f", "docs/a b.ts"], ["new", `${home}/src/later`], ["loop", "loop"]]
  ) {
    Deno.symlinkSync(target, `${home}/${link}`);
  }
  assert.deepEqual(
    await resolveSymlinks(["docs/x/y", "f", "new", "loop"].map((path) => `${home}/${path}`).concat("/nowhere/x", "/")),
    ["src/x/y", "src/a b.ts", "src/later", "loop"].map((path) => `${home}/${path}`).concat("/nowhere/x", "/"),
  );
});

Deno.test("a work-tree file is read as it is, or the cause is named", async () => {
  using box = new Sandbox();
  const text = "<<<<<<< a\r\n日本語\nno end";
  writeFiles(box.home, { "-a": text, bom: "\uFEFFx", empty: "", utf16: "a\0b\0" });
  assert.deepEqual(
    await Promise.all(["-a", "bom", "empty", "absent"].map((path) => readWorkFile(box.home, path))),
    [text, "x", "", undefined],
  );
  await assert.rejects(readWorkFile(box.home, "utf16"), /not UTF-8/);
  await assert.rejects(readWorkFile(box.home, "-a", 4), /larger than/);
  await assert.rejects(readWorkFile(box.dir, "home"), /Cannot read "home"/);
});
