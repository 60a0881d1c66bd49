// Reads the runs that Harness 0.1.0 stored, whose fingerprints and tokens came from FNV-1a.
import type { Store } from "../../marker/store.ts";
import { coveredChanges, inputsOf, type Position } from "./position.ts";
import { fingerprint, type Run, type StepInputs, type StepRecord } from "./run.ts";

/** The run with SHA-256 fingerprints. A result that held still holds, one that did not stays open, and tokens stay. */
export function migrate(position: Position, store: Store): Run {
  const { run, workflow } = position;
  const reports = new Map<string, string>();
  for (const artifact of Object.values(run.gates).flatMap(({ result }) => result?.artifact ?? [])) {
    const text = store.readFile(artifact.file);
    if (text !== undefined) reports.set(oldFingerprint(text), fingerprint(text));
  }
  const report = (old: string): string => reports.get(old) ?? old;

  const gates: Record<string, StepRecord> = { ...run.gates };
  for (const gate of workflow.gates.filter(({ skill }) => Object.hasOwn(gates, skill))) {
    const now = inputsOf(position, gate);
    const inputs = (old: StepInputs): StepInputs => ({
      gate: old.gate === oldFingerprint(now.gate) ? now.gate : old.gate,
      files: old.files === oldFingerprint(coveredChanges(run, gate)) ? now.files : old.files,
      read: report(old.read),
    });
    const { result } = gates[gate.skill];
    const artifact = result?.artifact && { ...result.artifact, fingerprint: report(result.artifact.fingerprint) };
    gates[gate.skill] = {
      ...gates[gate.skill],
      result: result && { ...result, saw: inputs(result.saw), artifact },
    };
  }
  const tokens = workflow.gates.map(({ skill }) => [skill, oldFingerprint(`${skill} ${run.id}`).slice(0, 8)]);
  return { ...run, hash: "sha256", activity: { "": "worked" }, gates, tokens: Object.fromEntries(tokens) };
}

/** FNV-1a over the text, forwards and then backwards. */
export function oldFingerprint(text: string): string {
  let [forwards, backwards] = [0x811c9dc5, 0x811c9dc5];
  for (let at = 0; at < text.length; at++) {
    forwards = Math.imul(forwards ^ text.charCodeAt(at), 0x01000193);
    backwards = Math.imul(backwards ^ text.charCodeAt(text.length - 1 - at), 0x01000193);
  }
  return [forwards, backwards].map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("");
}
