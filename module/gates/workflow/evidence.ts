// Checks the agent's claim that a gate is done: reads its report or output, and runs `verify`.
import { endOf, maskOutput } from "../../scan/output.ts";
import { fillTemplate } from "../../process/template.ts";
import type { RepositoryContext } from "../../gate.ts";
import { prepareWorkTree } from "../../policy/tools.ts";
import { resolveSymlinks } from "../../process/alias.ts";
import { runWithTools } from "../../process/command.ts";
import { runGit } from "../../git/run.ts";
import { readWorkFile } from "../../git/worktree.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { isWithin, relative } from "../../core/paths.ts";
import { ABSENT } from "../../git/changes.ts";
import { verdictOf } from "../../review/findings.ts";
import { maskSecrets } from "../../scan/mask.ts";
import { messageOf } from "../../core/text.ts";
import { gateFile, keepArtifact } from "./artifacts.ts";
import { oldFingerprint } from "./migrate.ts";
import { givesVerdict, type Step } from "./resolve.ts";
import { fingerprint, recordOf, type Run } from "./run.ts";
import type { ClaimCheck } from "./sequencer.ts";
import type { Position } from "./position.ts";

const VERIFY_SECONDS = 900;
const OUTPUT_LENGTH = 3000;
/** The exit codes of a shell that cannot start a program. */
const CANNOT_START = [126, 127];

/** The run in which a report first passed, by the report's fingerprint. */
const USED_REPORTS: MarkerKind<string> = { name: "workflow-artifact" };

export async function checkClaim({ run }: Position, gate: Step, context: RepositoryContext): Promise<ClaimCheck> {
  const claim = recordOf(run, gate.skill).result!;
  const byAgent = gate.members.length > 0;
  let { source } = claim;
  let text: string | undefined;
  try {
    if (gate.output) source = await findOutput(run, gate, source, context);
    text = source === undefined ? undefined : await readArtifact(source);
  } catch (error) {
    const remedy = byAgent ? ` Save the report there, from ${context.store.filePath(claim.artifact!.file)}` : "";
    return { failure: { kind: "fault", text: `${messageOf(error)}.${remedy}` } };
  }
  if (byAgent) [source, text] = [undefined, context.store.readFile(claim.artifact!.file) ?? ""];
  if (text === undefined) return { failure: await verify(gate, "", context) };

  const artifact = keepArtifact(context, claim.artifact?.file ?? gateFile(run, gate, context.session), text);
  const earlier = firstRunOf(text, context);
  // Two reviews may well say the same, but two tasks do not have one plan.
  const reused = !byAgent && earlier !== undefined && earlier !== run.id && (gate.isRead || gate.entry) &&
    !givesVerdict(gate);
  const failure = reused
    ? { kind: "fault", text: `"${source}" is the report of an earlier run. Write one for this task.` } as const
    : await contractFailure(gate, text, context) ??
      await verify(gate, source ?? context.store.filePath(artifact.file), context);
  if (!failure && earlier === undefined) context.store.write(USED_REPORTS, artifact.fingerprint, { data: run.id });
  return { artifact, source, failure };
}

/** The path of the gate's `output`, which this run must have written. `named` is the agent's `--artifact`. */
async function findOutput(
  run: Run,
  gate: Step,
  named: string | undefined,
  context: RepositoryContext,
): Promise<string> {
  const { root } = context.repository;
  const written = run.changes.filter(({ path, after }) => after !== ABSENT && gate.isOutput(path)).map(({ path }) =>
    path
  );
  if (named === undefined) {
    if (written.length > 0) return `${root}/${written.at(-1)}`;
    throw new Error(`No file ${gate.output} has been written in this run; if git ignores it, name it with --artifact`);
  }
  const [real] = await resolveSymlinks([named]);
  const path = isWithin(root, real) ? relative(root, real) : real;
  if (!gate.isOutput(path)) throw new Error(`"${path}" is not the gate's output, ${gate.output}`);
  if (written.includes(path)) return real;
  // Git cannot tell when an ignored file was written, so there it must at least differ from earlier runs' reports.
  const ignored = (await runGit(root, ["check-ignore", "-q", "--", path])).code === 0;
  const earlier = ignored && firstRunOf(await readArtifact(real), context);
  if (ignored && (earlier === undefined || earlier === run.id)) return real;
  throw new Error(`"${path}" has not been written in this run`);
}

/** The id of the run in which this report first passed. */
function firstRunOf(text: string, { store }: RepositoryContext): string | undefined {
  return (store.read(USED_REPORTS, fingerprint(text)) ?? store.read(USED_REPORTS, oldFingerprint(text)))?.data;
}

async function readArtifact(path: string): Promise<string> {
  const text = await readWorkFile("/", path);
  if (text === undefined) throw new Error(`There is no file "${path}"`);
  if (text.trim() === "") throw new Error(`"${path}" is empty`);
  return text;
}

/** Why the report does not pass under the gate's contract. */
async function contractFailure(
  { contract = "text" }: Step,
  text: string,
  { policy }: RepositoryContext,
): Promise<ClaimCheck["failure"]> {
  const parsed = (await import("../../review/contracts.ts")).readReport(contract, text);
  if (parsed.kind === "malformed") return { kind: "fault", text: `The report cannot be accepted: ${parsed.problem}.` };
  const { objections } = verdictOf(parsed.value, policy.review?.block_at);
  return objections.length > 0 ? { kind: "verdict", text: maskSecrets(objections.join("\n")) } : undefined;
}

async function verify(gate: Step, artifact: string, context: RepositoryContext): Promise<ClaimCheck["failure"]> {
  if (gate.verify === undefined) return undefined;
  const unprepared = await prepareWorkTree(context);
  if (unprepared) {
    return { kind: "could-not-run", text: `${unprepared.verdict.cause}.\n${unprepared.output}`.trimEnd() };
  }
  context.progress?.(`Verifying the gate "${gate.skill}"`);
  const script = fillTemplate(gate.verify, { artifact, session_id: context.session });
  const deadline = Math.min(context.deadline, Date.now() + VERIFY_SECONDS * 1000);
  const env = { HARNESS_PLUGIN_ROOT: context.pluginRoot };
  const { activate } = context.policy;
  const { code, output, ms, notStarted } = await runWithTools(context.repository.root, script, {
    activate,
    deadline,
    env,
  });
  if (code === 0) return undefined;
  const ending = code === undefined ? `timed out after ${Math.round(ms / 1000)} s` : `failed with exit code ${code}`;
  const shown = endOf(await maskOutput(context.repository.root, output), OUTPUT_LENGTH);
  const text = `${notStarted?.cause ?? `\`${gate.verify.trim()}\` ${ending}`}${shown ? `:\n${shown}` : "."}`;
  if (notStarted || code === undefined || CANNOT_START.includes(code)) return { kind: "could-not-run", text };
  // A reviewer may say no through its `verify`.
  return { kind: gate.members.length > 0 && gate.contract !== "plan" ? "verdict" : "fault", text };
}
