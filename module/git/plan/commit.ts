import { isWithin, relative, resolve } from "../../core/paths.ts";
import { Store } from "../../marker/store.ts";
import type { Options } from "../../shell/options.ts";
import type { Word } from "../../shell/types.ts";
import { joinWords, literal, unknown } from "../../shell/word.ts";
import type { PlannedCommit } from "../outgoing.ts";
import type { Repository } from "../repository.ts";
import { git } from "../run.ts";
import { mergeHeads } from "./checkout.ts";
import { moveHead, revision } from "./head.ts";
import { PATHSPEC_OPTIONS, pathspecsOf } from "./pathspecs.ts";
import { commitNamed } from "./refs.ts";
import { ScratchIndex } from "./scratch_index.ts";
import { stage } from "./staging.ts";
import { optionsOf, type Simulation } from "./simulation.ts";
import { textOfFile, textOfWord } from "./file_text.ts";

const OPTIONS = "a|all i|include o|only amend m|message= F|file= C|reuse-message= c|reedit-message= fixup= squash= " +
  "t|template= author= date= cleanup= trailer= u|untracked-files=? S|gpg-sign=? p|patch interactive dry-run short " +
  `porcelain long z|null h|help allow-empty allow-empty-message ${PATHSPEC_OPTIONS}`;

/** A fixed author and time, so that a retry of the line gives the same ids. */
export const STAND_IN = Object.fromEntries(["AUTHOR", "COMMITTER"].flatMap((role) => [
  [`GIT_${role}_NAME`, "Harness"],
  [`GIT_${role}_EMAIL`, "harness@localhost"],
  [`GIT_${role}_DATE`, "@4000000000 +0000"],
]));

/** The commit that a `git commit` makes, if any. With `followed`, a stand-in commit becomes HEAD for later commands. */
export async function simulateCommit(simulation: Simulation, followed: boolean): Promise<PlannedCommit | undefined> {
  const { checkout, files } = simulation;
  const { repository } = checkout;
  const options = optionsOf(simulation, OPTIONS);
  if (options.has("dry-run", "short", "porcelain", "long", "null", "help")) return undefined;
  if (options.has("patch", "interactive")) checkout.indexUnknown = true;

  const [staged, message, parents] = await Promise.all([
    treeOf(simulation, options),
    messageOf(simulation, options),
    parentsOf(simulation, options),
  ]);
  const likelyTree = staged ?? await git(repository.gitDir, ["rev-parse", `${checkout.base}^{tree}`]);
  const known = staged !== undefined && !checkout.indexUnknown && !checkout.headUnknown && !checkout.refs.unknown;
  if (followed) {
    const args = ["commit-tree", "--no-gpg-sign", ...parents.flatMap((parent) => ["-p", parent]), likelyTree];
    checkout.base = await git(repository.gitDir, args, { env: STAND_IN, input: `${message.text}\n` });
    checkout.merging = [];
    moveHead(checkout, known ? checkout.base : undefined);
  }
  const inRoot = (paths: readonly string[]): string[] =>
    paths.filter((path) => isWithin(repository.root, path)).map((path) => relative(repository.root, path));
  return {
    kind: "commit",
    repository,
    parent: parents[0],
    merged: parents.slice(1),
    tree: known ? likelyTree : undefined,
    likelyTree,
    message: message.text,
    ...!message.known && { messageUnknown: true },
    ...!known && { written: inRoot(files.paths), rewritten: inRoot(files.rewritten) },
  };
}

async function treeOf(simulation: Simulation, options: Options): Promise<string | undefined> {
  const { index, base, repository } = simulation.checkout;
  const pathspecs = await pathspecsOf(simulation, options, options.operands);
  if (options.has("all") || pathspecs.length > 0) await stage(simulation, ["--update"], pathspecs);
  const whole = await index.writeTree();
  if (!whole || options.has("include") || pathspecs.length === 0 && !options.has("only")) return whole;

  // Only the named paths go in. What else is staged stays for a later commit.
  const partial = new ScratchIndex(repository, `${index.path}.partial`);
  await partial.run(["read-tree", base ?? "--empty"]);
  if (pathspecs.length > 0) await partial.runOn(["reset", "-q", whole], pathspecs, simulation.dir);
  return partial.writeTree();
}

async function parentsOf({ checkout }: Simulation, options: Options): Promise<string[]> {
  const { base, merging, repository } = checkout;
  if (base === undefined) return [];
  if (!options.has("amend")) return [base, ...merging];
  return (await git(repository.gitDir, ["rev-parse", `${base}^@`])).match(/\S+/g) ?? [];
}

async function messageOf(simulation: Simulation, options: Options): Promise<Word> {
  const { checkout, invocation, line } = simulation;
  const file = options.value("file");
  const parts = await Promise.all(
    file ? [textOfFile(file, invocation, line)] : options.values("message").map((word) => textOfWord(word, line)),
  );
  if (parts.length === 0) {
    const reused = options.value("C") ?? options.value("c");
    const source = reused ? await revision(checkout, reused) : options.has("amend") ? checkout.base : undefined;
    const show = ["log", "-1", "--no-show-signature", "--format=%B", `${source}`, "--"];
    parts.push(source ? literal((await git(checkout.repository.gitDir, show)).trimEnd()) : unknown(""));
  }
  return joinWords([...parts, ...options.values("trailer")], "\n\n");
}

/** The commit that the index holds now, for a pre-commit hook. `GIT_INDEX_FILE` shows that hook `commit -a` and paths. */
export async function stagedCommit(repository: Repository, message: string = ""): Promise<PlannedCommit> {
  const { root, gitDir, commonDir } = repository;
  using scratch = new Store(`${commonDir}/harness`, "git").scratch();
  const source = resolve(root, Deno.env.get("GIT_INDEX_FILE") ?? `${gitDir}/index`);
  const [tree, parent] = await Promise.all([
    new ScratchIndex(repository, `${scratch.path}/index`, source).writeTree(),
    commitNamed(root, "HEAD"),
  ]);
  if (!tree) throw new Error(`Cannot read the index of "${root}": it has conflicts`);
  const stagedTree = Deno.env.get("HARNESS_STAGED_TREE");
  const merged = mergeHeads(repository);
  return {
    kind: "commit",
    repository,
    parent,
    merged,
    tree,
    likelyTree: tree,
    message,
    ...stagedTree && { stagedTree },
  };
}
