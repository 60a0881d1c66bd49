// Saves the work tree before a call that may change files, and records what the call did, for `harness undo`.
import type { Decision } from "../../core/decision.ts";
import { messageOf } from "../../core/text.ts";
import { type Context, type GateEvent, type GateModule, inRepository, LeftToHook } from "../../gate.ts";
import type { Repository } from "../../git/repository.ts";
import { namesIn } from "../../marker/files.ts";
import { watchedCall } from "../../marker/watched_calls.ts";

export const keys: GateModule["keys"] = () => import("./keys.ts");

/** It never refuses: when files cannot be saved, the user is told and the call runs. */
export async function decide(event: GateEvent, context: Context): Promise<Decision[]> {
  if (!inRepository(context) || context.repository.root === context.repository.gitDir) return [];
  try {
    if (event.kind === "about-to-run") {
      const risk = (await import("./risk.ts")).riskOf(event, context.repository.root);
      if (risk && (!risk.onlyCommits || await mayHaveGitHooks(context.repository))) {
        await (await import("./before.ts")).beforeCall(risk, context);
      }
    } else if (event.kind === "session-start") {
      await (await import("./prune.ts")).pruneAtStart(context);
    } else if (
      (event.kind === "command-done" || event.kind === "edit-done") && watchedCall(context.store, event.call)
    ) {
      return await (await import("./after.ts")).afterCall(event, context);
    }
    return [];
  } catch (error) {
    if (error instanceof LeftToHook) throw error;
    const task = event.kind === "session-start" ? "prune the saved files" : "save the files of this call";
    return [{ kind: "none", notice: `harness: cannot ${task} for \`harness undo\`: ${messageOf(error)}` }];
  }
}

async function mayHaveGitHooks({ root, commonDir }: Repository): Promise<boolean> {
  const hooks = `${commonDir}/hooks`;
  if (namesIn(hooks).some((name) => !name.endsWith(".sample"))) return true;
  const { tryGit } = await import("../../git/run.ts");
  return await tryGit(root, ["rev-parse", "--path-format=absolute", "--git-path", "hooks"]) !== hooks;
}
