import assert from "assert";
import * as fc from "fast-check";
import { fillTemplate, hasPlaceholder } from "./template.ts";

function run(script) {
  const { stdout, stderr } = new Deno.Command("sh", { args: ["-c", script], cwd: "/" }).outputSync();
  assert.equal(new TextDecoder().decode(stderr), "");
  return new TextDecoder().decode(stdout).split("\0").slice(0, -1);
}

const PIECES = [..."a '\";$`\\*&|()\n設#{}", "$(echo no)", "{files}", "$HOME"];
const odd = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 6 }).map((pieces) => pieces.join(""));

Deno.test("each file stays one word, however the placeholder is quoted", async () => {
  const commands = [
    "printf '%s\\0' {files}",
    `printf '%s\\0' "{files}"`,
    "printf '%s\\0' '{files}'",
    "# it's a comment\nprintf '%s\\0' {files}",
    `: "$(echo ")")"; (printf '%s\\0' {files})`,
    `sh -c 'printf "%s\\0" {files}'`,
    `sh -ec "printf '%s\\0' {files}"`,
  ];
  await fc.assert(
    fc.property(fc.constantFrom(...commands), fc.array(odd, { minLength: 1, maxLength: 3 }), (command, files) => {
      assert.deepEqual(run(fillTemplate(command, { files })), files);
    }),
    { seed: 1, numRuns: 150 },
  );
});

Deno.test("a single value stays text inside a longer word", async () => {
  await fc.assert(
    fc.property(odd, (id) => {
      const script = fillTemplate(`printf '%s\\0' a/{id}.md "b {id}" 'c {id}'`, { id });
      assert.deepEqual(run(script), [`a/${id}.md`, `b ${id}`, `c ${id}`]);
    }),
    { seed: 1, numRuns: 40 },
  );
});

Deno.test("a file cannot pass for an option", () => {
  assert.deepEqual(run(fillTemplate("printf '%s\\0' {files}", { files: ["-rf", "@list"] })), ["./-rf", "./@list"]);
});

Deno.test("the shell's own braces are left alone", () => {
  const command = "echo ${files} {other} *.{a,b}; awk '{print}'";
  assert.equal(fillTemplate(command, { files: ["a"] }), command);
  assert.equal(hasPlaceholder(command, "files"), false);
});
