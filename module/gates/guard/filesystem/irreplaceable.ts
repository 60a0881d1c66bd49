// Protects what git ignores and nothing can rebuild: `.env`, databases, keys and uploads.

import { isDisposable, isIrreplaceable } from "../../../core/disposable.ts";
import { basename, dirname, isWithin, relative } from "../../../core/paths.ts";
import { excerpt, listSome } from "../../../core/text.ts";
import { writtenPaths } from "../../../shell/effects.ts";
import { type Target, targetOf } from "../../../shell/target.ts";
import type { Invocation } from "../../../shell/types.ts";
import { earlier } from "../earlier.ts";
import type { Call, Finding, GuardContext } from "../types.ts";
import { RULES } from "./rules.ts";
import { reach, removes, type Selection } from "./target.ts";

/** The largest caches, which git need not walk. */
export const UNWALKED = ["node_modules", "__pycache__", ".venv", ".cache"].map((name) => `--exclude=${name}`);
/** How many files are looked at more closely, to see whether they hold anything of the user's. */
const MOST_COMPARED = 5;

/** The settings in a text: its lines without comments and blank ones. */
export function settingsIn(text: string): string[] {
  return text.split("\n").map((line) => line.trim()).filter((line) => /^[^#]/.test(line));
}

/** Whether a `.env` has no setting that its template lacks. */
async function isBlank(path: string, { facts }: GuardContext): Promise<boolean> {
  if (!basename(path).startsWith(".env")) return false;
  const [text, template] = await Promise.all([facts.text(path), facts.text(`${dirname(path)}/.env.example`)]);
  const given = new Set(settingsIn(template ?? ""));
  return text !== undefined && settingsIn(text).every((line) => given.has(line));
}

/** What git ignores in the work tree at `dir`. A folder stands for all in it, and ends in a slash. */
export async function ignoredEntries(dir: string, { facts }: GuardContext): Promise<readonly string[]> {
  return await facts.listed({ dir }, ["--others", "--ignored", "--exclude-standard", "--directory"]) ?? [];
}

/** The ignored files in or at the target, from the top of the work tree at `dir`. */
async function ignoredFiles(dir: string, target: Target, context: GuardContext): Promise<string[]> {
  const { facts } = context;
  const entries = await ignoredEntries(dir, context);
  const met = entries.filter((path) => !isDisposable(path) && reach(target, `${dir}/${path.replace(/\/$/, "")}`));
  const folders = met.filter((path) => path.endsWith("/"))
    .map((path) => isWithin(`${dir}/${path.slice(0, -1)}`, target.base) ? relative(dir, target.base) : path);
  const inside = folders.length > 0 ? await facts.listed({ dir }, ["--others", ...UNWALKED, "--", ...folders]) : [];
  return [...new Set([...met, ...inside ?? []])].filter((path) => !path.endsWith("/"));
}

/** The absolute paths of the irreplaceable files that a selection takes. A name that rules that out costs no process. */
export async function irreplaceableIn(target: Target, selection: Selection, context: GuardContext): Promise<string[]> {
  const { facts, project, commonDir } = context;
  const inProject = isWithin(project, target.base);
  const isOneFile = !selection.recursive && target.glob.length === 0;
  const spelt = inProject ? relative(project, target.base) : basename(target.base);
  if (!commonDir || (isOneFile ? !isIrreplaceable(spelt) : isDisposable(`${spelt}/`))) return [];
  const dir = (await facts.repository(isOneFile ? dirname(target.base) : target.base))?.root;
  if (dir === undefined || !isWithin(dir, target.base)) return [];

  // A file whose own name tells what it is counts even before anyone has thought to ignore it.
  const ignored = isIrreplaceable(basename(spelt)) ? [] : ["--ignored", "--exclude-standard"];
  const files = isOneFile || ignored.length === 0
    ? await facts.listed({ dir }, ["--others", ...ignored, "--", relative(dir, target.base)]) ?? []
    : await ignoredFiles(dir, target, context);
  const taken = files.filter(isIrreplaceable).map((path) => `${dir}/${path}`)
    .filter((path) => removes(target, path, selection));
  // `cleanable` leaves out the files that the agent itself has made.
  const pathspecs = taken.map((path) => `:(literal)${path}`);
  const isFew = taken.length > 0 && taken.length <= MOST_COMPARED;
  if (isFew && (await facts.cleanable({ dir }, ["-d", "-x", "--", ...pathspecs]))?.length === 0) return [];
  const blank = await Promise.all(taken.slice(0, MOST_COMPARED).map((path) => isBlank(path, context)));
  return taken.filter((_, at) => !blank[at]);
}

/** Whether a command moves or copies `path`. Before a `rewrite`, so does one that filters it into another file. */
function keepsCopy(before: Invocation, path: string, rewrite: boolean): boolean {
  const { program, args, redirects, cwd } = before;
  const copies = /^(?:cp|mv|rsync|tar)$/.test(program);
  const filters = rewrite && /^(?:grep|sed|awk|sort|jq)$/.test(program);
  if (!copies && !filters && program !== "cat" && program !== "sqlite3") return false;
  const inputs = redirects.flatMap(({ mode, target }) => mode === "read" ? target : []);
  const read = [...copies && program !== "tar" ? args.slice(0, -1) : args, ...inputs].some((word) => {
    const target = targetOf(word, cwd);
    return target && removes(target, path, { recursive: true });
  });
  return read && writtenPaths(before).some((word) => targetOf(word, cwd)?.base !== path);
}

export function lossOfIrreplaceable(verb: string, paths: readonly string[], { project }: GuardContext): string {
  const names = paths.map((path) => isWithin(project, path) ? relative(project, path) : path);
  return `${verb} ${excerpt(listSome(names, 3), 200)}, which git has no copy of and no build can make again`;
}

/** Judges deleting or replacing the target, unless the line has found the files missing or has copied them first. */
export async function judgeIrreplaceable(
  target: Target,
  loss: Selection & { readonly verb: string },
  call: Call,
): Promise<Finding[]> {
  const lost = (await irreplaceableIn(target, loss, call.context)).filter((path) =>
    !call.absent?.some((missing) => isWithin(missing, path)) &&
    !earlier(call).some((before) => keepsCopy(before, path, loss.verb === "replace"))
  );
  return lost.length > 0
    ? [{ rule: RULES.irreplaceable, effect: lossOfIrreplaceable(loss.verb, lost, call.context) }]
    : [];
}
