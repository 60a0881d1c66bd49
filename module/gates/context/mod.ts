// Gives the agent the files of the `context` key when a session starts.
import type { Decision } from "../../core/decision.ts";
import { type Context, type GateEvent, type GateModule, inRepository, type RepositoryContext } from "../../gate.ts";
import { readContextFiles } from "../../policy/context_files.ts";

/** Claude Code swaps a longer context for a short preview. */
const CONTEXT_LENGTH = 9800;

export const keys: GateModule["keys"] = () => import("./keys.ts");

export const diagnose: GateModule["diagnose"] = async (context) =>
  (await import("../../policy/diagnose.ts")).missingFiles(context.policy.context, context);

export async function decide(_event: GateEvent, context: Context, earlier: readonly Decision[]): Promise<Decision[]> {
  const used = earlier.reduce((sum, each) => sum + (each.kind === "context" ? each.text.length : 0), 0);
  return inRepository(context) ? [await sessionContext(context, used)] : [];
}

/** Fits the files into what `used` characters from other gates leave. A file that does not fit is named, never cut. */
async function sessionContext({ repository, policy }: RepositoryContext, used: number): Promise<Decision> {
  const files = await readContextFiles(repository.root, policy.context);
  const problems = files.flatMap((file) => file.kind === "problem" ? `harness: context: ${file.problem}` : []);
  const parts: string[] = [];
  const unread: string[] = [];
  let room = CONTEXT_LENGTH - used - policy.context.join(", ").length - 200;
  for (const file of files.filter((each) => each.kind === "text")) {
    const part = `Project context from ${file.path}:\n\n${file.text}`;
    if (part.length > room) {
      unread.push(file.path);
    } else {
      parts.push(part);
      room -= part.length + 2;
    }
  }
  if (unread.length > 0) parts.push(`Read these files of project context before you start: ${unread.join(", ")}`);
  const notice = problems.join("\n") || undefined;
  return parts.length > 0 ? { kind: "context", text: parts.join("\n\n"), notice } : { kind: "none", notice };
}
