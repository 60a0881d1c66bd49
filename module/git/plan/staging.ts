// The commands that change the index, simulated on a scratch index.
import { basename, isWithin, relative, resolve } from "../../core/paths.ts";
import { literal } from "../../shell/word.ts";
import { emptyTree } from "../changes.ts";
import { splitNul } from "../run.ts";
import { moveHead, revision } from "./head.ts";
import { PATHSPEC_OPTIONS, pathspecsOf, reachOf } from "./pathspecs.ts";
import { markContentUnknown, optionsOf, type Simulation } from "./simulation.ts";

const ADD_FLAGS = "f|force u|update A|all no-all ignore-removal no-ignore-removal N|intent-to-add renormalize sparse " +
  "ignore-errors refresh";
const LONG_NAMES: Readonly<Record<string, string>> = { f: "force", u: "update", A: "all", N: "intent-to-add" };
/** How many paths are added one by one when git refuses them together. */
const MOST_RETRIES = 50;

export async function simulateAdd(simulation: Simulation): Promise<void> {
  const options = optionsOf(
    simulation,
    `${ADD_FLAGS} chmod= n|dry-run p|patch i|interactive e|edit ${PATHSPEC_OPTIONS}`,
  );
  if (options.has("n")) return;
  if (options.has("p", "i", "e")) {
    simulation.checkout.indexUnknown = true;
    return;
  }
  const passed = new Set([...ADD_FLAGS.split(/[ |]/), "chmod"]);
  const flags = options.given.filter(({ name }) => passed.has(name))
    .map(({ name, value }) => `--${LONG_NAMES[name] ?? name}${value ? `=${value.text}` : ""}`);
  const pathspecs = await pathspecsOf(simulation, options, options.operands);
  if (pathspecs.length > 0 || options.operands.length === 0) await stage(simulation, flags, pathspecs);
}

/** Runs `git add` with these flags. */
export async function stage(
  simulation: Simulation,
  flags: readonly string[],
  pathspecs: readonly string[],
): Promise<void> {
  const { checkout, files, dir } = simulation;
  const unsettled = files.touches(reachOf(simulation, pathspecs));
  if (unsettled) checkout.indexUnknown = true;
  let { code, stderr } = await checkout.index.runOn(["add", ...flags], pathspecs, dir);
  // A host's sandbox mounts /dev/null over some files. Outside it, where the line will be judged, they are not there.
  if (stderr.includes("can only add regular files")) {
    ({ code, stderr } = await checkout.index.runOn(["add", "--ignore-errors", ...flags], pathspecs, dir));
  }
  // Code 1 is for ignored paths, and git adds the rest. What else fails here may work once the line runs.
  if (code > 1 && !stderr.includes("did not match any file")) checkout.indexUnknown = true;
  if (code > 1 && unsettled && pathspecs.length > 1) {
    for (const each of pathspecs.slice(0, MOST_RETRIES)) await checkout.index.runOn(["add", ...flags], [each], dir);
  }
  if (checkout.deleted.length > 0) {
    const input = checkout.deleted.map((path) => `${path}\0`).join("");
    await checkout.index.run(["update-index", "--force-remove", "-z", "--stdin"], { input });
  }
  if (files.ignored.length > 0 && !flags.includes("--force")) await unstageIgnored(simulation);
}

/** Unstages new files that the line has just told git to ignore. */
async function unstageIgnored({ checkout, files }: Simulation): Promise<void> {
  const { index, base, repository } = checkout;
  const excludes = files.ignored.filter(({ dir }) => isWithin(repository.root, dir)).map(({ dir, pattern }) => {
    const anchored = dir !== repository.root && /\/./.test(pattern);
    return `--exclude=${anchored ? resolve(`/${relative(repository.root, dir)}`, `./${pattern}`) : pattern}`;
  });
  const ignored = splitNul((await index.run(["ls-files", "-z", "--cached", "--ignored", ...excludes])).stdout);
  if (ignored.length === 0) return;
  await index.runOn(["--literal-pathspecs", "reset", "-q", base ?? await emptyTree(repository.gitDir)], ignored);
}

export async function simulateRm(simulation: Simulation): Promise<void> {
  const options = optionsOf(simulation, `n|dry-run cached r ignore-unmatch ${PATHSPEC_OPTIONS}`);
  if (options.has("n")) return;
  const pathspecs = await pathspecsOf(simulation, options, options.operands);
  const flags = [...options.has("r") ? ["-r"] : [], ...options.has("ignore-unmatch") ? ["--ignore-unmatch"] : []];
  const { checkout } = simulation;
  // In a subfolder, `git rm` refuses to read its paths from a file.
  const { stdout } = await checkout.index.run(["rm", "--cached", "--force", ...flags, "--", ...pathspecs], {
    dir: simulation.dir,
  });
  if (!options.has("cached")) checkout.deleted = checkout.deleted.concat(stdout.match(/(?<=^rm ').*(?='$)/gm) ?? []);
}

export async function simulateMv(simulation: Simulation): Promise<void> {
  const { checkout, dir } = simulation;
  const options = optionsOf(simulation, "n|dry-run");
  if (options.has("n")) return;
  const { root } = checkout.repository;
  const paths = (await pathspecsOf(simulation, options, options.operands.slice(0, -1))).map((path) =>
    resolve(dir, path)
  );
  const last = options.operands.at(-1);
  const target = last?.known ? resolve(dir, last.text) : undefined;
  if (!target || paths.length === 0 || ![target, ...paths].every((path) => isWithin(root, path))) {
    return markContentUnknown(simulation);
  }
  const list = async (...args: string[]): Promise<string[]> =>
    splitNul((await checkout.index.run(["--literal-pathspecs", "ls-files", "-z", ...args])).stdout);
  const within = await list("--cached", "--others", "--directory", "--", target);
  const intoFolder = paths.length > 1 || simulation.files.folders.includes(target) ||
    within.some((path) => path !== relative(root, target));
  // A folder that a program has yet to make cannot be told from a new name.
  if (!intoFolder && simulation.files.touches([target]) && !/\.\w+$|\/$/.test(last!.text)) checkout.indexUnknown = true;
  let input = "";
  for (const source of paths) {
    const entries = await list("--stage", "--", source);
    const from = relative(root, source);
    const into = intoFolder || last!.text.endsWith("/") && entries[0]?.endsWith(`\t${from}`);
    const to = relative(root, into ? `${target}/${basename(source)}` : target);
    for (const entry of entries) {
      const tab = entry.indexOf("\t");
      const removal = entry.replace(/^\d+/, "0");
      input += `${removal}\0${entry.slice(0, tab + 1)}${to}${entry.slice(tab + 1 + from.length)}\0`;
    }
  }
  await checkout.index.run(["update-index", "--replace", "-z", "--index-info"], { input });
}

export async function simulateReset(simulation: Simulation): Promise<void> {
  const { checkout } = simulation;
  const options = optionsOf(simulation, `soft mixed hard merge keep p|patch ${PATHSPEC_OPTIONS}`);
  if (options.has("p")) return markContentUnknown(simulation);
  const [first] = options.operands;
  const named = first && options.dashDash !== 0 ? await revision(checkout, first) : undefined;
  const onlyCommit = options.has("soft", "hard", "merge", "keep") || options.dashDash === 1;
  if (first && !named && options.dashDash !== 0 && (onlyCommit || !first.known || checkout.headUnknown)) {
    moveHead(checkout, undefined);
    return markContentUnknown(simulation);
  }
  const words = options.operands.slice(named ? 1 : 0);
  const source = named ?? checkout.base ?? await emptyTree(checkout.repository.gitDir);
  if (words.length > 0 || options.has("pathspec-from-file")) {
    return unstage(simulation, source, await pathspecsOf(simulation, options, words));
  }
  if (named) moveHead(checkout, checkout.base = named);
  checkout.merging = [];
  if (!options.has("soft")) await unstage(simulation, source, [":/"]);
  if (options.has("hard", "merge", "keep")) simulation.files.anywhere = true;
}

export async function simulateRestore(simulation: Simulation): Promise<void> {
  const options = optionsOf(simulation, `S|staged W|worktree s|source= p|patch conflict= ${PATHSPEC_OPTIONS}`);
  if (!options.has("staged")) return;
  const source = await revision(simulation.checkout, options.value("source") ?? literal("HEAD"));
  if (!source || options.has("p")) return markContentUnknown(simulation);
  await unstage(simulation, source, await pathspecsOf(simulation, options, options.operands));
}

/** With paths, `git reset` changes the index alone. Without any it would move HEAD, so it is never run that way. */
async function unstage({ checkout, dir }: Simulation, source: string, pathspecs: readonly string[]): Promise<void> {
  if (pathspecs.length > 0) await checkout.index.runOn(["reset", "-q", source], pathspecs, dir);
}
