// The files of a managed rollout: a self-contained folder, and each host's system-wide settings that run it.
import { UsageError } from "../../core/verb.ts";
import { parsePolicy } from "../../engine/policy.ts";
import type { ManagedFile } from "../../hosts/host.ts";
import { HOSTS } from "../../hosts/mod.ts";
import { namesIn } from "../../marker/files.ts";
import { isWithin } from "../../core/paths.ts";
import { shellQuote } from "../../core/text.ts";
import { bundle } from "./bundle.ts";
import { refuseFailures } from "./requirements.ts";
import { isMovable } from "./runtime.ts";
import { layoutAt, MANAGED_MARKETPLACE, SOURCE, statOf } from "../../hosts/shared/places.ts";
import { jsonText, textFile, type Tree, writeTree } from "../../hosts/shared/tree.ts";
import { readUserFile } from "../../hosts/shared/user_file.ts";
import { diagnoseDeno } from "../../hosts/shared/versions.ts";

export interface Rollout {
  /** Where the folder will lie on each machine. */
  readonly dir: string;
  readonly windowsDir?: string;
  /** The organisation's policy file. */
  readonly policyFile?: string;
  /** The Deno binary for the fleet's platform. Default: the one that is running. */
  readonly deno?: string;
}

const POLICY = "hooks/organisation.yaml";
/** Where package managers keep builds that need their other packages. */
const PACKAGE_STORE = /\/Cellar\/|^\/nix\/store\/|^\/opt\/local\//;

/** Writes `harness/` and each host's settings file in `out`, and returns those files. */
export async function writeRollout(out: string, rollout: Rollout): Promise<ManagedFile[]> {
  const { plugin, runtime } = layoutAt(rollout.dir);
  const setups = await Promise.all(HOSTS.map((host) => host.loadSetup()));
  const settings = setups.map((setup) => setup.managedFile({ ...rollout, plugin }));
  checkDestination(out, settings.map(({ name }) => name));
  const deno = rollout.deno ?? await shippableDeno();
  if (!statOf(deno)?.isFile) throw new UsageError(`Cannot find the Deno binary "${deno}"`);
  const policy = rollout.policyFile === undefined ? undefined : readPolicy(rollout.policyFile);
  const files = await bundle({
    harness_deno_bin: shellQuote(runtime),
    // Compiled code is all that Deno keeps there, so the folder itself can stay read-only.
    harness_cache: '"${XDG_CACHE_HOME:-${HOME-}/.cache}/harness"',
    ...policy !== undefined && { harness_org_policy: `"$harness_root/${POLICY}"` },
  });
  if (policy !== undefined) files.set(POLICY, textFile(policy));
  const catalog = JSON.parse(Deno.readTextFileSync(`${SOURCE}/.claude-plugin/marketplace.json`));
  files.set(".claude-plugin/marketplace.json", textFile(jsonText({ ...catalog, name: MANAGED_MARKETPLACE })));

  const folder: Tree = new Map(files.entries().map(([path, file]) => [`plugin/${path}`, file]));
  folder.set("runtime/deno", { bytes: Deno.readFileSync(deno), executable: true });
  // Every user of a machine must be able to read it, whatever the administrator's own umask.
  const umask = Deno.umask(0o022);
  try {
    writeTree(`${out}/harness`, folder);
    for (const { name, text } of settings) Deno.writeTextFileSync(`${out}/${name}`, text);
  } finally {
    Deno.umask(umask);
  }
  return settings;
}

/** The running Deno, unless it would not start on a machine without its package manager. */
async function shippableDeno(): Promise<string> {
  refuseFailures([diagnoseDeno()]);
  const deno = Deno.realPathSync(Deno.execPath());
  if (!PACKAGE_STORE.test(deno) && await isMovable(deno)) return deno;
  throw new UsageError(`"${deno}" needs its package manager's libraries. Give an official build with "--deno FILE".`);
}

/** An earlier rollout may be replaced, and nothing else. */
function checkDestination(out: string, settingsNames: readonly string[]): void {
  const isRollout = statOf(`${out}/harness/plugin/hooks/installed.sh`) &&
    settingsNames.some((name) => readUserFile(`${out}/${name}`)?.includes("harness_root="));
  const taken = namesIn(out).find((name) => /^harness(?:\.new|\.old)?$/.test(name) || settingsNames.includes(name));
  if (taken && !isRollout) {
    throw new UsageError(`Cannot write to "${out}": it already holds "${taken}". Choose another folder.`);
  }
  if (isWithin(`${out}/harness`, SOURCE)) throw new UsageError(`Cannot write to "${out}": Harness is running from it`);
}

/** The file's text, once it is known to be a valid policy. */
function readPolicy(file: string): string {
  const text = readUserFile(file);
  if (text === undefined) throw new UsageError(`Cannot find the policy file "${file}"`);
  const parsed = parsePolicy(text, file);
  if (parsed.kind === "problems") throw new UsageError(parsed.problems.join("\n"));
  return text;
}
