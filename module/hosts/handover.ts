// Hands an event to other repositories. A hook's grant covers only one, so the hook is started again in each other.
import type { Decision } from "../core/decision.ts";
import { runHookIn } from "../process/alias.ts";
import type { Repository } from "../git/repository.ts";
import { commandLine } from "./hook_table.ts";
import { expectAfter, expectsAfter, noteAfter } from "../marker/after.ts";
import { WAITING_REPOSITORIES } from "../engine/command_done.ts";
import type { Launch } from "./launch.ts";
import { excerpt } from "../core/text.ts";
import type { Context } from "../gate.ts";
import type { Handover } from "../engine/run.ts";

/** What the hook in the other repository prints, in place of a host's output. */
interface Reply {
  readonly decisions?: readonly Decision[];
  readonly expectsAfter?: boolean;
}

export async function handTo(
  repositories: readonly Repository[],
  handover: Handover,
  { launch, payload, home }: { readonly launch: Launch; readonly payload: string; readonly home: Context },
): Promise<Decision[]> {
  const line = commandLine(launch.hook, launch.host.name, launch.pluginRoot);
  const decisions: Decision[] = [];
  for (const repository of new Map(repositories.map((each) => [each.commonDir, each])).values()) {
    const env = { HARNESS_HANDOVER: JSON.stringify(handover) };
    const { code, stdout, stderr } = await runHookIn(repository.root, line, { env, input: payload });
    // A hook with nothing to do ends in the shell, in silence.
    const reply: Reply = stdout ? JSON.parse(stdout) : code === 0 ? { decisions: [] } : {};
    if (!reply.decisions) throw new Error(`the hook failed in "${repository.root}": ${excerpt(stderr, 300)}`);
    decisions.push(...reply.decisions);
    if (reply.expectsAfter) {
      const others = noteAfter(home.store, home.call, WAITING_REPOSITORIES) ?? [];
      expectAfter(home.store, home.call, WAITING_REPOSITORIES, [...others, repository]);
    }
  }
  return decisions;
}

export function replyWith(decisions: readonly Decision[], context?: Context): string {
  return JSON.stringify(
    { decisions, expectsAfter: context && expectsAfter(context.store, context.call) } satisfies Reply,
  );
}
