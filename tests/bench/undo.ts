// What undo adds to a call of an unknown program, in the hooks before and after it together.
import assert from "assert";
import { adopt, Agent, harness } from "../support/hooks.ts";
import { ModuleHost } from "../support/resident.ts";
import { type Repo, Sandbox } from "../support/sandbox.ts";
import { largeRepo } from "./fixtures.ts";
import { added, figure, median, ratio, type Row, samples, type Variant } from "./measure.ts";

const INPUT = { command: "npm test" };

export async function bench(): Promise<Row[]> {
  return [...await atSize(1000), ...await atSize(50_000)];
}

/** A project with an edit, a new file, a `.env` and installed packages. */
async function workingProject(box: Sandbox, files: number, undo: boolean): Promise<Repo> {
  const repo = await largeRepo(box, { files, markers: 0, logLines: 0 });
  repo.write({ ".gitignore": ".env\nnode_modules/\n" });
  await adopt(repo, `undo: ${undo}\n`);
  repo.write({ "README.md": "edited\n", "notes.txt": "new\n", ".env": "PORT=1\n", "node_modules/a/index.js": "" });
  return repo;
}

async function cold(repo: Repo, effect?: () => void): Promise<void> {
  const agent = new Agent(repo);
  const call = agent.call("Bash", INPUT);
  assert.equal((await agent.send("PreToolUse", call)).stdout, "");
  effect?.();
  assert.equal((await agent.send("PostToolUse", call)).stdout, "");
}

async function resident(host: ModuleHost): Promise<void> {
  let sent = {};
  assert.equal((await host.before("Bash", INPUT, (call) => host.agent.send("PreToolUse", sent = call))).stdout, "");
  assert.equal((await host.after(sent)).stdout, "");
}

async function atSize(files: number): Promise<Row[]> {
  using onBox = new Sandbox();
  using offBox = new Sandbox();
  const [on, off] = [await workingProject(onBox, files, true), await workingProject(offBox, files, false)];
  await using onHost = new ModuleHost(on);
  await using offHost = new ModuleHost(off);
  const started = performance.now();
  await cold(on);
  const first = performance.now() - started;

  const edit = (repo: Repo) => repo.write({ "notes.txt": crypto.randomUUID() });
  const afterEdit = (repo: Repo): Variant => ({ prepare: () => edit(repo), run: () => cold(repo) });
  const ms = await samples({
    status: () => on.git("status"),
    residentOn: () => resident(onHost),
    residentOff: () => resident(offHost),
    coldOn: () => cold(on),
    coldOff: () => cold(off),
    editedOn: afterEdit(on),
    changingOn: () => cold(on, () => edit(on)),
  });
  const { stdout } = await harness(on, ["undo", "--list"]);
  assert.match(stdout, /1 changed +npm test/);

  const status = median(ms.status);
  const row = (name: string, times: number[], baseline: number[]): Row =>
    ratio(`${files} files: ${name} / git status`, median(added(times, baseline)), status, { atMost: 1.5 });
  return [
    row("added to a call, with the worker", ms.residentOn, ms.residentOff),
    row("added to a call, in a cold hook", ms.coldOn, ms.coldOff),
    row("the same, with an edit to save first", ms.editedOn, ms.coldOff),
    row("the same, when the call changes a file", ms.changingOn, ms.coldOff),
    figure(`${files} files: the first call in a work tree`, first, "ms"),
  ];
}
