import { type Caller, type Context, inRepository, type RepositoryContext } from "../gate.ts";
import { openContext, storeOf } from "../engine/context.ts";
import { findRepository } from "../git/repository.ts";
import { hostValues } from "../hosts/mod.ts";
import type { Store } from "../marker/store.ts";
import { SOURCE } from "../hosts/shared/places.ts";
import { progress } from "./terminal.ts";
import { type Call, UsageError } from "../core/verb.ts";

/** People wait as long as they like; each command still has its own limit. */
const BUDGET_MS = 24 * 60 * 60 * 1000;

export async function cliContext(call: Pick<Call, "cwd">, host: "cli" | "git" = "cli"): Promise<Context> {
  const home = Deno.env.get("HOME") || "/";
  // Set when an agent's shell runs this process.
  const [agent] = hostValues("session");
  const caller: Caller = {
    host,
    session: agent?.value ?? "",
    spawnsAgents: agent?.host.spawnsAgents,
    skillPrefix: agent?.host.skillPrefix,
    call: "",
    home,
    tmpdir: Deno.env.get("TMPDIR") || undefined,
    pluginRoot: SOURCE,
    dataDir: hostValues("pluginData")[0]?.value ??
      `${Deno.env.get("XDG_STATE_HOME") || `${home}/.local/state`}/harness`,
    hostDirs: hostValues("settings").map(({ value }) => value),
    organisationPolicy: Deno.env.get("HARNESS_ORG_POLICY") || undefined,
    deadline: Date.now() + BUDGET_MS,
    progress,
  };
  const repository = await findRepository(call.cwd);
  const session = await agent?.host.sessionOf?.(storeOf(repository, caller)) ?? caller.session;
  return await openContext({ ...caller, session }, { dir: call.cwd, repository, freshness: "unknown" });
}

/** For a verb that makes no sense outside a repository. */
export async function repositoryContext(call: Pick<Call, "cwd">, host?: "cli" | "git"): Promise<RepositoryContext> {
  const context = await cliContext(call, host);
  if (!inRepository(context)) {
    throw new UsageError(`"${call.cwd}" is not in a git repository. Run this in your project.`);
  }
  return context;
}

/** Tells the user, on stderr, of markers and log lines that could not be read or written. */
export function reportProblems(store: Store): void {
  for (const problem of store.problems) progress(`harness: ${problem}`);
}
