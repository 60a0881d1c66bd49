// The protected files that a command line is seen to change. The commit or the push catches what a program hides.
import { basename, isWithin, relative, resolve } from "../../../core/paths.ts";
import type { Context } from "../../../gate.ts";
import { textOfFile } from "../../../git/plan/file_text.ts";
import { splitNul, tryGit } from "../../../git/run.ts";
import { resolveSymlinks } from "../../../process/alias.ts";
import { COPY, copyOperands, writtenPaths } from "../../../shell/effects.ts";
import { parseOptions } from "../../../shell/options.ts";
import { type Target, targetOf } from "../../../shell/target.ts";
import type { GitCall, Invocation, Line, Word } from "../../../shell/types.ts";
import { literal } from "../../../shell/word.ts";
import { parseFind } from "../filesystem/find_expression.ts";
import { reach } from "../filesystem/target.ts";
import { inRealFolders, protectedAt, protects, workTreeOf, type Written } from "./written.ts";

/** Programs that act on a symlink itself, and not on what it leads to. */
const KEEPS_LINK_TARGET = /^(?:rm|unlink|rimraf|trash|mv|ln)$/;
/** Programs that, given a folder, change all that is in it. */
const TAKES_FOLDERS = /^(?:rm|rimraf|trash|chmod|chown|chgrp)$/;
/** The most commands of a line that are looked at, and the most files that are looked for in a folder that is copied. */
const MOST_LOOKED_AT = 200;

export async function protectedInLine(line: Line, context: Context): Promise<Written[]> {
  const listings = new Map<string, Promise<string[]>>();
  const isProtected = protects(context.policy);

  /** The protected files at or below `base`. An ignored folder stands for all that it holds. */
  async function list(base: string): Promise<string[]> {
    const root = (await workTreeOf(base, context) ?? context.repository)?.root;
    if (!root || !isWithin(root, base) && !isWithin(base, root)) return [];
    const pathspec = `:(literal)${isWithin(root, base) ? relative(root, base) : "."}`;
    const lists = await Promise.all(
      [["-co"], ["-oi", "--directory"]].map((flags) =>
        tryGit(root, ["ls-files", "-z", "--exclude-standard", ...flags, "--", pathspec])
      ),
    );
    return splitNul(lists.join("")).map((path) => path.replace(/\/$/, "")).filter(isProtected)
      .map((path) => `${root}/${path}`);
  }

  const below = (base: string): Promise<string[]> => listings.getOrInsertComputed(base, list);
  const paths: string[] = [];
  let lookedAt = 0;
  for (const invocation of line.invocations.filter(({ remote, program }) => !remote && program !== "mkdir")) {
    if (lookedAt > MOST_LOOKED_AT) break;
    const found = [
      ...await writtenBy(invocation, below),
      ...await patchedBy(invocation, line),
      ...invocation.git ? await changedByGit(invocation.git, context) : [],
      ...invocation.program === "gh" ? await writtenOnGitHub(invocation, line, context) : [],
    ];
    if (found.length > 0) lookedAt++;
    for (const path of found) paths.push(path);
  }
  return await protectedAt(paths, context);
}

type Lister = (base: string) => Promise<string[]>;

async function writtenBy(invocation: Invocation, below: Lister): Promise<string[]> {
  const { program, git, args, cwd } = invocation;
  // Git is asked what its pathspecs change, and `find` acts only on what its tests select.
  const isLeftOut = program === "find" || /^(?:checkout|restore|rm)$/.test(git?.command ?? "");
  const words = writtenPaths(isLeftOut ? { ...invocation, program: "", git: undefined } : invocation);
  const paths = program === "find" && parseFind(args).deletes ? await foundBy(invocation, true, below) : [];
  for (const { listedBy } of words) {
    if (listedBy?.program === "find") paths.push(...await foundBy(listedBy, TAKES_FOLDERS.test(program), below));
  }
  const named = words.flatMap((word) => {
    const target = targetOf(word, cwd);
    return target ? { word, target } : [];
  });
  if (named.length === 0) return paths;

  const moves = program === "mv" || git?.command === "mv";
  const bases = named.map(({ target }) => target.base);
  const keepsTarget = moves || KEEPS_LINK_TARGET.test(program);
  const [followed, unfollowed] = await Promise.all([resolveSymlinks(bases), keepsTarget ? inRealFolders(bases) : []]);
  const copy = /^(?:cp|mv|rsync)$/.test(program) ? copyOperands(parseOptions(args, COPY)) : undefined;
  for (const [at, { word, target: spelt }] of named.entries()) {
    const target = { ...spelt, base: keepsTarget && !spelt.follows ? unfollowed[at] : followed[at] };
    paths.push(...[spelt, target].map(({ base, glob }) => resolve(base, glob.join("/"))));
    const isMoved = moves && (git ? at < named.length - 1 : copy!.sources.includes(word));
    const takesFolder = isMoved || TAKES_FOLDERS.test(program) || args.some(({ text }) => text.startsWith("--delete"));
    if (takesFolder || word.glob) {
      for (const path of await below(target.base)) {
        const met = reach(target, path);
        if (met === "itself" || met === "above" && takesFolder) paths.push(path);
      }
    }
    if (copy && !isMoved) paths.push(...await overwrittenBy(copy.sources, target, invocation, below));
  }
  // `git mv file folder` names no new path.
  const [destination, ...sources] = git && moves ? followed.toReversed() : [];
  return [...paths, ...sources.map((source) => resolve(destination, basename(source)))];
}

/** The protected files in `folder` that a folder which is copied onto it has too. */
async function overwrittenBy(
  sources: readonly Word[],
  folder: Target,
  { cwd }: Invocation,
  below: Lister,
): Promise<string[]> {
  const inside = (await below(folder.base)).filter((path) => path !== folder.base).slice(0, MOST_LOOKED_AT);
  const overwritten: string[] = [];
  for (const { base } of inside.length > 0 ? sources.slice(0, 5).flatMap((word) => targetOf(word, cwd) ?? []) : []) {
    if (await tryGit(base, ["version"]) === undefined) continue;
    for (const path of inside) {
      const twin = resolve(base, relative(folder.base, path));
      if (await tryGit("/", ["hash-object", "--no-filters", "--", twin])) overwritten.push(path);
    }
  }
  return overwritten;
}

async function foundBy({ args, cwd }: Invocation, recursive: boolean, below: Lister): Promise<string[]> {
  const find = parseFind(args);
  const found = await Promise.all(find.roots.map(async (root) => {
    const target = targetOf(root, cwd);
    return (target ? await below(target.base) : []).filter((path) =>
      reach(target!, path) &&
      find.selects(root.text, relative(target!.base, path).split("/").slice(target!.glob.length), recursive)
    );
  }));
  return found.flat();
}

/** The files that `git checkout`, `git restore` and `git rm` would really change. */
async function changedByGit({ command, args, dir }: GitCall, context: Context): Promise<string[]> {
  if (dir === undefined || !/^(?:checkout|restore|rm)$/.test(command)) return [];
  const spec = "s|source= S|staged W|worktree b= B= orphan= conflict= cached n|dry-run";
  const options = parseOptions(args, spec);
  const leavesFiles = options.has("b", "B", "orphan", "cached", "dry-run") || options.has("S") && !options.has("W");
  const root = (await workTreeOf(dir, context))?.root;
  if (leavesFiles || !root || options.operands.length === 0) return [];
  const words = options.operands.map(({ text }) => text);
  const isRevision = async (text: string): Promise<boolean> =>
    await tryGit(dir, ["rev-parse", "--verify", "--quiet", "--end-of-options", text]) !== undefined;
  const namesSource = command === "checkout" && (options.dashDash ?? await isRevision(words[0]));
  const source = namesSource ? words.shift() : options.value("source")?.text ?? (options.has("S") ? "HEAD" : undefined);
  if (words.length === 0) return [];
  const list = command === "rm" ? ["ls-files", "--full-name", "-z"] : [
    ...["diff", "--name-only", "--no-relative", "--no-renames", "-z"],
    ...source ? ["--end-of-options", source] : [],
  ];
  return splitNul(await tryGit(dir, [...list, "--", ...words]) ?? "").map((path) => `${root}/${path}`);
}

/** The files that a patch names, for `git apply`, `git am` and `patch`. */
async function patchedBy(invocation: Invocation, line: Line): Promise<string[]> {
  const { program, git, args, cwd } = invocation;
  if (program !== "patch" && !/^(?:apply|am)$/.test(git?.command ?? "")) return [];
  const spec = "p|strip= i|input= d|directory= o|output= C= F= r= whitespace= exclude= include=";
  const options = parseOptions(git?.args ?? args, spec, { exact: true });
  const dir = git ? git.dir : cwd;
  if (dir === undefined || options.has("check", "stat", "numstat", "summary", "dry-run") && !options.has("apply")) {
    return [];
  }
  const files = git ? options.operands : [...options.values("input"), ...options.operands.slice(1)];
  const texts = await Promise.all(
    (files.length > 0 ? files : [literal("-")]).map((file) =>
      textOfFile(file, invocation, line).catch(() => literal(""))
    ),
  );
  const patch = texts.map(({ text }) => text).join("\n");
  const strip = Number(options.value("p")?.text ?? 1);
  const names = [
    ...[...patch.matchAll(/^--- "?([^\t\n"]+).*\n\+\+\+ "?([^\t\n"]+)|^diff --git (a\/.+) (b\/.+)/gm)]
      .flatMap((match) => match.slice(1)).filter((name) => name && name !== "/dev/null")
      .map((name) => name.trim().split("/").slice(strip).join("/")),
  ];
  // Git reads the paths of its own patches from the root, wherever it runs.
  const from = git && /^diff --git /m.test(patch) && await tryGit(dir, ["rev-parse", "--show-toplevel"]) || dir;
  return names.map((name) => resolve(resolve(from, options.value("directory")?.text ?? "."), name));
}

/** The file that a call of `gh api` writes or deletes on the remote, as the path that it has here. */
async function writtenOnGitHub(invocation: Invocation, line: Line, context: Context): Promise<string[]> {
  const request = await (await import("../../../github/api.ts")).apiRequestOf(invocation, line);
  const path = /^repos\/.+?\/contents\/(.+)/.exec(request?.endpoint ?? "")?.[1];
  return path ? [resolve(context.project, path)] : [];
}
