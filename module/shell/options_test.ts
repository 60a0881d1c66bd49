import assert from "assert";
import * as fc from "fast-check";
import { type OptionStyle, parseOptions } from "./options.ts";
import { literal, unknown } from "./word.ts";

const SPEC = "f|force force-with-lease=? m|message= n|no-verify u|untracked=? a|all";

function read(line: string, style?: OptionStyle) {
  const { given, operands } = parseOptions(line.split(" ").map(literal), SPEC, style);
  const options = given.map(({ name, value }) => value ? `${name}=${value.text}` : name);
  return [...options, "|", ...operands.map((word) => word.text)].join(" ");
}

Deno.test("clusters end at the first option that takes a value", () => {
  assert.equal(read("-anm wip x"), "a n m=wip | x");
  assert.equal(read("-mnew -uno -u x"), "m=new u=no u | x");
  assert.equal(read("-m --no-verify"), "m=--no-verify |");
});

Deno.test("a long option may be cut short where that is unambiguous", () => {
  assert.equal(read("--mess=a --no-verif --force --forc"), "m=a n f forc |");
  assert.equal(read("--mess a", { exact: true }), "mess | a");
});

Deno.test("options end at -- or, where asked, at the first operand", () => {
  assert.equal(read("x -f - -- -a"), "f | x - -a");
  assert.equal(read("-f x -a -- y", { stopAtOperand: true }), "f | x -a -- y");
  assert.equal(parseOptions(["a", "--", "b"].map(literal), "").dashDash, 1);
});

Deno.test("the last of an option and its negation wins", () => {
  const has = (line: string, name: string) =>
    parseOptions(line.split(" ").map(literal), SPEC, { negation: true }).has(name);
  assert.deepEqual([has("-f --no-force", "force"), has("--no-force -f", "force")], [false, true]);
  assert.deepEqual([has("-n --verify", "no-verify"), has("--verify -n", "no-verify")], [false, true]);
});

Deno.test("single-dash long options form no clusters", () => {
  assert.equal(read("-force -message a -all=false", { singleDashLong: true }), "f m=a a=false |");
});

Deno.test("an unknown word is an operand, and an unknown value stays unknown", () => {
  const options = parseOptions([unknown("$x"), { text: "--message=a$y", known: false, prefix: "--message=a" }], SPEC);
  assert.deepEqual(options.operands, [unknown("$x")]);
  assert.deepEqual(options.value("message"), { text: "a$y", known: false, prefix: "a" });
});

Deno.test("any text is a value after its option, and an operand after --", async () => {
  await fc.assert(
    fc.property(fc.string(), fc.array(fc.string()), (value, rest) => {
      const options = parseOptions(["-m", value, "--", ...rest].map(literal), SPEC);
      assert.deepEqual([options.values("m"), options.operands], [[literal(value)], rest.map(literal)]);
    }),
    { seed: 1 },
  );
});
