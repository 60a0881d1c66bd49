// Works out what `git subtree push` sends. It rewrites a folder's history, so the commits that leave do not exist yet.
import { resolve } from "../../core/paths.ts";
import type { PlannedPush } from "../outgoing.ts";
import { git } from "../run.ts";
import { remoteNamed } from "./destinations.ts";
import { branchName, partlyKnown, revision, withPrinted } from "./head.ts";
import { optionsOf, type Simulation } from "./simulation.ts";
import { transferOf, UNKNOWN_TRANSFER } from "./updates.ts";

/** Checks and review get the work that no remote has. `commits` and `subtree` go by what this one remote has. */
export async function simulateSubtreePush(simulation: Simulation): Promise<PlannedPush[]> {
  const { checkout, checkout: { repository, refs }, invocation } = simulation;
  const options = optionsOf(simulation, "P|prefix= b|branch= m|message= onto= annotate=");
  const [, given, refspec] = options.operands;
  const remote = remoteNamed(given?.text ?? "", await refs.config(invocation));
  const spelt = refspec ? withPrinted(refspec, checkout).text : "";
  const [, source = "HEAD", branch] = /^\+?(?:([^:{]*):)?(.*)$/s.exec(spelt)!;
  const tip = await revision(checkout, partlyKnown(source));
  if (!tip) return [{ kind: "push", repository, remote, targets: [], ...UNKNOWN_TRANSFER }];

  const targets = [{ ref: `refs/heads/${branchName(branch)}`, tip }];
  const { updates } = await transferOf(repository, targets, { remotes: ["*"] });
  const theirs = [...await refs.all()]
    .flatMap(([name, { commit }]) => name.startsWith(`refs/remotes/${remote}/`) && commit || []);
  const prefix = options.value("prefix");
  const folder = prefix?.known ? resolve("/", prefix.text).slice(1) : "";
  const sent = folder
    ? await historyOf(folder, { tip, theirs }, repository.gitDir)
    : await transferOf(repository, targets, { commits: theirs });
  return [{ kind: "push", repository, remote, targets, ...sent, updates }];
}

/** The part of a folder's history that a remote lacks, whose branches are at `theirs`. */
async function historyOf(
  folder: string,
  { tip, theirs }: { readonly tip: string; readonly theirs: readonly string[] },
  gitDir: string,
): Promise<Pick<PlannedPush, "commits" | "subtree">> {
  async function ask(args: readonly string[], input: readonly string[]): Promise<string[]> {
    const options = { input: input.map((line) => `${line}\n`).join("") };
    return (await git(gitDir, ["--no-replace-objects", "--literal-pathspecs", ...args], options)).match(/.+/g) ?? [];
  }
  const log = ["log", "--no-show-signature", "--stdin", "--ignore-missing"];
  const published = theirs.map((id) => `^${id}`);
  const [touching, joins, theirTrees] = await Promise.all([
    ask([...log, "--format=%H %P", "--full-history", "--", folder], [tip, ...published]),
    ask([...log, "--format=%B", "--fixed-strings", `--grep=git-subtree-dir: ${folder}`], [tip]),
    theirs.length > 0 ? ask([...log, "--format=%T"], theirs) : [],
  ]);
  const rows = touching.map((row) => row.split(" "));
  const treesAt = (ids: readonly string[]): Promise<string[]> =>
    ask(["cat-file", "--batch-check=%(objectname)"], ids.map((id) => `${id}:${folder}`));
  // A rewritten commit has another id on the remote, but its tree is the folder's.
  const [known, trees] = [new Set(theirTrees), await treesAt(rows.map(([id]) => id))];
  const commits = rows.flatMap(([id], at) => known.has(trees[at]) ? [] : id);

  // What `git subtree add` and `pull` took in has its files at the top, and leaves as it is.
  const added = joins.join("\n").matchAll(
    /^git-subtree-dir: (.*?)\/*\n(?:git-subtree-mainline.*\n)?git-subtree-split: (\w+)/gm,
  );
  const starts = [...added].flatMap(([, dir, id]) => dir === folder ? id : []);
  if (starts.length === 0) return { commits: [], subtree: { folder, commits } };
  const merged = rows.flatMap(([, , ...others]) => others).filter(Boolean);
  const pulled = (await treesAt(merged)).flatMap((tree, at) => tree.endsWith(" missing") ? merged[at] : []);
  // A branch from before the folder was added lacks it too, but that is the project's own history.
  const foreign = await Promise.all(pulled.map(async (id) => {
    const shared = await ask(["merge-base", id, ...starts], []).catch(() => []);
    return shared.length > 0 ? [id] : [];
  }));
  const whole = await ask([...log, "--format=%H"], [...starts, ...foreign.flat(), ...published]);
  return { commits: whole, subtree: { folder, commits } };
}
