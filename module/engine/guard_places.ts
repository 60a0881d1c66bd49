import type { GuardPlaces } from "../guard/types.ts";
import type { Context } from "./context.ts";

export function guardPlaces({ home, tmpdir, pluginRoot, dataDir, repository }: Context, project: string): GuardPlaces {
  const hostDirs = ["CLAUDE_CONFIG_DIR", "CODEX_HOME"].flatMap((name) => Deno.env.get(name) || []);
  return { home, tmpdir, project, commonDir: repository?.commonDir, pluginRoot, dataDir, hostDirs };
}
