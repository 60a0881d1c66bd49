// Judges writes that a gate could object to. It asks where each really lands, so edits.ts loads it only then.
import { POLICY_FILE } from "../../policy/policy.ts";
import { type Decision, NONE } from "../../core/decision.ts";
import type { EventBase } from "../../core/event.ts";
import { type RepositoryContext, requireHook } from "../../gate.ts";
import { resolveSymlinks } from "../../process/alias.ts";
import { runGit, splitNul } from "../../git/run.ts";
import { isWithin, relative } from "../../core/paths.ts";
import { listSome } from "../../core/text.ts";
import type { Write } from "./edits.ts";
import { damaged, guidance, refusal } from "./messages.ts";
import { type Current, record, refreshRun } from "./progress.ts";
import type { Step } from "./resolve.ts";
import { runDueGates, takePlan } from "./run_gates.ts";
import { joinRun } from "./sessions.ts";
import { demandAtEdit, isTooSmall, type Position, stateOf } from "./position.ts";

interface Options {
  readonly context: RepositoryContext;
  /** The gates whose claims this hook has just checked. */
  readonly claimed: readonly string[];
  readonly event: EventBase;
}

/** A write in the work tree. `path` is relative to its root. */
interface ProjectWrite {
  readonly path: string;
  readonly write: Write;
}

export async function judgeWrites(
  writes: readonly Write[],
  stored: Exclude<Current, { kind: "idle" }>,
  options: Options,
): Promise<Decision> {
  const { context, claimed } = options;
  const inside = await inProject(writes, context);
  if (stored.kind === "damaged") return inside.length > 0 ? damaged(context) : NONE;
  const { workflow, run } = stored;
  const outputs = workflow.gates.flatMap(({ output }) => output ?? []);
  const paths = inside.filter(({ path, write: { folder } }) =>
    !folder || !outputs.some((output) => `/${output}`.includes(`/${path}/`))
  )
    .map(({ path }) => path);

  // A file that has already changed stays writable, or it could never be put back.
  const slipped = (path: string): boolean => run.changes.some((change) => change.path === path);
  const forbidden = workflow.readOnly ? paths.filter((path) => !workflow.isOutput(path) && !slipped(path)) : [];
  if (forbidden.length > 0) {
    return {
      kind: "deny",
      rule: "workflow.read-only",
      reason: `the workflow "${workflow.name}" is read-only, so ${listSome([...new Set(forbidden)])} cannot be changed`,
      next: `${outputs.length > 0 ? `Write only ${outputs.join(" and ")}. ` : ""}` +
        "To change anything else, the workflow must end first: `harness flow done`.",
    };
  }

  const guarded = await notIgnored(inside.filter(({ path }) => paths.includes(path)), context);
  const held = guarded.length > 0 ? await holdForEntryGates(guarded, stored, options) : undefined;
  return held ?? await failedClaim(stored, claimed, context);
}

/** Runs the entry gates that have agents. The edit is refused while one is open, and once to hand over their plan. */
async function holdForEntryGates(
  writes: readonly ProjectWrite[],
  known: Position,
  { context, event }: Options,
): Promise<Decision | undefined> {
  requireHook(context);
  const paths = [...new Set(writes.map(({ path }) => path))];
  let position = record(context, await joinRun(known, paths, context), { kind: "next-task" });
  let linesFor: ((gate: Step) => number) | undefined;
  if (
    demandAtEdit(position, paths) && position.workflow.gates.some((gate) => gate.entry && isTooSmall(position, gate))
  ) {
    const { expectedLines } = await import("./size.ts");
    const [current, ...lines] = await Promise.all([
      refreshRun(context, { byAgent: true }),
      ...writes.map(({ write }) => expectedLines(write)),
    ]);
    if (current.kind === "running") position = current;
    linesFor = (gate) => writes.reduce((sum, { path }, at) => sum + (gate.concerns(path) ? lines[at] : 0), 0);
  }
  const demandOf = (each: Position): ReturnType<typeof demandAtEdit> => demandAtEdit(each, paths, linesFor);
  const ran = event.planMode ? { position, context } : await runDueGates(position, demandOf, context);
  const [rule, what] = ["workflow.entry", `${listSome(paths)} cannot be edited yet`];
  const demand = demandOf(ran.position);
  if (demand) return await refusal(ran.position, demand, { context: ran.context, rule, what });
  const plan = takePlan(ran.position, context);
  if (plan === undefined) return undefined;
  const next = `This edit was not made. Follow the plan; from now on your edits pass.\n\n${plan}`;
  return {
    kind: "deny",
    rule,
    reason: "the task needed a plan first, and this one is now approved",
    next,
    final: true,
  };
}

/** The writes that land in the work tree once every symlink is followed, relative to its root. */
async function inProject(writes: readonly Write[], { repository }: RepositoryContext): Promise<ProjectWrite[]> {
  const { root, commonDir } = repository;
  const real = await resolveSymlinks(writes.map(({ path }) => path));
  const landed = writes.flatMap((write, index) => {
    if (!isWithin(root, real[index]) || isWithin(commonDir, real[index])) return [];
    return { write, path: relative(root, real[index]) };
  });
  return landed.filter(({ path }) => path !== POLICY_FILE);
}

/** The writes that git does not ignore. Entry gates do not guard logs and build output. */
async function notIgnored(writes: readonly ProjectWrite[], { repository }: RepositoryContext): Promise<ProjectWrite[]> {
  if (writes.length === 0) return [];
  const spelt = ({ path, write: { folder } }: ProjectWrite): string => `./${path}${folder ? "/" : ""}`;
  const input = writes.map((write) => `${spelt(write)}\0`).join("");
  const ignored = splitNul((await runGit(repository.root, ["check-ignore", "-z", "--stdin"], { input })).stdout);
  return writes.filter((write) => !ignored.includes(spelt(write)));
}

/** Tells the agent of a claim that has failed. The edit goes ahead, since it may be the fix. */
async function failedClaim(
  position: Position,
  claimed: readonly string[],
  context: RepositoryContext,
): Promise<Decision> {
  const gate = position.workflow.gates.find((each) =>
    claimed.includes(each.skill) && stateOf(position, each) === "rejected"
  );
  return gate
    ? { kind: "context", text: `harness: ${await guidance(position, { kind: "gate", gate }, context)}` }
    : NONE;
}
