// A run as Harness 0.1.0 stored it, with FNV fingerprints.
import assert from "assert";
import { Sandbox } from "./support/sandbox.ts";
import { exitGates, gateStates, project, Worker } from "./support/workflow.ts";

const POLICY = exitGates(
  '{ skill: notes, verify: "test -s {artifact}" }',
  '{ skill: tidy, when: impl, reads: notes, verify: "true" }',
  '{ skill: last, verify: "true" }',
);

/** What 0.1.0 wrote once "notes" and "tidy" had passed on a change of src/a.ts to "2". */
const STORED = {
  id: "319b0cf2",
  workflow: "work",
  chosen: false,
  changes: [{
    path: "src/a.ts",
    before: "100644 cc798ff50da9473effe8bdb31c8c120fe42b61e3",
    after: "100644 0cfbf08886fca9a91cb753ec8734c84fcbe52c9f",
  }],
  gates: {
    notes: {
      blocks: 0,
      rejections: 0,
      result: {
        kind: "passed",
        saw: { gate: "806bf0ec2338842e", files: "ca9e96c0aed2890a", read: "" },
        source: "/nonexistent/notes.md",
        artifact: { file: "workflow/319b0cf2/session-1/notes.md", fingerprint: "76fb1820fa7f88c6" },
      },
    },
    tidy: {
      blocks: 0,
      rejections: 0,
      result: {
        kind: "passed",
        saw: { gate: "37797664e1e123ac", files: "ca9e96c0aed2890a", read: "76fb1820fa7f88c6" },
      },
    },
    last: { blocks: 1, rejections: 0 },
  },
  working: true,
  turnBlocks: 3,
};
const TOKEN_OF_LAST = "17598071";

Deno.test("a run of 0.1.0 keeps its passes and tokens, and a later change still reopens a gate", async () => {
  using box = new Sandbox();
  const repo = await project(box, POLICY);
  repo.write({ "src/a.ts": "2\n" });
  // That release wrote its snapshots to the user's object store.
  await repo.git("add", "-A");
  const seen = { head: await repo.git("rev-parse", "HEAD"), tree: await repo.git("write-tree"), at: Date.now() };
  await repo.git("reset", "-q");
  const marker = { version: 1, kind: "workflow", subject: "main", at: new Date().toISOString() };
  repo.write({
    ".git/harness/kept/workflow/main.json": JSON.stringify({ ...marker, data: { ...STORED, seen } }),
    [`.git/harness/files/${STORED.gates.notes.result.artifact.file}`]: "Notes\n",
  });
  assert.deepEqual(await gateStates(repo), { notes: "passed", tidy: "passed", last: "open" });

  const agent = await Worker.on(repo);
  const { gates } = JSON.parse(repo.read(".git/harness/kept/workflow/main.json")).data;
  assert.match(gates.tidy.result.saw.files, /^[0-9a-f]{64}$/);
  await agent.must(`harness gate pass last ${TOKEN_OF_LAST}`);
  assert.equal((await agent.stop()).stdout, "");
  await agent.write("src/a.ts", "3\n");
  assert.match((await agent.stop()).text, /open again, since files have changed/);
});
