// Remembers the findings that the user has said yes to, or has committed in person. No host reports the answer to a
// question, so the yes is read from what follows it: the commit is made.
import { digest } from "../../core/text.ts";
import type { Context, RepositoryContext } from "../../gate.ts";
import { tryGit } from "../../git/run.ts";
import { expectAfter, noteAfter } from "../../marker/after.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import type { Store } from "../../marker/store.ts";
import type { Finding } from "./change.ts";

const ACCEPTED: MarkerKind<Finding> = { name: "accepted-weakening" };
/** For each work tree, what a tool call was asked about and where HEAD was then. */
const ASKED: MarkerKind<Record<string, { readonly head?: string; readonly findings: readonly Finding[] }>> = {
  name: "integrity",
};
/** What git's pre-commit hook objected to, by the commit's tree. */
const HELD: MarkerKind<readonly Finding[]> = { name: "held-weakening" };

export async function withoutAccepted(findings: readonly Finding[], store: Store): Promise<Finding[]> {
  const keys = await Promise.all(findings.map(keyOf));
  return findings.filter((_, at) => !store.has(ACCEPTED, keys[at]));
}

export async function accept(findings: readonly Finding[], store: Store): Promise<void> {
  for (const data of findings) {
    const key = await keyOf(data);
    store.attempt("note an accepted change", () => store.write(ACCEPTED, key, { data }));
  }
}

/** Notes a question about a commit of `tree`, for `acceptAfterCall` or `acceptAfterHook`. */
export async function noteQuestion(
  findings: readonly Finding[],
  tree: string,
  context: RepositoryContext,
): Promise<void> {
  const { store, call, repository: { root } } = context;
  if (context.host === "git") store.write(HELD, tree, { data: findings });
  else if (call) {
    expectAfter(store, call, ASKED, {
      ...noteAfter(store, call, ASKED),
      [root]: { head: await headOf(root), findings },
    });
  }
}

/** A call that was asked about ends only if the user let it run. */
export async function acceptAfterCall({ store, call }: Context): Promise<void> {
  for (const [root, { head, findings }] of Object.entries(noteAfter(store, call, ASKED) ?? {})) {
    if (await headOf(root) !== head) await accept(findings, store);
  }
}

/** Git runs commit-msg only once pre-commit has passed, which after an objection takes the user's override. */
export async function acceptAfterHook(tree: string, store: Store): Promise<void> {
  await accept(store.read(HELD, tree)?.data ?? [], store);
  store.remove(HELD, tree);
}

function headOf(root: string): Promise<string | undefined> {
  return tryGit(root, ["rev-parse", "--verify", "HEAD"]);
}

function keyOf({ path, what }: Finding): Promise<string> {
  return digest(path, what);
}
