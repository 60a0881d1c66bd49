// The files of a managed rollout: a self-contained folder, and each host's system-wide settings that run it.
import { UsageError } from "../../core/verb.ts";
import { parsePolicy } from "../../engine/policy.ts";
import type { Policy } from "../../policy/policy.ts";
import { hookGroups } from "../../hosts/hook_table.ts";
import { namesIn } from "../../marker/files.ts";
import { isWithin } from "../../core/paths.ts";
import { shellQuote } from "../../core/text.ts";
import { bundle } from "./bundle.ts";
import { REVIEWER_RULES } from "./claude.ts";
import { layoutAt, PLUGIN_ID, SOURCE, statOf } from "./places.ts";
import { textFile, type Tree, type TreeFile, writeTree } from "./tree.ts";
import { readUserFile } from "./user_file.ts";

export interface Rollout {
  /** Where the folder will lie on each machine. */
  readonly dir: string;
  readonly windowsDir?: string;
  /** The organisation's policy file. */
  readonly policyFile?: string;
  /** The Deno binary for the fleet's platform. Default: the one that is running. */
  readonly deno?: string;
}

/** A marketplace of its own, so that a user's install can never take this one's place. */
const MARKETPLACE = "harness-managed";
const POLICY = "hooks/organisation.json";
const HEADER = "# Written by `harness managed`.";

/** Writes `requirements.toml`, `managed-settings.json` and `harness/` in `out`. */
export async function writeRollout(out: string, rollout: Rollout): Promise<void> {
  checkDestination(out);
  const deno = rollout.deno ?? Deno.execPath();
  if (!statOf(deno)?.isFile) throw new UsageError(`Cannot find the Deno binary "${deno}"`);
  const policy = rollout.policyFile === undefined ? undefined : readPolicy(rollout.policyFile);
  const { plugin, runtime } = layoutAt(rollout.dir);
  const files = await bundle({
    harness_deno_bin: shellQuote(runtime),
    // Compiled code is all that Deno keeps there, so the folder itself can stay read-only.
    harness_cache: '"${XDG_CACHE_HOME:-${HOME-}/.cache}/harness"',
    harness_managed: "1",
    ...policy && { harness_org_policy: `"$harness_root/${POLICY}"` },
  });
  if (policy) files.set(POLICY, jsonFile(policy));
  const catalog = JSON.parse(Deno.readTextFileSync(`${SOURCE}/.claude-plugin/marketplace.json`));
  files.set(".claude-plugin/marketplace.json", jsonFile({ ...catalog, name: MARKETPLACE }));

  const folder: Tree = new Map(files.entries().map(([path, file]) => [`plugin/${path}`, file]));
  folder.set("runtime/deno", { bytes: Deno.readFileSync(deno), executable: true });
  // Every user of a machine must be able to read it, whatever the administrator's own umask.
  const umask = Deno.umask(0o022);
  try {
    writeTree(`${out}/harness`, folder);
    Deno.writeTextFileSync(`${out}/requirements.toml`, requirements(rollout));
    Deno.writeFileSync(`${out}/managed-settings.json`, jsonFile(managedSettings(plugin)).bytes);
  } finally {
    Deno.umask(umask);
  }
}

/** An earlier rollout may be replaced, and nothing else. */
function checkDestination(out: string): void {
  const isRollout = statOf(`${out}/harness/plugin/hooks/installed.sh`) &&
    readUserFile(`${out}/requirements.toml`)?.startsWith(HEADER);
  const taken = namesIn(out).find((name) =>
    /^(?:harness(?:\.new|\.old)?|requirements\.toml|managed-settings\.json)$/.test(name)
  );
  if (taken && !isRollout) {
    throw new UsageError(`Cannot write to "${out}": it already holds "${taken}". Choose another folder.`);
  }
  if (isWithin(`${out}/harness`, SOURCE)) throw new UsageError(`Cannot write to "${out}": Harness is running from it`);
}

function readPolicy(file: string): Policy {
  const text = readUserFile(file);
  if (text === undefined) throw new UsageError(`Cannot find the policy file "${file}"`);
  const parsed = parsePolicy(text, file);
  if (parsed.kind === "problems") throw new UsageError(parsed.problems.join("\n"));
  return parsed.policy;
}

function managedSettings(plugin: string): unknown {
  return {
    extraKnownMarketplaces: { [MARKETPLACE]: { source: { source: "directory", path: plugin } } },
    enabledPlugins: { [`harness@${MARKETPLACE}`]: true, [PLUGIN_ID]: false, "harness@skills-dir": false },
    permissions: { allow: REVIEWER_RULES },
  };
}

function requirements({ dir, windowsDir }: Rollout): string {
  const groups = Object.entries(hookGroups("codex", layoutAt(dir).plugin)).flatMap(([event, list]) =>
    list.flatMap(({ matcher, hooks }) => [
      table(`[[hooks.${event}]]`, { matcher }),
      ...hooks.map((handler) => table(`[[hooks.${event}.hooks]]`, handler)),
    ])
  );
  return [
    `${HEADER}\n`,
    table("# Without this a user could switch managed hooks off.\n[features]", { hooks: true }),
    table("[hooks]", { managed_dir: dir, windows_managed_dir: windowsDir }),
    ...groups,
  ].join("\n");
}

/** JSON's strings, numbers and booleans are TOML's too. */
function table(header: string, values: object): string {
  const pairs = Object.entries(values).filter(([, value]) => value !== undefined);
  return `${header}\n${pairs.map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`).join("")}`;
}

function jsonFile(value: unknown): TreeFile {
  return textFile(`${JSON.stringify(value, null, 2)}\n`);
}
