import type { PolicyFreshness } from "../policy/state.ts";
import type { Repository } from "../git/repository.ts";
import type { Host } from "../core/event.ts";
import type { HookName } from "./hook_table.ts";
import type { Surroundings } from "./payload.ts";

/** What a hook's command line worked out before Deno started. */
export interface Launch extends Surroundings {
  readonly hook: HookName;
  /** How long the hook may work, which is less than the host waits. */
  readonly budgetMs: number;
  readonly pluginRoot: string;
  readonly dataDir: string;
  readonly tmpdir?: string;
  /** The repository that the grant covers. */
  readonly repository: Repository | undefined;
  readonly freshness: PolicyFreshness;
  /** The path of an organisation's compiled policy. */
  readonly organisationPolicy?: string;
}

/** Reads the arguments that hook_table.ts and hooks/locate.sh pass. */
export function readLaunch(args: readonly string[]): Launch {
  const [host, hook, timeout, dir, pluginRoot, dataDir, root, gitDir, commonDir, freshness, organisationPolicy] = args;
  return {
    host: host as Host,
    hook: hook as HookName,
    budgetMs: Number(timeout) * 900,
    dir,
    home: Deno.env.get("HOME") || "/",
    tmpdir: Deno.env.get("TMPDIR") || undefined,
    attended: Deno.env.get("CLAUDE_CODE_SESSION_ATTENDED") !== "0",
    pluginRoot,
    dataDir,
    repository: commonDir ? { root, gitDir, commonDir } : undefined,
    freshness: freshness as PolicyFreshness,
    organisationPolicy: organisationPolicy || undefined,
  };
}
