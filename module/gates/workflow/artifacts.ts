// Keeps a copy of each gate's report in the store, and notices when a report changes after it has passed.
import type { RepositoryContext } from "../../gate.ts";
import { isWithin } from "../../core/paths.ts";
import { digest } from "../../core/text.ts";
import { givesVerdict, type Step } from "./resolve.ts";
import { type Artifact, fingerprint, recordOf, type Run } from "./run.ts";
import type { RunEvent } from "./sequencer.ts";
import { type Position, stateOf } from "./position.ts";

/** The name under which the store keeps a gate's report, or with `ending` another file of that gate. */
export function gateFile(run: Run, gate: Step, session: string, ending: string = ".md"): string {
  return `workflow/${run.id}/${encodeURIComponent(session || "terminal").replace(/^\./, "%2E")}/${gate.skill}${ending}`;
}

export function keepArtifact({ store }: RepositoryContext, file: string, text: string): Artifact {
  store.writeFile(file, text);
  return { file, fingerprint: fingerprint(text) };
}

export function artifactText(run: Run, skill: string, { store }: RepositoryContext): string | undefined {
  const artifact = recordOf(run, skill).result?.artifact;
  return artifact && store.readFile(artifact.file);
}

/** The event to record when a gate's artifact is no longer the one that it passed with. */
export async function alteration(
  position: Position,
  gate: Step,
  context: RepositoryContext,
): Promise<RunEvent | undefined> {
  const { result } = recordOf(position.run, gate.skill);
  if (!result?.artifact || !["passed", "unapproved", "claimed"].includes(stateOf(position, gate))) return undefined;
  const { source, artifact } = result;
  let text = context.store.readFile(artifact.file);
  if (source !== undefined && (gate.isRead || gate.output)) {
    const { readWorkFile } = await import("../../git/worktree.ts");
    // A temporary file may be cleaned away; the copy then stands for it.
    const fallback = isWithin(context.repository.root, source) && gate.output ? undefined : text;
    text = await readWorkFile("/", source).catch(() => "") ?? fallback;
  }
  if (text !== undefined && await digest(text) === artifact.fingerprint) return undefined;
  // A plan that was touched up only needs reading again, but nobody may touch up a reviewer's verdict.
  const recheck = text !== undefined && !(gate.members.length > 0 && givesVerdict(gate));
  return recheck && result.kind === "claimed" ? undefined : { kind: "altered", skill: gate.skill, recheck };
}
