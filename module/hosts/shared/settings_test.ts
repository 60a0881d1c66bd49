import assert from "assert";
import * as fc from "fast-check";
import { parse } from "jsonc-parser";
import { applySettings, revertChanges } from "./settings.ts";

const SETTINGS = [
  { path: ["plugins", "harness"], value: true },
  { path: ["markets", "harness", "source"], value: { path: "/a b" } },
  { path: ["permissions", "allow"], value: "log", inList: true },
  { path: ["permissions", "allow"], value: "diff", inList: true },
];

function assertRoundTrip(original: string | undefined) {
  const { text, changes } = applySettings(original, SETTINGS, "s.json");
  const errors: never[] = [];
  const { plugins, markets, permissions } = parse(text.replace(/^\uFEFF/, ""), errors, { allowTrailingComma: true });
  assert.deepEqual(errors, []);
  assert.equal(plugins.harness, true);
  assert.equal(markets.harness.source.path, "/a b");
  assert.ok(permissions.allow.includes("log") && permissions.allow.includes("diff"));
  assert.deepEqual(applySettings(text, SETTINGS, "s.json"), { text, changes: [] });
  assert.equal(revertChanges(text, JSON.parse(JSON.stringify(changes)), "s.json"), original);
}

Deno.test("changes are made once, and taken back byte for byte", () => {
  for (
    const original of [
      undefined,
      "",
      "\uFEFF",
      " \r\n",
      "// nothing yet",
      "{}",
      "{ }\n",
      "{\n}\n",
      "{ /* empty */ }",
      "{\n  // empty\n}",
      '{"a":1}',
      '{ "a": 1, }',
      '{ "a": 1,\n  "b": 2 }',
      '{\n  "a": 1, // why\n}',
      '{\n  "a": 1 // why\n\n}',
      '{\r\n\t"a": 1  \r\n}\r\n',
      '{\r  "a": 1\r}',
      '{\n  "permissions": { "allow": [] }\n}',
      '{\n  "permissions": {\n    "allow": [ "log" /* mine */ ]\n  }\n}',
      '{\n  "permissions": {\n    "allow": [\n      // "x"\n    ]\n  }\n}',
      '{ "plugins": { "harness": false }, "markets": { "harness": { "source": {"url":  "x"} } } }',
      '{ "plugins": { "a": true }, "plugins": { "b": true } }',
    ]
  ) assertRoundTrip(original);
});

Deno.test("any settings, however laid out, survive the round trip", async () => {
  const settings = fc.record({
    env: fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 })),
    plugins: fc.dictionary(fc.constantFrom("harness", "other"), fc.boolean()),
    permissions: fc.record({ allow: fc.array(fc.constantFrom("log", "ls")), deny: fc.constant([]) }, {
      requiredKeys: [],
    }),
  }, { requiredKeys: [] });
  const layout = [fc.constantFrom("", "  ", "    ", "\t"), fc.constantFrom("\n", "\r\n", " // c\n", "\n\n")] as const;
  await fc.assert(
    fc.property(settings, ...layout, fc.constantFrom("", "\uFEFF"), (value, indent, eol, bom) => {
      assertRoundTrip(bom + JSON.stringify(value, null, indent).replaceAll("\n", eol));
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("additions follow the file's layout, and a comment stays on its line", () => {
  const original = '{\n\t"permissions": { "allow": ["ls"] },\n\t"a": 1 // why\n}\n';
  assert.equal(
    applySettings(original, [SETTINGS[0], SETTINGS[2]], "s.json").text,
    '{\n\t"permissions": { "allow": ["ls", "log"] },\n\t"a": 1, // why\n\t"plugins": {\n\t\t"harness": true\n\t}\n}\n',
  );
});

Deno.test("taking back keeps what the user has added or changed since", () => {
  const { text, changes } = applySettings("{}", SETTINGS, "s.json");
  const edited = text.replace('"diff"', '"diff",\n      "mine"').replace('"/a b"', '"/elsewhere"')
    .replace('"harness": true', '// keep me\n    "harness": true');
  const rest = revertChanges(edited, changes, "s.json")!;
  assert.deepEqual(parse(rest), {
    plugins: {},
    markets: { harness: { source: { path: "/elsewhere" } } },
    permissions: { allow: ["mine"] },
  });
  assert.match(rest, /keep me/);
});

Deno.test("taking back works after the host has rewritten the file", () => {
  const { text, changes } = applySettings('{"a": 1}', SETTINGS, "s.json");
  const rewritten = JSON.stringify({ ...JSON.parse(text), z: 2 }, null, 2);
  assert.equal(revertChanges(rewritten, changes, "s.json"), '{\n  "a": 1,\n  "z": 2\n}');
});

Deno.test("a file that is wrong is refused with its line", () => {
  for (
    const [text, message] of [
      ['{\r\n  "a": 1\r\n  "b": 2\r\n}', /s\.json:3: .*comma expected/],
      ["\n[]", /s\.json:2: it must hold a JSON object/],
      ['{\n  "permissions": {\n    "allow": "ls"\n  }\n}', /s\.json:3: "permissions\.allow" must be an array/],
      ['{\n  "plugins": null\n}', /s\.json:2: "plugins" must be an object/],
      [`{"a": ${"[".repeat(100_000)}`, /s\.json:1: it nests more than 100/],
    ] as const
  ) assert.throws(() => applySettings(text, SETTINGS, "s.json"), message);
});
