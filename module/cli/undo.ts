import { basename, dirname, isWithin, relative, resolve } from "../core/paths.ts";
import { count, excerpt, messageOf, printable } from "../core/text.ts";
import { type Call, EXIT, type ExitCode, UsageError, type Verb } from "../core/verb.ts";
import type { RepositoryContext } from "../gate.ts";
import { catchUp } from "../gates/undo/before.ts";
import { type Effect, effectOf, type Entry, readHistory, writeEntry } from "../gates/undo/history.ts";
import { KEEP_DAYS, megabytes, MOST_FILE_BYTES, MOST_NEW_FILES } from "../gates/undo/limits.ts";
import { planUndo, restore, type Step } from "../gates/undo/restore.ts";
import { leftOutOf, type Skipped, takeSnapshot, UNSAVED } from "../gates/undo/snapshot.ts";
import { Vault } from "../gates/undo/vault.ts";
import { ABSENT } from "../git/changes.ts";
import { ifExists } from "../marker/files.ts";
import type { Marker } from "../marker/marker.ts";
import { worktreeId } from "../policy/state.ts";
import { reportProblems, repositoryContext } from "./context.ts";
import { agrees, progress, table } from "./terminal.ts";

export const verb: Verb = {
  usage: ["[--yes] [ID [PATH…]]", "--list"],
  about: "Shows what the agent's last command did to your files, and puts them back. ID picks another command.\n" +
    "A file that has changed again since is left, unless a PATH names it or its folder.",
  examples: ["harness undo", "harness undo --list", "harness undo 12 src/app.ts --yes"],
  options: {
    list: { help: `List the commands of the last ${KEEP_DAYS} days that changed or removed files` },
    yes: { short: "y", help: "Do not ask" },
  },
  operands: [0, Infinity],
  run,
};

const MOST_ROWS = 40;

const WHY_SKIPPED: Readonly<Record<Skipped["why"], string>> = {
  "large": `too large: over ${megabytes(MOST_FILE_BYTES)}`,
  "crowded": `too large: over ${MOST_NEW_FILES} new files`,
  "no-room": "too large for the room that is left",
  "unreadable": "cannot be read",
  "name": "its name cannot be stored",
  "repository": "a repository of its own",
};

async function run(call: Call): Promise<ExitCode> {
  if (call.flag("list") && call.operands.length > 0) throw new UsageError('"--list" takes no ID and no path');
  const context = await repositoryContext(call);
  const vault = new Vault(context.store, context.repository);
  const inUse = ifExists(() => Deno.lstatSync(vault.index)) !== undefined && context.policy.undo;
  // A sandbox may keep an agent's shell from writing the git dir. The hooks around its call then take the snapshots.
  if (inUse) await vault.exclusively(() => catchUp(vault, context)).catch(() => {});
  const history = readHistory(context.store)
    .filter(({ data }) => data.workTree === worktreeId(context.repository) && data.changes.length > 0);
  reportProblems(context.store);
  if (call.flag("list")) return list(call, history, vault, context);

  const [id, ...paths] = call.operands;
  const entry = history.find(({ subject, data }) => id === undefined ? data.kind !== "between" : subject === id);
  if (entry) return await undo(call, entry, selected(entry, paths, call.cwd, vault), { vault, context });
  if (id !== undefined) throw new UsageError(`Cannot find the ID "${id}". \`harness undo --list\` shows the history.`);
  const hint = history.length > 0 ? " `harness undo --list` shows files that went between its commands." : "";
  call.report({ files: [] }, `Nothing to undo: ${whyNothing(context)}.${hint}`);
  return EXIT.ok;
}

function whyNothing({ policy }: RepositoryContext): string {
  return policy.undo ? `no command of the agent has changed files in the last ${KEEP_DAYS} days` : "`undo` is off";
}

function list(call: Call, history: readonly Marker<Entry>[], vault: Vault, context: RepositoryContext): ExitCode {
  const entries = history.map(({ subject: id, at, data: { kind, summary, changes } }) => (
    { id, at, kind, command: summary, files: changes.map((each) => ({ path: each.path, effect: effectOf(each) })) }
  ));
  const rows = entries.map(({ id, at, command, files }) => [id, timeOf(at), tally(files), shown(excerpt(command, 60))]);
  const text = rows.length > 0
    ? table([["ID", "When", "Files", "Command"], ...rows])
    : `Empty: ${whyNothing(context)}.`;
  call.report({ entries, notSaved: notSaved(vault) }, [text, ...notSavedText(vault)].join("\n"));
  return EXIT.ok;
}

/** The entry with only the changes at or below `paths`, if there are any. */
function selected({ subject, data }: Marker<Entry>, paths: readonly string[], cwd: string, vault: Vault): Entry {
  const { root } = vault.repository;
  const chosen = paths.flatMap((path) => {
    const full = resolve(Deno.realPathSync(cwd), path);
    const real = isWithin(root, full) ? full : withRealFolder(full);
    const part = isWithin(root, real) ? relative(root, real) : undefined;
    const changes = data.changes.filter((each) => part === "." || part !== undefined && isWithin(part, each.path));
    if (changes.length > 0) return changes;
    throw new UsageError(
      `The command ${subject} did not change "${path}". \`harness undo ${subject}\` shows what it did.`,
    );
  });
  return paths.length > 0 ? { ...data, changes: [...new Set(chosen)] } : data;
}

/** A path to the work tree may lead through a symlink, and its end may be gone. */
function withRealFolder(path: string): string {
  const folder = dirname(path);
  return resolve(ifExists(() => Deno.realPathSync(folder)) ?? withRealFolder(folder), basename(path));
}

interface Place {
  readonly vault: Vault;
  readonly context: RepositoryContext;
}

async function undo(call: Call, { subject: id, at }: Marker<Entry>, entry: Entry, place: Place): Promise<ExitCode> {
  const plan = (): Promise<Step[]> => planUndo(place.vault, entry, call.operands.length > 1);
  const steps = await plan();
  const heading = [
    `${id}  ${timeOf(at)}  ${shown(entry.summary)}`,
    ...entry.kind === "unfinished" ? ["Its end is not known, so later work may be among these changes."] : [],
  ];
  const describe = (all: readonly Step[]): string[] => [...heading, ...stepsText(all), ...notSavedText(place.vault)];
  function report(all: readonly Step[], lines: readonly string[], applied: boolean, undoId?: string): void {
    const files = all.map((step) => ({ path: step.path, effect: effectOf(step), left: step.left }));
    const data = { id, command: entry.summary, applied, undoId, files, notSaved: notSaved(place.vault) };
    call.report(data, lines.join("\n"));
  }

  const due = steps.filter(({ left }) => left === undefined);
  const byPath = steps.some(({ left, before }) => left && before !== UNSAVED)
    ? [`To put back a file that is left, name it: harness undo ${id} PATH`]
    : [];
  if (due.length === 0) {
    const outcome = steps.length === 0 ? "Its files are already back." : "Nothing was put back.";
    report(steps, [...describe(steps), outcome, ...byPath], false);
    return steps.length === 0 ? EXIT.ok : EXIT.refused;
  }
  const asks = !call.flag("yes") && Deno.stdin.isTerminal() && Deno.stdout.isTerminal();
  if (asks) progress(describe(steps).join("\n"));
  if (!call.flag("yes") && !agrees(`Put ${count(due.length, "file")} back?`, false)) {
    report(steps, asks ? ["Nothing was changed."] : [...describe(steps), "To put them back, add --yes."], false);
    return EXIT.refused;
  }

  const { result, undoId } = await recorded(`harness undo ${id}`, place, async () => {
    // The user agreed to replace what they were shown, and a file may have changed while they read it.
    const now = new Map((await plan()).map(({ path, current }) => [path, current]));
    const isSame = ({ path, current }: Step): boolean => now.get(path) === current;
    const left = "it has changed again since";
    return await restore(place.vault, steps.map((step) => isSame(step) ? step : { ...step, left }));
  });
  const done = result.filter(({ left }) => left === undefined).length;
  const isRecorded = undoId !== undefined || place.context.session !== "" && place.context.policy.undo;
  const wayBack = done === 0 || !isRecorded ? "" : ` To take this back: harness undo${undoId ? ` ${undoId}` : ""}`;
  const shownAgain = asks && done === due.length ? [] : describe(result);
  report(result, [...shownAgain, `Put ${count(done, "file")} back.${wayBack}`, ...byPath], done > 0, undoId);
  return done === due.length ? EXIT.ok : EXIT.couldNotRun;
}

/** Runs `work` between two snapshots, so that it can be undone too. Without them it still runs: the disk may be full. */
async function recorded<Result>(
  summary: string,
  { vault, context }: Place,
  work: () => Promise<Result>,
): Promise<{ readonly result: Result; readonly undoId?: string }> {
  let running: Promise<Result> | undefined;
  let undoId: string | undefined;
  await vault.exclusively(async () => {
    await catchUp(vault, context);
    await (running = work());
    await takeSnapshot(vault, context, (changes) => {
      if (changes.length > 0) undoId = writeEntry(vault, { kind: "call", summary, changes }).subject;
    });
  }).catch((error) => {
    if (context.session === "") progress(`harness: cannot record this undo: ${messageOf(error)}`);
  });
  return { result: await (running ?? work()), undoId };
}

function stepsText(steps: readonly Step[]): string[] {
  const rows = steps.toSorted((a, b) => Number(b.left !== undefined) - Number(a.left !== undefined)).map((step) => {
    const action = step.left ? `left: ${step.left}` : step.before === ABSENT ? "remove" : "restore";
    const warning = !step.left && step.current === UNSAVED ? ", over a file that cannot be saved" : "";
    return [effectOf(step), shown(step.path), action + warning];
  });
  return firstRows(rows);
}

function notSaved(vault: Vault): { path: string; why: string }[] {
  return leftOutOf(vault).skipped.map(([path, { why }]) => ({ path, why: WHY_SKIPPED[why] }));
}

function notSavedText(vault: Vault): string[] {
  const rows = notSaved(vault).map(({ path, why }) => [shown(path), why]);
  return rows.length > 0 ? ["Not saved:", ...firstRows(rows)] : [];
}

function firstRows(rows: readonly (readonly string[])[]): string[] {
  const more = rows.length > MOST_ROWS ? [`  and ${rows.length - MOST_ROWS} more, which --json lists`] : [];
  return rows.length > 0 ? [table(rows.slice(0, MOST_ROWS), "  "), ...more] : [];
}

/** Such as "2 removed, 1 changed". */
function tally(files: readonly { readonly effect: Effect }[]): string {
  return [...Map.groupBy(files, ({ effect }) => effect)].map(([effect, all]) => `${all.length} ${effect}`).join(", ");
}

function timeOf(at: string): string {
  return new Date(at).toLocaleString("sv").slice(0, -":00".length);
}

function shown(text: string): string {
  return printable(text).replaceAll("\n", "\\n");
}
