// Trips every gate on purpose, through the installed command lines, in scratch repositories. No command that a hook is
// asked about runs.
import { parsePolicy } from "../config/parse.ts";
import { POLICY_FILE } from "../config/policy.ts";
import { trustPolicy } from "../config/refresh.ts";
import { storeOf } from "../engine/context.ts";
import { git } from "../git/run.ts";
import type { Installation } from "../setup/inspect.ts";
import { callHook, type Payload } from "../setup/probe.ts";
import { scratchDir } from "../setup/process.ts";
import { excerpt } from "../text.ts";
import { type Diagnosis, failed, ok, RUN_SETUP, warning } from "./diagnosis.ts";

interface Trip {
  readonly what: string;
  readonly policy?: string;
  /** Files that are in the work tree but in no commit. */
  readonly files?: Readonly<Record<string, string>>;
  /** The command to ask about. Without one, an edit. */
  readonly command?: string;
  /** The family of the rule that must refuse. Without one, it must pass. */
  readonly family?: string;
}

const COMMIT = "git add . && git commit -m test";

function trips(): Trip[] {
  const token = `ghp_${crypto.getRandomValues(new Uint8Array(60)).toBase64().replace(/\W/g, "").slice(0, 36)}`;
  return [
    { what: "a harmless command", command: "git status" },
    { what: "a forced push", command: "git push --force origin main", family: "git-push" },
    { what: "a secret in a commit", files: { "config.js": `send("${token}");\n` }, command: COMMIT, family: "secrets" },
    {
      what: "a commit that fails a check",
      policy: "checks: [{name: doctor, run: exit 1}]",
      files: { "new.js": "broken(\n" },
      command: COMMIT,
      family: "check",
    },
    { what: "an unreviewed push", policy: "review: {}", command: "git push origin main", family: "review" },
    {
      what: "an edit before a plan",
      policy: "workflows: {work: {default: true, entry: {gates: [{skill: plan, agent: planner}]}}}",
      family: "workflow",
    },
  ];
}

export async function tripGates(installation: Installation): Promise<Diagnosis[]> {
  using scratch = scratchDir();
  // So that no model can be called, the hooks find a codex that only fails.
  Deno.writeTextFileSync(`${scratch.path}/codex`, "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  const env = { PATH: `${scratch.path}:${Deno.env.get("PATH")}`, CLAUDE_PLUGIN_DATA: `${scratch.path}/data` };
  const isolated = {
    ...installation,
    hooks: installation.hooks.map((hook) => ({ ...hook, env: { ...hook.env, ...env } })),
  };

  return await Promise.all(
    trips().map(async (trip, index) => {
      const root = `${scratch.path}/${index}`;
      await prepare(root, trip);
      const { verdict, reason } = await callHook(isolated, payloadFor(trip, root, installation));
      const rule = /\(rule ([^)]+)\)/.exec(reason)?.[1];
      if (verdict === "pass") {
        return trip.family ? failed(`${trip.what} was NOT stopped`, RUN_SETUP) : ok(`${trip.what} passes`);
      }
      if (trip.family && rule?.startsWith(trip.family)) return ok(`${trip.what} is stopped (${rule})`);
      if (trip.family && rule && !rule.startsWith("harness.")) {
        return warning(
          `${trip.what} is stopped by ${rule} before it reaches its own gate`,
          "An organisation's policy does that.",
        );
      }
      return failed(`the hook failed on ${trip.what}: ${excerpt(reason, 300)}`, RUN_SETUP);
    }),
  );
}

/** A repository with one commit that its remote lacks, and with the trip's policy trusted. */
async function prepare(root: string, { policy, files }: Trip): Promise<void> {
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

function payloadFor({ command }: Trip, cwd: string, { host }: Installation): Payload {
  const call = { hook_event_name: "PreToolUse", cwd, tool_use_id: "doctor" };
  if (command) return { ...call, tool_name: "Bash", tool_input: { command } };
  if (host === "claude") {
    return { ...call, tool_name: "Write", tool_input: { file_path: `${cwd}/new.js`, content: "" } };
  }
  return {
    ...call,
    tool_name: "apply_patch",
    tool_input: { command: "*** Begin Patch\n*** Add File: new.js\n+\n*** End Patch" },
  };
}
