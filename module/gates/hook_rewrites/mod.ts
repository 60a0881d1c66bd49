// Records what the project's own pre-commit hook does to the files of an agent's commit. It never objects.
import type { Decision } from "../../core/decision.ts";
import { digest } from "../../core/text.ts";
import { type Context, type GateEvent, inRepository, isOutgoing, type RepositoryContext } from "../../gate.ts";
import { blobOf, type FileChange, fileChanges } from "../../git/changes.ts";
import { gitFacts } from "../../git/facts/mod.ts";
import { recordRewrite } from "../../git/hook_rewrites.ts";
import type { PlannedCommit } from "../../git/outgoing.ts";
import type { Repository } from "../../git/repository.ts";
import { git, tryGit } from "../../git/run.ts";
import { blobsOf } from "../../git/worktree.ts";
import { expectAfter, noteAfter } from "../../marker/after.ts";
import { acceptOffer, makeOffer, runningApproval } from "../../marker/approvals.ts";
import type { MarkerKind } from "../../marker/marker.ts";

/** A commit that a call is about to make. */
interface Planned {
  readonly repository: Repository;
  readonly head?: string;
  readonly tree: string;
  /** Its files, each with the version that the work tree has as `before`. */
  readonly files: readonly Omit<FileChange, "after">[];
}

const PLANNED: MarkerKind<Planned> = { name: "planned-commit" };
const MOST_FILES = 1000;
/** The note of a refused commit has a hook run after every command until it is stale. */
const STALE_MS = 15 * 60_000;

export async function decide(event: GateEvent, context: Context): Promise<Decision[]> {
  if (event.kind === "command-done") await afterCall(context);
  if (!isOutgoing(event) || !inRepository(context)) return [];
  const [commit, another] = event.outgoing.filter((each) => each.kind === "commit");
  if (!commit?.tree || another || commit.writesAfter) return [];
  const { repository, parent, stagedTree } = commit;
  if (context.call !== "") await beforeCall(commit, context);
  else if (stagedTree && stagedTree !== commit.tree) {
    const files = await fileChanges(repository.root, parent, stagedTree);
    await recordCommitted({ repository, tree: stagedTree, files }, commit.tree, context);
  }
  return [];
}

function headOf(root: string): Promise<string | undefined> {
  return tryGit(root, ["rev-parse", "--verify", "HEAD"]);
}

async function beforeCall({ parent, likelyTree: tree }: PlannedCommit, context: RepositoryContext): Promise<void> {
  const { store, call, repository, repository: { root } } = context;
  const hook = await git(root, ["rev-parse", "--path-format=absolute", "--git-path", "hooks/pre-commit"]);
  if (await gitFacts().kind(hook) !== "file") return;
  const changes = (await fileChanges(root, parent, tree)).filter(({ after }) => after.startsWith("100"))
    .slice(0, MOST_FILES);
  const [head, blobs] = await Promise.all([headOf(root), blobsOf(root, changes.map(({ path }) => path))]);
  const files = changes.map(({ path, after }, at) => ({ path, before: after.replace(blobOf(after)!, `${blobs[at]}`) }));
  expectAfter(store, call, PLANNED, { repository, head, tree, files }, STALE_MS);
}

async function recordCommitted(
  { repository, tree, files }: Planned,
  committed: string,
  { store }: Context,
): Promise<void> {
  const paths = new Set(files.map(({ path }) => path));
  const changes = await fileChanges(repository.root, tree, committed);
  recordRewrite(store, { tree, changes: changes.filter(({ path }) => paths.has(path)) });
}

async function afterCall(context: Context): Promise<void> {
  const { store, call } = context;
  const planned = noteAfter(store, call, PLANNED);
  if (!planned) return;
  const { repository: { root }, tree, files } = planned;
  const [head, blobs] = await Promise.all([headOf(root), blobsOf(root, files.map(({ path }) => path))]);
  const changes = files.map((file, at) => ({ ...file, after: `${file.before.split(" ")[0]} ${blobs[at]}` }))
    .filter(({ before, after }) => before !== after);
  recordRewrite(store, { tree, changes });
  if (head && head !== planned.head) await recordCommitted(planned, head, context);
  else if (changes.length > 0) await keepApproval(context);
}

/** The hook mended files and stopped the commit. What the user allowed for that content holds for the retry. */
async function keepApproval({ store, session, call }: Context): Promise<void> {
  const { rules = [], content = [], targets = [], how = "question" } = runningApproval(store, session) ?? {};
  const onContent = targets.filter((target) => content.some((tree) => target.includes(tree)));
  if (onContent.length === 0) return;
  const key = await digest("retry", call);
  const summary = "a commit that a git hook reformatted";
  acceptOffer(store, makeOffer(store, key, { kind: "call", key, rules, content, targets: onContent, summary }), {
    how,
  });
}
