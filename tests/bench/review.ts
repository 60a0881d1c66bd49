// A reviewed push of a 40-file branch, and what the review of a fix to one of its files sends.
import assert from "assert";
import { Agent } from "../support/hooks.ts";
import { answering, finding, found, project, PUSH, reviewFor, source } from "../support/review.ts";
import { Sandbox } from "../support/sandbox.ts";
import { bareScript } from "./fixtures.ts";
import { medians, ratio, type Row } from "./measure.ts";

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
  ];
}
