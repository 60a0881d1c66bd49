// Judges writes that a gate could object to. It asks where each really lands, so edits.ts loads it only then.
import { POLICY_FILE } from "../../policy/policy.ts";
import { type Decision, NONE } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import { resolveSymlinks } from "../../process/alias.ts";
import { runGit, splitNul } from "../../git/run.ts";
import { isWithin, relative } from "../../core/paths.ts";
import { listSome } from "../../core/text.ts";
import type { Write } from "./edits.ts";
import { damaged, guidance, refusal } from "./messages.ts";
import type { Current } from "./progress.ts";
import { demandAtEdit, type Position, stateOf } from "./position.ts";

interface Options {
  readonly context: RepositoryContext;
  /** The gates whose claims this hook has just checked. */
  readonly claimed: readonly string[];
}

export async function judgeWrites(
  writes: readonly Write[],
  stored: Exclude<Current, { kind: "idle" }>,
  { context, claimed }: Options,
): Promise<Decision> {
  const inside = await inProject(writes, context);
  if (stored.kind === "damaged") return inside.length > 0 ? damaged(context) : NONE;
  const { workflow, run } = stored;
  const outputs = workflow.gates.flatMap(({ output }) => output ?? []);
  const paths = inside.filter(({ path, folder }) =>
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
      reason: `the workflow "${workflow.name}" is read-only, so ${listSome(forbidden)} cannot be changed`,
      next: `${outputs.length > 0 ? `Write only ${outputs.join(" and ")}. ` : ""}` +
        "To change anything else, the workflow must end first: `harness flow done`.",
    };
  }

  const guarded = demandAtEdit(stored, paths)
    ? await notIgnored(inside.filter(({ path }) => paths.includes(path)), context)
    : [];
  const demand = demandAtEdit(stored, guarded);
  if (demand) {
    return await refusal(stored, demand, {
      context,
      rule: "workflow.entry",
      what: `${listSome(guarded)} cannot be edited yet`,
    });
  }
  return await failedClaim(stored, claimed, context);
}

/** The writes that land in the work tree once every symlink is followed, relative to its root. */
async function inProject(writes: readonly Write[], { repository }: RepositoryContext): Promise<Write[]> {
  const { root, commonDir } = repository;
  const real = await resolveSymlinks(writes.map(({ path }) => path));
  const landed = writes.flatMap((write, index) => {
    if (!isWithin(root, real[index]) || isWithin(commonDir, real[index])) return [];
    return { ...write, path: relative(root, real[index]) };
  });
  return [...new Map(landed.map((write) => [write.path, write])).values()].filter(({ path }) => path !== POLICY_FILE);
}

/** The paths that git does not ignore. Entry gates do not guard logs and build output. */
async function notIgnored(writes: readonly Write[], { repository }: RepositoryContext): Promise<string[]> {
  const spelt = ({ path, folder }: Write): string => `./${path}${folder ? "/" : ""}`;
  const input = writes.map((write) => `${spelt(write)}\0`).join("");
  const ignored = splitNul((await runGit(repository.root, ["check-ignore", "-z", "--stdin"], { input })).stdout);
  return writes.filter((write) => !ignored.includes(spelt(write))).map(({ path }) => path);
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
