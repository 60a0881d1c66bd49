// A reviewed push of a 40-file branch, and what the review of a fix to one of its files sends; and a push's wait.
import assert from "assert";
import { readLog } from "../../module/marker/log.ts";
import { Store } from "../../module/marker/store.ts";
import { Agent } from "../support/hooks.ts";
import { addHosts, mockCodex } from "../support/hosts/run.ts";
import { answering, CLEAN, finding, found, project, PUSH, reviewFor, source } from "../support/review.ts";
import { Sandbox } from "../support/sandbox.ts";
import { bareScript } from "./fixtures.ts";
import { added, figure, median, medians, ratio, type Row } from "./measure.ts";

const SLOW_MS = 2000;

export async function bench(): Promise<Row[]> {
  using box = new Sandbox();
  const repo = await project(box);
  const agent = new Agent(repo);
  await repo.commit(Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`src/f${n}.ts`, source(`f${n}_`, 20)])));
  const first = await reviewFor(agent, found(finding("src/f7.ts")));
  await repo.commit({ "src/f7.ts": `check(session);\n${source("f7_", 20)}` });
  const second = await reviewFor(agent, answering("fixed"));

  const other = agent.call("Agent", { subagent_type: "Explore", prompt: "Look around" });
  const ms = await medians({
    bare: bareScript(repo),
    push: async () => assert.equal((await agent.bash(PUSH)).stdout, ""),
    launch: async () => assert.equal((await agent.send("PreToolUse", other)).stdout, ""),
  });
  const bytes = (text: string) => new TextEncoder().encode(text).length;
  return [
    ratio("a reviewed push of 40 files / bare Deno", ms.push, ms.bare, { atMost: 4 }),
    ratio("the review of a one-file fix / the first review", bytes(second), bytes(first), {
      atMost: 0.2,
      unit: "bytes",
    }),
    ratio("the launch of any other subagent / bare Deno", ms.launch, ms.bare),
    ...await sideBySide(),
  ];
}

/**
 * A push that needs a check and a review by the real Codex, whose model is a mock. Each takes about `SLOW_MS`. What the
 * hook takes beyond the slowest of them is its own: the times of the two come from the log, and a review's runs from
 * building the diff to recording the verdict.
 */
async function sideBySide(): Promise<Row[]> {
  using box = new Sandbox();
  await addHosts(box, "codex");
  const slowly = () => new Promise<string>((resolve) => setTimeout(resolve, SLOW_MS, CLEAN));
  await using _codex = mockCodex(box, { reviewer: slowly });
  const check = `{ name: test, on: push, run: sleep ${SLOW_MS / 1000} }`;
  const repo = await project(box, { review: `{ reviewer: codex }\nchecks: [${check}]` });
  const agent = new Agent(repo);
  const rows: Row[] = [];
  for (const [what, parts, lines] of [["a review", 1, 40], ["a review in 3 parts", 3, 2500]] as const) {
    const times = { push: [] as number[], slowest: [] as number[] };
    for (let round = 0; round < 7; round++) {
      const names = Array.from({ length: parts }, (_, n) => `p${parts}r${round}n${n}_`);
      await repo.commit(Object.fromEntries(names.map((name) => [`src/${name}.ts`, source(name, lines)])));
      const start = performance.now();
      assert.equal((await agent.bash(PUSH)).stdout, "");
      times.push.push(performance.now() - start);
      const log = [...readLog(new Store(`${repo.root}/.git/harness`, "bench"))];
      times.slowest.push(Math.max(...["check", "review"].map((name) => log.find(({ gate }) => gate === name)!.ms!)));
      await repo.git(...PUSH.split(" ").slice(1));
    }
    const name = `a push with a check and ${what}`;
    rows.push(
      ratio(`${name} / the model's time`, median(times.push), SLOW_MS),
      figure(`${name}, beyond the slowest of them`, median(added(times.push, times.slowest)), "ms", { atMost: 200 }),
    );
  }
  return rows;
}
