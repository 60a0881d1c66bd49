// Changes each key of the schema, and looks for a change that loosens the policy without waiting for trust.
import assert from "assert";
import * as fc from "fast-check";
import { toJsonSchema } from "valibot-json-schema";
import { KEYS } from "../module/engine/keys.ts";
import { loosenings, parsePolicy } from "../module/engine/policy.ts";
import { globMatcher } from "../module/policy/globs.ts";
import { beforeTrust, changesNeedingTrust, underOrganisation } from "../module/policy/keys.ts";
import { policySchema } from "../module/policy/parse.ts";

const SCHEMA = toJsonSchema(policySchema(KEYS), { typeMode: "input", errorMode: "ignore" });
const TEXTS = ["src", "docs", "!src/b", "*.md"];
const FILES = ["src/a", "src/b", "src/c.md", "docs/a", "other"];

/** A schema without its references and alternatives. Of one item or a list, it is the list. */
function plain(schema) {
  if (schema.$ref) return plain(SCHEMA.$defs[schema.$ref.split("/").at(-1)]);
  return schema.anyOf ? plain(schema.anyOf.findLast(({ type }) => type !== "null")) : schema;
}

/** Values that the schema takes. The first one fills in every key below it. */
function valuesOf(any) {
  const schema = plain(any);
  if (schema.enum || "const" in schema) return schema.enum ?? [schema.const];
  if (schema.properties) {
    const filled = (keys, at) => Object.fromEntries(keys.map((key) => [key, valuesOf(schema.properties[key])[at]]));
    return [filled(Object.keys(schema.properties), 0), ...[0, 1].map((at) => filled(schema.required ?? [], at))];
  }
  if (schema.type === "object") {
    const [full, least] = valuesOf(schema.additionalProperties);
    return [{ src: full }, {}, { src: least }, { src: full, docs: least }, { src: full, docs: full }];
  }
  if (schema.type === "array") {
    const all = valuesOf(schema.items);
    return [...all.map((one) => [one]), ...all.slice(1).flatMap((one) => [[all[0], one], [one, all[0]]]), []];
  }
  const values = { string: TEXTS, boolean: [false, true], integer: [5, 1, 9], number: [5, 1, 9] }[schema.type];
  return values ?? assert.fail(`This test cannot make values for ${JSON.stringify(schema)}`);
}

/** Every place in `value`, with the values that could stand there. */
function placesIn(value, any, path = []) {
  const schema = plain(any);
  const below = schema.properties
    ? Object.entries(schema.properties)
    : Object.keys(typeof value === "object" ? value : {}).map((
      key,
    ) => [key, schema.items ?? schema.additionalProperties]);
  return [
    ...path.length > 0 ? [{ path, values: [undefined, ...valuesOf(schema)] }] : [],
    ...value === undefined ? [] : below.flatMap(([key, each]) => placesIn(value[key], each, [...path, key])),
  ];
}

function changed(value, [key, ...path], to) {
  const item = path.length > 0 ? changed(value[key], path, to) : to;
  return Array.isArray(value) ? value.with(key, item).filter((each) => each !== undefined) : { ...value, [key]: item };
}

/** Only the schema applies here, so that names need not exist. */
function compiled(input) {
  const parsed = parsePolicy(JSON.stringify(input));
  return parsed.policy ?? (parsed.meetsSchema ? parsed.rest : undefined);
}

/**
 * The oracle, which knows nothing of `needsTrust`. It lists what a policy demands of an agent and what it grants, for a
 * few files. Whatever it does not name, a future key too, is both: no change of it may be silent.
 */
function effectsOf(policy) {
  const [demands, grants] = [new Set(), new Set()];
  const demand = (...fact) => demands.add(JSON.stringify(fact));
  const grant = (...fact) => grants.add(JSON.stringify(fact));
  const pin = (...fact) => demand(...fact) && grant(...fact);
  const others = (where, rest) => Object.entries(rest).forEach((entry) => entry[1] !== undefined && pin(where, entry));
  const matched = (globs) => FILES.filter(globMatcher(globs));

  const { guard, secrets, context, permissions, format, checks, review, paths, personas, workflows, ...top } = policy;
  const {
    protected_branches = ["main", "master", "HEAD"],
    protected_paths = [],
    require_pull_request,
    off,
    rules,
    ...guardRest
  } = guard;
  const { allow_paths, ...secretsRest } = secrets;
  const { allow, deny, ...permissionsRest } = permissions;
  const { on = [], reviewer = "auto", block_at = "high", exclude = [], timeout = 600, ...reviewRest } = review ?? {};
  others("", { ...top, ...guardRest, ...secretsRest, ...permissionsRest, ...reviewRest, reviewer, timeout });
  for (const branch of protected_branches) demand("protect", branch);
  for (const file of matched(protected_paths)) demand("ask", file);
  if (require_pull_request) demand("pull request");
  for (const id of off) grant("off", id);
  for (const { id: _id, reason: _reason, verdict, ...rule } of rules) demand("confirm", rule) && demand(verdict, rule);
  for (const file of matched(allow_paths)) grant("unscanned", file);
  for (const path of context) demand("context", path);
  for (const command of allow) grant("approve", command);
  for (const command of deny) demand("refuse", command);
  for (const { files, ...formatter } of format) {
    grant(formatter) && matched(files).forEach((file) => pin(formatter, file));
  }
  for (const { name: _name, skipsActivate: _skips, files, on, ...check } of checks) {
    grant("check", check);
    for (const event of on) for (const file of files ? matched(files) : FILES) demand("check", check, event, file);
  }
  for (const event of on) demand("review", event);
  const levels = ["critical", "high", "medium", "low"];
  for (const level of levels.slice(0, levels.indexOf(block_at) + 1)) demand("block", level);
  for (const file of matched(exclude)) grant("unreviewed", file);

  const inSet = (name) => {
    const { include = [], exclude = [], ...rest } = paths[name] ?? {};
    others(name, rest);
    return matched(include).filter((file) => !matched(exclude).includes(file));
  };
  for (
    const [name, { default: isDefault, description: _text, permissions, entry, gates, ...rest }] of Object.entries(
      workflows,
    )
  ) {
    const { require_ticket, gates: entryGates, ...entryRest } = entry;
    others(name, { ...rest, ...entryRest });
    demand("workflow", name);
    for (const [what, isOn] of Object.entries({ isDefault, permissions, require_ticket })) if (isOn) demand(name, what);
    for (const [stage, steps] of [["entry", entryGates], ["exit", gates]]) {
      for (const [index, { when, optional, min_lines = 0, approve, ...step }] of steps.entries()) {
        const { skill, expect: _expect, max_blocks, ...powers } = step;
        const members = [step.agent ?? [], step.personas ?? []].flat().map((member) => personas[member]);
        others([name, skill, members], { ...powers, max_blocks: max_blocks === 5 ? undefined : max_blocks });
        for (const file of when ? when.flatMap(inSet) : FILES) {
          for (const lines of [0, 1, 2, 5, 6, 100, Infinity]) {
            if (lines >= min_lines) demand(name, stage, step, file, `${lines} lines`);
          }
          if (!optional) demand(name, stage, step, file, "required");
          if (approve === "user") demand(name, stage, step, file, "approved");
        }
        for (const later of steps.slice(index + 1)) {
          if (later.skill !== skill) demand(name, skill, "before", later.skill);
        }
      }
    }
  }
  return { demands, grants };
}

function loosened(old, next) {
  const [before, after] = [effectsOf(old), effectsOf(next)];
  const hadDefault = Object.values(old.workflows).some((each) => each.default);
  return [
    ...before.demands.difference(after.demands),
    ...after.grants.difference(before.grants),
    ...Object.keys(next.workflows).filter((name) => hadDefault && !old.workflows[name]),
  ];
}

function assertSafe(old, next) {
  const shown = JSON.stringify({ old, next }, (key, value) => key === "regex" ? undefined : value);
  const lines = loosenings(old, next);
  if (lines.length === 0) assert.deepEqual(loosened(old, next), [], `in force without trust: ${shown}`);
  for (const line of lines) assert.doesNotMatch(line, /undefined|\[object|regex/);
  assert.deepEqual(loosened(old, beforeTrust(KEYS, old, next)), [], `in force before trust: ${shown}`);
  const lost = effectsOf(old).demands.difference(effectsOf(underOrganisation(KEYS, old, next)).demands);
  // Where the organisation asks for no review, the repository chooses its reviewer and its time limit.
  const binding = [...lost].filter((fact) => old.review || !/^\["",\["(?:reviewer|timeout)"/.test(fact));
  assert.deepEqual(binding, [], `loosens an organisation's policy: ${shown}`);
  return lines.length;
}

/** Every key is filled in. The set "src" must not leave out all that it takes in, or no gate would ever be demanded. */
const FULL = changed(valuesOf(SCHEMA)[0], ["paths", "src", "exclude"], ["*.md"]);

Deno.test("no change of one key loosens a policy without trust", () => {
  const full = compiled(FULL);
  const places = placesIn(FULL, SCHEMA);
  assert.ok(places.some(({ path }) => path.join(".") === "workflows.src.entry.gates.0.output"));
  let [silent, waiting] = [0, 0];
  for (const { path, values } of places) {
    const versions = values.map((value) => compiled(changed(FULL, path, value))).filter(Boolean);
    assert.ok(versions.length > 0, path.join("."));
    for (const old of [full, ...versions]) for (const next of versions) assertSafe(old, next) ? waiting++ : silent++;
  }
  assert.ok(silent > 500 && waiting > 500, `${silent} silent, ${waiting} waiting`);
});

Deno.test("no run of changes loosens a policy without trust", async () => {
  const steps = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.noBias(fc.nat())), { minLength: 2, maxLength: 10 });
  await fc.assert(
    fc.property(steps, (picks) => {
      let input = FULL;
      for (const [place, value] of picks) {
        const places = placesIn(input, SCHEMA);
        const { path, values } = places[place % places.length];
        const next = changed(input, path, values[value % values.length]);
        const [before, after] = [compiled(input), compiled(next)];
        if (!after) continue;
        assertSafe(before, after);
        assertSafe(after, before);
        input = JSON.parse(JSON.stringify(next));
      }
    }),
    { seed: 4, numRuns: 80 },
  );
});

Deno.test("a key or a field that nobody classified waits for trust, and holds neither before it nor under an organisation", () => {
  const keys = { ...KEYS, toy: { schema: KEYS.context.schema } };
  const base = compiled({ checks: [{ name: "a", run: "b" }] });
  const [old, next] = [{ ...base, toy: ["a"] }, { ...base, toy: [], checks: [{ ...base.checks[0], dir: "x" }] }];
  assert.deepEqual(changesNeedingTrust(keys, old, next), ['sets checks.a.dir to "x"', 'changes toy from ["a"] to []']);
  assert.deepEqual([beforeTrust(keys, old, next).toy, underOrganisation(keys, old, next).toy], [["a"], ["a"]]);
});
