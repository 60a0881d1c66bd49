import { gitFacts } from "../git/facts.ts";
import type { GuardContext } from "../guard/types.ts";
import type { Context } from "./context.ts";

export function guardContext(context: Context, project: string): GuardContext {
  const { home, tmpdir, pluginRoot, dataDir, repository, policy } = context;
  const hostDirs = ["CLAUDE_CONFIG_DIR", "CODEX_HOME"].flatMap((name) => Deno.env.get(name) || []);
  const commonDir = repository?.commonDir;
  return { home, tmpdir, project, commonDir, pluginRoot, dataDir, hostDirs, policy: policy.guard, facts: gitFacts() };
}
