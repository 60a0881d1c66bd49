// What the user changes or commits between the agent's turns needs no yes.
import type { EventOf } from "../../../core/event.ts";
import type { RepositoryContext } from "../../../gate.ts";
import { attributeChanges, type KnownWork, type Writes } from "../../../git/attribution.ts";
import { fileChanges } from "../../../git/changes.ts";
import { git } from "../../../git/run.ts";
import { sharedSnapshot } from "../../../git/snapshot.ts";
import { unfinishedWrites } from "../../../git/turns.ts";
import type { MarkerKind } from "../../../marker/marker.ts";
import { worktreeId } from "../../../policy/state.ts";
import { accept, onlyProtected } from "./accepted.ts";
import { changesOfCommits } from "./outgoing.ts";

/** A work tree at its last prompt or stop. `changes` are the agent's uncommitted ones to protected files. */
interface Seen extends KnownWork {
  readonly session: string;
  /** The commits that HEAD and the branches were on. */
  readonly tips: readonly string[];
}

const SEEN: MarkerKind<Seen> = { name: "protected-turn" };

export async function acceptUsersWork(event: EventOf<"prompt" | "stop">, context: RepositoryContext): Promise<void> {
  if (event.agent) return;
  const { store, session, repository, repository: { root } } = context;
  const last = store.read(SEEN, worktreeId(repository))?.data;
  const [now, branches, writes] = await Promise.all([
    sharedSnapshot(context),
    git(root, ["for-each-ref", "--format=%(objectname) %(worktreepath)", "refs/heads"]),
    writesSince(last, event, context),
  ]);
  const uncommitted = onlyProtected(await fileChanges(root, now.head, now.tree), context);
  const { own, others } = last
    ? await attributeChanges(repository, last, { now, writes })
    : { own: writes === true ? uncommitted : [], others: [] };
  const agents = new Set([...last?.changes ?? [], ...own].map(({ path }) => path));
  const { changes = [], users = [] } = Object.groupBy(
    uncommitted,
    ({ path }) => agents.has(path) ? "changes" : "users",
  );
  const head = now.head ? [now.head] : [];
  const tips = [...head, ...branches.match(/^\w+/gm) ?? []];

  if (event.kind === "prompt") {
    // Another agent may be at work on a branch that another work tree has checked out.
    const idle = [...head, ...branches.match(/^\w+(?= $)/gm) ?? []];
    const moved = writes === true ? [] : [...new Set(idle).difference(new Set(last?.tips))];
    const known = last?.tips.map((id) => `^${id}`) ?? [];
    const committed = moved.length > 0 ? await changesOfCommits(root, [...moved, ...known], "--not", "--remotes") : [];
    accept([...committed.reverse(), ...others, ...users], context);
  }
  const seen = { head: now.head, tree: now.tree, at: now.at };
  store.write(SEEN, worktreeId(repository), { data: { seen, changes, session, tips } });
}

/** What an agent may have written since `last`. */
async function writesSince(
  last: Seen | undefined,
  event: EventOf<"prompt" | "stop">,
  { store, repository, session }: RepositoryContext,
): Promise<Writes> {
  // A prompt without text stands for a turn that is already under way, and nothing is known of its start.
  if (event.kind === "stop" || !last && event.text === "") return true;
  const sessions = [...new Set([session, last?.session ?? session])];
  const writes = await Promise.all(sessions.map((each) => unfinishedWrites(store, repository, each)));
  return writes.includes(true) || writes.flatMap((each) => each === true ? [] : each);
}
