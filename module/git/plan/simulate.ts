// Simulates a line's commands, in order, on a model of one clone.
import { changesNothing } from "../../shell/effects.ts";
import { pushes } from "../../shell/place.ts";
import type { Invocation, Line } from "../../shell/types.ts";
import { gitFacts } from "../facts/mod.ts";
import type { Outgoing } from "../outgoing.ts";
import type { Repository } from "../repository.ts";
import { isBranching, printsHead, simulateBranching } from "./branching.ts";
import { type Checkout, openCheckout } from "./checkout.ts";
import { simulateCommit } from "./commit.ts";
import { WrittenFiles } from "./files.ts";
import { moveHead } from "./head.ts";
import { simulateIntegration, simulateTag } from "./history.ts";
import { pullRequestCall, simulatePullRequest } from "./pull_request.ts";
import { simulatePush } from "./push.ts";
import { Refs } from "./refs.ts";
import { markContentUnknown, type PlanContext, type Simulation } from "./simulation.ts";
import { simulateAdd, simulateMv, simulateReset, simulateRestore, simulateRm } from "./staging.ts";

const SIMULATORS: ReadonlyMap<string, (simulation: Simulation) => void | Promise<void>> = new Map(Object.entries({
  add: simulateAdd,
  stage: simulateAdd,
  rm: simulateRm,
  mv: simulateMv,
  reset: simulateReset,
  restore: simulateRestore,
  tag: simulateTag,
  pull: simulateIntegration,
  merge: simulateIntegration,
  rebase: simulateIntegration,
}));
/** Git commands that change neither the index, the files nor a branch. */
const IRRELEVANT =
  /^(?:fetch|gc|prune|repack|maintenance|fsck|notes|worktree|clone|init|archive|bundle|format-patch|hash-object|write-tree|commit-tree|merge-tree|reflog|credential|pack-refs|difftool)$/;
const CHANGE_CONTENT =
  /^(?:stash|apply|clean|submodule|update-index|read-tree|checkout-index|sparse-checkout|mergetool|rerere|lfs)$/;
const MOVE_HEAD = /^(?:cherry-pick|revert|am)$/;
/** Programs that make commits or tags. Any other program is taken to move no ref. */
const RELEASE_TOOLS =
  /^(?:(?:npm|pnpm|yarn|lerna|bun pm) version (?!.*--no-git-tag-version)|cargo release|cz bump|gh (?:pr checkout|repo sync)|standard-version|release-it|semantic-release|bumpp|bump2?version)/;

/** The work tree in which an invocation runs, when it belongs to the clone that is being simulated. */
export type Locate = (invocation: Invocation) => Promise<Repository | undefined>;

export function commitsOrSends(invocation: Invocation): boolean {
  const { git, remote } = invocation;
  return !remote && (git?.command === "commit" || pushes(invocation) || pullRequestCall(invocation) !== undefined);
}

/** The commits, pushes and pull requests of the invocations that `locate` places in the clone. */
export async function simulateLine(line: Line, locate: Locate, context: PlanContext): Promise<Outgoing[]> {
  const simulated = line.invocations.slice(0, line.invocations.findLastIndex(commitsOrSends) + 1);
  if (simulated.length === 0) return [];
  using scratch = context.store.scratch();
  const files = new WrittenFiles();
  const checkouts = new Map<string, Checkout>();
  const outgoing: Outgoing[] = [];
  let refs: Refs | undefined;

  for (const invocation of simulated) {
    if (invocation.remote) continue;
    if (changesNothing({ ...invocation, redirects: [] }) && !printsHead(invocation)) {
      files.notePaths(invocation);
      continue;
    }
    const { git: call, program, args } = invocation;
    const releases = RELEASE_TOOLS.test([program, ...args.slice(0, 5).map(({ text }) => text)].join(" "));
    if (!call && program !== "gh") files.note(invocation);
    const repository = call || releases || commitsOrSends(invocation) ? await locate(invocation) : undefined;
    if (repository) {
      refs ??= new Refs(gitFacts(), { dir: repository.gitDir });
      const indexPath = `${scratch.path}/index-${checkouts.size}`;
      const [checkout] = await Promise.all([
        checkouts.get(repository.root) ?? openCheckout(repository, refs, indexPath),
        // A push needs the settings and the refs, so they are read in parallel.
        ...call?.command === "push" ? [refs.config(), refs.all()] : [],
      ]);
      if (call?.command === "push" && !await refs.isReadable()) {
        throw new Error(`Cannot read the refs of "${repository.root}"`);
      }
      checkouts.set(repository.root, checkout);
      const dir = call ? call.dir : invocation.cwd;
      const isHidden = dir === undefined || invocation.env.has("GIT_INDEX_FILE");
      if (releases || isHidden && !printsHead(invocation)) refs.unknown = true;
      if (!call) await simulateBranching(invocation, checkout);
      const planned = call
        ? await simulateGit(
          { line, invocation, call, dir: dir ?? repository.root, checkout, files, context },
          simulated,
        )
        : await simulatePullRequest(invocation, checkout, line);
      outgoing.push(...[planned ?? []].flat());
    } else if (call && call.command !== "push" && !printsHead(invocation) && !IRRELEVANT.test(call.command)) {
      // A commit in a submodule changes what the project around it would stage.
      files.paths.push(call.dir ?? "/");
    }
    // The files that `git rm` deletes are already recorded in the checkout.
    if (call || program === "gh") {
      files.notePaths(call?.command === "rm" && repository ? { ...invocation, git: undefined } : invocation);
    }
  }
  return outgoing;
}

async function simulateGit(
  simulation: Simulation,
  simulated: readonly Invocation[],
): Promise<Outgoing | Outgoing[] | undefined> {
  const { command, args } = simulation.call;
  if (command === "commit") {
    const { invocation, line: { invocations } } = simulation;
    const commit = await simulateCommit(simulation, invocation !== simulated.at(-1));
    const later = invocations.slice(invocations.indexOf(invocation) + 1);
    const writesAfter = later.some((each) => !changesNothing(each) && !commitsOrSends(each));
    return commit && writesAfter ? { ...commit, writesAfter } : commit;
  }
  if (pushes(simulation.invocation)) {
    return command === "push"
      ? simulatePush(simulation)
      : (await import("./subtree.ts")).simulateSubtreePush(simulation);
  }
  const simulator = SIMULATORS.get(command);
  const fetchesIntoRef = command === "fetch" && args.some(({ text }) => /^[\w+/*.-]+:(?!\/|refs\/remotes)/.test(text));
  if (await simulateBranching(simulation.invocation, simulation.checkout)) markContentUnknown(simulation);
  if (simulator) await simulator(simulation);
  else if (isBranching(simulation.invocation) && command !== "stash") return undefined;
  else if (fetchesIntoRef) simulation.checkout.refs.unknown = true;
  else if (!IRRELEVANT.test(command)) {
    markContentUnknown(simulation);
    if (MOVE_HEAD.test(command)) moveHead(simulation.checkout, undefined);
    else if (!CHANGE_CONTENT.test(command)) simulation.checkout.refs.unknown = true;
  }
  return undefined;
}
