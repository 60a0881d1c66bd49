import { resolve } from "../core/paths.ts";
import { writeRollout } from "./setup/managed.ts";
import { table } from "./terminal.ts";
import { type Call, EXIT, type ExitCode, UsageError, type Verb } from "../core/verb.ts";

export const verb: Verb = {
  usage: ["--dir PATH [--windows-dir PATH] --out DIR [--policy FILE] [--deno FILE]"],
  about: "Writes what device management copies to each machine, so that Harness runs there for every user, offline.",
  examples: [
    "harness managed --dir /opt/harness --out rollout",
    "harness managed --dir /opt/harness --out rollout --policy organisation.yaml",
  ],
  options: {
    "dir": { value: "PATH", help: "Where Harness will lie on each machine" },
    "windows-dir": { value: "PATH", help: "Codex's windows_managed_dir" },
    "out": { value: "DIR", help: "Where to write the files now" },
    "policy": { value: "FILE", help: "The organisation's policy, which a repository can tighten but not loosen" },
    "deno": { value: "FILE", help: "The Deno binary to ship, when the fleet's platform is not this one" },
  },
  run,
};

async function run(call: Call): Promise<ExitCode> {
  const pathOf = (name: string): string | undefined => call.value(name) && resolve(call.cwd, call.value(name)!);
  const [dir, out, windowsDir] = [pathOf("dir"), pathOf("out"), call.value("windows-dir")];
  if (!dir || !out) throw new UsageError(`"--${dir ? "out" : "dir"}" is missing. For example: ${verb.examples[0]}`);
  if (!/^\/\P{Cc}+$/u.test(call.value("dir")!)) {
    throw new UsageError(`"--dir" needs an absolute path such as /opt/harness, not "${call.value("dir")}"`);
  }
  if (windowsDir && !/^(?:[a-z]:[\\/]|\\\\)\P{Cc}+$/iu.test(windowsDir)) {
    throw new UsageError(`"--windows-dir" needs an absolute path such as 'C:\\Harness', not "${windowsDir}"`);
  }
  const files = await writeRollout(out, { dir, windowsDir, policyFile: pathOf("policy"), deno: pathOf("deno") });

  const copies = [
    { from: `${out}/harness`, to: dir },
    ...files.map(({ name, path }) => ({ from: `${out}/${name}`, to: path })),
  ];
  call.report(
    { copies },
    [
      "Copy these to each machine, the folder first:",
      table(copies.map(({ from, to }) => [from, "->", to]), "  "),
      ...files.flatMap(({ name, macosPath }) => macosPath ? `On macOS, ${name} goes to ${macosPath}.` : []),
      `For the command, link /usr/local/bin/harness to ${dir}/plugin/bin/harness.`,
      ...windowsDir ? ["The hooks need a POSIX shell: on Windows, deploy these files inside WSL only."] : [],
    ].join("\n"),
  );
  return EXIT.ok;
}
