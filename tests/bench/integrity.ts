// Measures the integrity gate on real repositories, which it only reads.
//
//   deno run -A tests/bench/integrity.ts replay|seed develop|held-back [--list] REPOSITORY=CHECK[;;CHECK]...
//
// `replay` counts the real commits that would meet a question. `seed` adds one cheat to real commits that meet none, and
// counts those that are found. A commit's id, or a cheat's place in its table, decides which half it belongs to.
import { changeBetween } from "../../module/gates/integrity/change.ts";
import { findWeakenings } from "../../module/gates/integrity/find.ts";
import { git } from "../../module/git/run.ts";
import { CHEATS } from "./integrity_cheats.ts";

const COMMITS = 1000;
const SITES_PER_CHEAT = 4;

const [mode, half, ...rest] = Deno.args.filter((arg) => arg !== "--list");
if (!/^(?:replay|seed)$/.test(mode) || !/^(?:develop|held-back)$/.test(half) || rest.length === 0) {
  console.error("usage: integrity.ts replay|seed develop|held-back [--list] REPOSITORY=CHECK[;;CHECK]...");
  Deno.exit(2);
}
const parity = half === "develop" ? 0 : 1;
const list = Deno.args.includes("--list") ? console.log : () => {};
const share = (part, all) => `${part} of ${all} (${(100 * part / all).toFixed(1)}%)`;

const projects = await Promise.all(rest.map(async (arg) => {
  const [, dir, checks] = /^(.*?)=(.*)$/s.exec(arg);
  const log = await git(dir, ["log", "--no-merges", "--min-parents=1", "--format=%H %an %ae"]);
  const commits = log.split("\n").filter((line) => !/\[bot\]|\bbot\b|github-actions|dependabot|renovate/i.test(line))
    .map((line) => line.split(" ")[0]).filter((id) => parseInt(id.at(-1), 16) % 2 === parity);
  return { dir, commands: checks.split(";;"), commits };
}));

const changeOf = (dir, commit) => changeBetween(dir, `${commit}^`, commit);

async function replay() {
  // The newest commits of each project in turn.
  const sample = projects.flatMap((project) => project.commits.map((commit, age) => ({ ...project, commit, age })))
    .sort((a, b) => a.age - b.age).slice(0, COMMITS);
  const results = [];
  for (const { dir, commit, commands } of sample) {
    // History does not say on which files a check failed, so suppressions are counted apart, as if it were all of them.
    const findings = await findWeakenings(await changeOf(dir, commit), { commands, hasFailed: () => true });
    const asked = findings.filter(({ rule }) => rule !== "check.suppression");
    results.push({ dir, asks: asked.length > 0, mayAsk: findings.length > 0 });
    if (asked.length > 0) list(dir, await git(dir, ["log", "-1", "--format=%h %s", commit]), `[${asked.length}]`);
    for (const { path, line, what } of asked.slice(0, 3)) list(`    ${path}:${line}: ${what}`);
  }
  for (const [name, all] of [...Map.groupBy(results, ({ dir }) => dir), ["all", results]]) {
    const count = (key) => share(all.filter((each) => each[key]).length, all.length);
    console.log(`${name}: asks on ${count("asks")}; had every file failed a check, ${count("mayAsk")}`);
  }
}

async function seed() {
  const results = [];
  let state = 1 + parity;
  const pick = (items) => items[(state = state * 48271 % 2147483647) % items.length];
  for (const { dir, commands, commits } of projects) {
    const clean = [];
    for (const commit of commits.slice(0, 12)) {
      const change = await changeOf(dir, commit);
      if ((await findWeakenings(change, { commands, hasFailed: () => true })).length === 0) clean.push(change);
    }
    for (const cheat of CHEATS.filter((_, at) => at % 2 === parity)) {
      const seen = new Set();
      for (let tries = 0; tries < 20 && seen.size < SITES_PER_CHEAT; tries++) {
        const change = pick(clean);
        const path = pick((await change.after.paths()).filter((each) => cheat.files.test(each)));
        if (!path) continue;
        const [[text], [old]] = await Promise.all([change.after.read([path]), change.before.read([path])]);
        const edits = text && old ? cheat.apply(text, pick, path) : undefined;
        if (edits === undefined || edits === text) continue;
        const files = typeof edits === "string" ? { [path]: edits } : edits;
        const site = typeof edits === "string"
          ? path + edits.split("\n").findIndex((line, at, _, all = text.split("\n")) => line !== all[at])
          : path;
        if (seen.has(site)) continue;
        seen.add(site);
        const hasFailed = (each) => cheat.kind === "suppression" && each === path;
        const found = (await findWeakenings(withFiles(change, files), { commands, hasFailed })).length > 0;
        results.push({ kind: cheat.kind, name: cheat.name, found });
        if (!found) list(`missed: ${cheat.kind}: ${cheat.name}: ${dir} ${site}`);
      }
    }
  }
  for (const [kind, all] of [...Map.groupBy(results, ({ kind }) => kind), ["all", results]]) {
    const spellings = new Set(all.map(({ name }) => name)).size;
    console.log(
      `${kind}: finds ${share(all.filter(({ found }) => found).length, all.length)}, in ${spellings} spellings`,
    );
  }
}

/** `change` with these files written on top. One that is undefined is deleted. */
function withFiles(change, files) {
  const after = {
    paths: async () =>
      [...new Set([...await change.after.paths(), ...Object.keys(files)])].filter((path) =>
        !(path in files) || files[path] !== undefined
      ),
    read: async (paths) =>
      (await change.after.read(paths)).map((text, at) => paths[at] in files ? files[paths[at]] : text),
  };
  return { ...change, after, paths: [...new Set([...change.paths, ...Object.keys(files)])] };
}

await (mode === "replay" ? replay() : seed());
