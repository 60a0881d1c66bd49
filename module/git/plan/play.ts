// Plays a line's commands, in order, on a model of one clone.
import type { Context } from "../../gate.ts";
import { changesNothing } from "../../shell/effects.ts";
import { pushes } from "../../shell/place.ts";
import type { Invocation, Line } from "../../shell/types.ts";
import type { Outgoing, PlannedPullRequest, Transfer } from "../outgoing.ts";
import type { Repository } from "../repository.ts";
import { playBranch, playConfig, playIntegration, playRemote, playSwitch, playTag } from "./branching.ts";
import { type Checkout, moveHead, openCheckout } from "./checkout.ts";
import { playCommit } from "./commit.ts";
import { FileChanges } from "./files.ts";
import { parseGh } from "./gh.ts";
import { playPush, playSubtreePush } from "./push.ts";
import { Refs } from "./refs.ts";
import { playAdd, playMv, playReset, playRestore, playRm } from "./staging.ts";
import { loseContent, type Step } from "./step.ts";
import { NO_TRANSFER, transferOf, UNKNOWN_TRANSFER } from "./updates.ts";

const PLAYERS: ReadonlyMap<string, (step: Step) => void | Promise<void>> = new Map(Object.entries({
  add: playAdd,
  stage: playAdd,
  rm: playRm,
  mv: playMv,
  reset: playReset,
  restore: playRestore,
  checkout: playSwitch,
  switch: playSwitch,
  branch: playBranch,
  tag: playTag,
  pull: playIntegration,
  merge: playIntegration,
  rebase: playIntegration,
  config: playConfig,
  remote: playRemote,
}));
const BYSTANDERS =
  /^(?:fetch|gc|prune|repack|maintenance|fsck|notes|worktree|clone|init|archive|bundle|format-patch|hash-object|write-tree|commit-tree|merge-tree|reflog|credential|pack-refs|difftool)$/;
const CHANGE_CONTENT =
  /^(?:stash|apply|clean|submodule|update-index|read-tree|checkout-index|sparse-checkout|mergetool|rerere|lfs)$/;
const MOVE_HEAD = /^(?:cherry-pick|revert|am)$/;
/** Ordinary programs move no refs. These are made to. */
const RELEASE_TOOLS =
  /^(?:(?:npm|pnpm|yarn|lerna|bun pm) version (?!.*--no-git-tag-version)|cargo release|cz bump|gh (?:pr checkout|repo sync)|standard-version|release-it|semantic-release|bumpp|bump2?version)/;

/** The work tree in which an invocation runs, when it belongs to the clone that is being played. */
export type Locate = (invocation: Invocation) => Promise<Repository | undefined>;

function pullRequestOf(
  invocation: Invocation,
): Omit<PlannedPullRequest, "repository" | "head" | keyof Transfer> | undefined {
  const { noun, verb, options } = parseGh(invocation) ?? {};
  if (noun !== "pr" || verb !== "create" && verb !== "ready" && verb !== "merge") return undefined;
  if (!options || options.has("undo", "disable-auto")) return undefined;
  const selector = verb === "create" ? options.value("head") : options.operands[0];
  const repo = options.value("repo") ?? invocation.env.get("GH_REPO");
  return { kind: "pr", verb, selector: selector?.text, base: options.value("base")?.text, repo: repo?.text };
}

export function commitsOrSends(invocation: Invocation): boolean {
  const { git, remote } = invocation;
  return !remote && (git?.command === "commit" || pushes(invocation) || pullRequestOf(invocation) !== undefined);
}

export async function playLine(line: Line, locate: Locate, context: Context): Promise<Outgoing[]> {
  const played = line.invocations.slice(0, line.invocations.findLastIndex(commitsOrSends) + 1);
  if (played.length === 0) return [];
  using scratch = context.store.scratch();
  const files = new FileChanges();
  const checkouts = new Map<string, Checkout>();
  const outgoing: Outgoing[] = [];
  let refs: Refs | undefined;

  for (const invocation of played) {
    if (invocation.remote) continue;
    if (changesNothing({ ...invocation, redirects: [] })) {
      files.notePaths(invocation);
      continue;
    }
    const { git: call, program, args } = invocation;
    const releases = RELEASE_TOOLS.test([program, ...args.slice(0, 5).map(({ text }) => text)].join(" "));
    if (!call && program !== "gh") files.note(invocation);
    const repository = call || releases || commitsOrSends(invocation) ? await locate(invocation) : undefined;
    if (repository) {
      refs ??= new Refs(repository);
      const indexPath = `${scratch.path}/index-${checkouts.size}`;
      const [checkout] = await Promise.all([
        checkouts.get(repository.root) ?? openCheckout(repository, refs, indexPath),
        // A push needs these next, and they can be read meanwhile.
        ...call?.command === "push" ? [refs.config(), refs.all()] : [],
      ]);
      checkouts.set(repository.root, checkout);
      const dir = call ? call.dir : invocation.cwd;
      if (releases || dir === undefined || invocation.env.has("GIT_INDEX_FILE")) refs.lost = true;
      const planned = call
        ? await playGit({ line, invocation, call, dir: dir ?? repository.root, checkout, files, context }, played)
        : await planPullRequest(invocation, checkout);
      if (planned) outgoing.push(planned);
    } else if (call && call.command !== "push" && !BYSTANDERS.test(call.command)) {
      // A commit in a submodule changes what the project around it would stage.
      files.paths.push(call.dir ?? "/");
    }
    // What `git rm` deletes is played exactly.
    if (call || program === "gh") {
      files.notePaths(call?.command === "rm" && repository ? { ...invocation, git: undefined } : invocation);
    }
  }
  return outgoing;
}

async function planPullRequest(invocation: Invocation, checkout: Checkout): Promise<Outgoing | undefined> {
  const request = pullRequestOf(invocation);
  if (!request) return undefined;
  const { repository, refs } = checkout;
  const head = refs.lost ? undefined : checkout.head;
  // Without `--head`, `gh pr create` offers to push the commits that no remote has.
  const transfer = request.verb !== "create" || request.selector !== undefined
    ? NO_TRANSFER
    : head
    ? await transferOf(repository, [{ ref: "HEAD", tip: head }], { remotes: ["*"] })
    : UNKNOWN_TRANSFER;
  return { ...request, repository, head, ...transfer };
}

async function playGit(step: Step, played: readonly Invocation[]): Promise<Outgoing | undefined> {
  const { command, args } = step.call;
  if (command === "commit") return playCommit(step, step.invocation !== played.at(-1));
  if (pushes(step.invocation)) return command === "push" ? playPush(step) : playSubtreePush(step);
  const player = PLAYERS.get(command);
  const fetchesIntoRef = command === "fetch" && args.some(({ text }) => /^[\w+/*.-]+:(?!\/|refs\/remotes)/.test(text));
  if (player) await player(step);
  else if (fetchesIntoRef) step.checkout.refs.lost = true;
  else if (!BYSTANDERS.test(command)) {
    loseContent(step);
    if (MOVE_HEAD.test(command)) moveHead(step.checkout, undefined);
    else if (!CHANGE_CONTENT.test(command)) step.checkout.refs.lost = true;
  }
  return undefined;
}
