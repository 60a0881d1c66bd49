// Records what a call did, and tells the agent and the user of work that it lost.
import type { Decision } from "../../core/decision.ts";
import type { EventOf } from "../../core/event.ts";
import { count, excerpt, listSome, shellQuote } from "../../core/text.ts";
import { type RepositoryContext, requireHook, userCommand } from "../../gate.ts";
import type { FileChange } from "../../git/changes.ts";
import type { Marker } from "../../marker/marker.ts";
import { unwatchCall, watchCall, watchedCall } from "../../marker/watched_calls.ts";
import { maskSecrets } from "../../scan/mask.ts";
import type { Watch } from "./before.ts";
import { altersFiles, type Entry, isLoss, writeEntry } from "./history.ts";
import { lostWork } from "./lost.ts";
import { takeSnapshot, UNSAVED } from "./snapshot.ts";
import { Vault } from "./vault.ts";

/** Secrets are masked before the command is cut to its summary, which could leave half of one unrecognised. */
const MASKED_LENGTH = 20_000;
const MOST_PATHS_IN_COMMAND = 5;

export async function afterCall(
  event: EventOf<"command-done" | "edit-done">,
  home: RepositoryContext,
): Promise<Decision[]> {
  requireHook(home);
  const { store, call } = home;
  const command = "command" in event && excerpt(maskSecrets(event.command.slice(0, MASKED_LENGTH)), 200);
  const watches = (): Watch[] => watchedCall<Watch[]>(store, call) ?? [];
  const decisions: Decision[] = [];
  for (const { repository } of watches()) {
    // The call may have removed one of the clone's work trees.
    if ((await home.findRepository(repository.root))?.gitDir !== repository.gitDir) continue;
    const context = { ...home, repository };
    const vault = new Vault(store, repository);
    const ended = await vault.exclusively(async () => {
      const all = watches();
      const begun = all.find((each) => each.repository.root === repository.root);
      if (!begun) return undefined;
      const watch = { ...begun, summary: command || begun.summary };
      const entry = await recordEnd(vault, watch, context);
      watchCall(store, call, all.map((each) => each === begun ? { ...watch, entry: entry?.subject } : each));
      return entry && { watch, entry };
    });
    const lost = ended ? await lostWork(vault, ended.entry.data.changes, ended.watch) : [];
    if (ended && lost.length > 0) decisions.push(await report(lost, ended.entry, context, home.project));
  }
  if (!watches().some(({ background }) => background)) unwatchCall(store, call);
  return decisions;
}

async function recordEnd(vault: Vault, watch: Watch, context: RepositoryContext): Promise<Marker<Entry> | undefined> {
  const { summary, background, undoes } = watch;
  const kind = background ? "unfinished" : "call";
  let entry: Marker<Entry> | undefined;
  await takeSnapshot(vault, context, (changes) => {
    const counts = watch.entry || altersFiles(changes) || undoes && changes.length > 0;
    if (counts) entry = writeEntry(vault, { kind, summary, changes }, watch.entry);
  });
  return entry ?? (watch.entry ? writeEntry(vault, { kind, summary, changes: [] }, watch.entry) : undefined);
}

async function report(
  lost: readonly FileChange[],
  { subject: id, data }: Marker<Entry>,
  context: RepositoryContext,
  project: string,
): Promise<Decision> {
  const { root } = context.repository;
  const saved = lost.filter(({ before }) => before !== UNSAVED).map(({ path }) => path);
  const unsaved = lost.filter(({ before }) => before === UNSAVED).map(({ path }) => path);
  const names = (paths: readonly string[]): string => listSome(paths.map((path) => JSON.stringify(path)));
  const elsewhere = root !== project && !context.handedOver ? `-C ${shellQuote(root)} ` : "";
  // Where the call did other work too, the command restores only what was lost. Its paths hold in any folder.
  const isPart = data.changes.some((each) => !isLoss(each) && !lost.includes(each)) &&
    saved.length <= MOST_PATHS_IN_COMMAND;
  const paths = isPart ? saved.map((path) => ` ${shellQuote(`${root}/${path}`)}`).join("") : "";
  const command = userCommand(context, `${elsewhere}undo ${id}${paths}`);
  const lines = [
    `harness: that command removed or emptied uncommitted work in ${count(lost.length, "file")}: ` +
    `${names([...saved, ...unsaved])}.`,
    ...unsaved.length > 0 ? [`Too large to save, so undo cannot restore: ${names(unsaved)}.`] : [],
  ];
  await context.log({ gate: "undo", outcome: "noted", name: id, detail: data.summary });
  const advice = saved.length > 0
    ? `If that was not meant, tell the user. This restores it, once they agree: ${command} --yes`
    : "If that was not meant, tell the user.";
  const notice = [...lines, ...saved.length > 0 ? [`To restore it, run: ${command}`] : []].join("\n");
  return { kind: "context", text: [...lines, advice].join("\n"), notice };
}
