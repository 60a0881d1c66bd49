// Sends each gate's self-tests through the installed command lines, in scratch repositories. No command that a hook is
// asked about runs.
import type { SelfTest } from "../../gate.ts";
import { GATES } from "../../gates/mod.ts";
import { parsePolicy, trustPolicy } from "../../engine/policy.ts";
import { POLICY_FILE } from "../../policy/policy.ts";
import { storeOf } from "../../engine/context.ts";
import { git } from "../../git/run.ts";
import type { InstalledHook } from "../../hosts/host.ts";
import { HOSTS } from "../../hosts/mod.ts";
import type { HostPlace } from "../../hosts/shared/places.ts";
import { callHook } from "../setup/probe.ts";
import { scratchDir } from "../../process/run.ts";
import { excerpt } from "../../core/text.ts";
import { type Diagnosis, failed, ok, RUN_SETUP, warning } from "../../core/diagnosis.ts";

export async function selfTest(place: HostPlace, hooks: readonly InstalledHook[]): Promise<Diagnosis[]> {
  const tests = (await Promise.all(GATES.map(async (gate) => (await gate.load()).selfTests?.() ?? []))).flat();
  // Commands are listed before edits.
  tests.sort((a, b) => Number(!a.command) - Number(!b.command));
  using scratch = scratchDir();
  // So that no model can be called, the hooks find a codex that only fails.
  Deno.writeTextFileSync(`${scratch.path}/codex`, "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  const env = {
    PATH: `${scratch.path}:${Deno.env.get("PATH")}`,
    ...Object.fromEntries(
      HOSTS.flatMap(({ variables }) => variables.pluginData ?? []).map((name) => [name, `${scratch.path}/data`]),
    ),
  };

  return await Promise.all(
    tests.map(async (test, index) => {
      const root = `${scratch.path}/${index}`;
      await prepare(root, test);
      const { verdict, reason } = await callHook(place, hooks, { cwd: root, command: test.command, env });
      const rule = /\(rule ([^)]+)\)/.exec(reason)?.[1];
      if (verdict === "pass") {
        return test.family ? failed(`${test.what} was NOT stopped`, RUN_SETUP) : ok(`${test.what} passes`);
      }
      if (test.family && rule?.startsWith(test.family)) return ok(`${test.what} is stopped (${rule})`);
      if (test.family && rule && !rule.startsWith("harness.")) {
        return warning(
          `${test.what} is stopped by ${rule} before it reaches its own gate`,
          "An organisation's policy does that.",
        );
      }
      return failed(`the hook failed on ${test.what}: ${excerpt(reason, 300)}`, RUN_SETUP);
    }),
  );
}

/** A repository with one commit that its remote lacks, and with the test's policy trusted. */
async function prepare(root: string, { policy, files }: SelfTest): Promise<void> {
  const identity = [
    "user.name=Harness",
    "user.email=doctor@example.com",
    "core.hooksPath=/dev/null",
    "commit.gpgSign=false",
  ];
  const run = (...args: string[]): Promise<string> => git(root, [...identity.flatMap((each) => ["-c", each]), ...args]);
  Deno.mkdirSync(root);
  Deno.writeTextFileSync(`${root}/main.js`, "start();\n");
  if (policy) Deno.writeTextFileSync(`${root}/${POLICY_FILE}`, policy);
  await run("init", "-q", "--initial-branch=main");
  await run("remote", "add", "origin", `${root}/.git/nowhere`);
  await run("add", "--force", ".");
  await run("commit", "-q", "-m", "Start");
  for (const [name, text] of Object.entries(files ?? {})) Deno.writeTextFileSync(`${root}/${name}`, text);

  const parsed = policy && parsePolicy(policy);
  if (!parsed || parsed.kind !== "policy") return;
  const repository = { root, gitDir: `${root}/.git`, commonDir: `${root}/.git` };
  trustPolicy(repository, storeOf(repository, { host: "cli", dataDir: root }), policy, parsed.policy);
}
