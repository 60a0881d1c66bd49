// A project with uncommitted work, and scripts that the guard cannot see into.
import assert from "assert";
import { Agent, type AgentOptions, harness } from "./hooks.ts";
import type { Repo, Sandbox } from "./sandbox.ts";

/** One committed file is edited, one is new, and `.env` and a database are ignored. */
export async function project(box: Sandbox, options?: AgentOptions) {
  const repo = await box.repo({
    ".gitignore": ".env\n*.db\ndist/\nlib/\nnode_modules/\n*.log\n",
    "README.md": "# Project\n",
    "src/app.ts": "committed\n",
  });
  repo.write({ "src/app.ts": "edited\n", "notes.txt": "notes\n", ".env": "PORT=1\n", "dev.db": "rows\0" });
  return { repo, agent: new Agent(repo, options) };
}

/** Installs `script` as a program outside the project, and gives its name. */
export function tool(box: Sandbox, script: string, name = "tool") {
  Deno.writeTextFileSync(`${box.dir}/bin/${name}`, `#!/bin/sh\nset -e\n${script}\n`, { mode: 0o755 });
  return name;
}

/** Has the agent run `script` as an unknown program, and gives the answer of the hook after it. */
export async function runTool(agent: Agent, script: string) {
  const { before, result, after } = await agent.run(tool(agent.place.box, script));
  assert.equal(before.stdout, "");
  assert.equal(result!.code, 0, result!.stderr);
  return after!;
}

/** Runs `harness undo` as the user, and gives what it printed. */
export async function undo(repo: Pick<Repo, "box" | "root">, ...args: string[]) {
  const { code, stdout, stderr } = await harness(repo, ["undo", ...args]);
  assert.deepEqual({ code, stderr }, { code: 0, stderr: "" }, stdout + stderr);
  return stdout;
}

export async function history(repo: Pick<Repo, "box" | "root">) {
  return JSON.parse(await undo(repo, "--list", "--json")).entries;
}

/** Every file and symlink below `dir` but the git dir, with its mode and bytes. */
export function filesOf(dir: string, prefix = ""): Record<string, string> {
  const files: Record<string, string> = {};
  for (const { name, isDirectory, isSymlink } of Deno.readDirSync(dir)) {
    const path = `${dir}/${name}`;
    if (name === ".git") continue;
    if (isDirectory) Object.assign(files, filesOf(path, `${prefix}${name}/`));
    else if (isSymlink) files[prefix + name] = `-> ${Deno.readLinkSync(path)}`;
    else files[prefix + name] = `${Deno.statSync(path).mode!.toString(8)} ${Deno.readFileSync(path).toBase64()}`;
  }
  return files;
}
