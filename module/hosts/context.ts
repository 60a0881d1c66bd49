import type { Event } from "../core/event.ts";
import { openContext, storeOf } from "../engine/context.ts";
import type { Caller, Context } from "../gate.ts";
import type { Launch } from "./launch.ts";

/** The context of the repository that the hook's grant covers. */
export function launchContext(
  event: Event,
  launch: Launch,
  how: Pick<Caller, "handedOver" | "resident">,
): Promise<Context> {
  const { host, home, tmpdir, pluginRoot, dataDir, organisationPolicy } = launch;
  return openContext({
    host,
    spawnsAgents: host === "claude",
    session: event.session,
    transcript: event.transcript,
    model: event.model,
    call: event.call,
    home,
    tmpdir,
    pluginRoot,
    dataDir,
    hostDirs: ["CLAUDE_CONFIG_DIR", "CODEX_HOME"].flatMap((name) => Deno.env.get(name) || []),
    organisationPolicy,
    deadline: Date.now() + launch.budgetMs,
    ...how,
    progress: host === "claude" && launch.attended && !how.resident ? progressNotes(launch, event.session) : undefined,
  }, launch);
}

/** Tells the status line of long work. A note that cannot be written is no loss. */
function progressNotes(launch: Launch, session: string): (text: string) => void {
  return (text) =>
    void import("../marker/progress.ts")
      .then(({ noteProgress }) => noteProgress(storeOf(launch.repository, launch), session, text)).catch(() => {});
}
