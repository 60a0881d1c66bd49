// Takes the snapshot before a call.
import type { RepositoryContext } from "../../gate.ts";
import type { FileChange } from "../../git/changes.ts";
import type { Repository } from "../../git/repository.ts";
import { dropEndedCalls, watchCall, watchedCall } from "../../marker/watched_calls.ts";
import type { Risk } from "./risk.ts";
import { leftOutOf, takeSnapshot } from "./snapshot.ts";
import { Vault } from "./vault.ts";

/** A call in one work tree, from its start to its end. The note of a watched call is a list of these. */
export interface Watch extends Risk {
  readonly repository: Repository;
  /** When it began, as from `Date.now()`. */
  readonly at: number;
  /** The entry with what it had done by the time that another call began. */
  readonly entry?: string;
}

export async function beforeCall(risk: Risk, context: RepositoryContext): Promise<void> {
  const { store, repository, call } = context;
  const vault = new Vault(store, repository);
  await vault.exclusively(async () => {
    await catchUp(vault, context);
    dropEndedCalls(store);
    const others = watchedCall<Watch[]>(store, call)?.filter((each) => each.repository.root !== repository.root) ?? [];
    const otherFiles = leftOutOf(vault).skipped.filter(([, { why, bytes }]) => bytes || why === "crowded");
    const check = { index: vault.index, root: repository.root, otherFiles: otherFiles.map(([path]) => path) };
    // The shell looks at one work tree only, sees no new files, and would take a background call for ended.
    const isQuick = others.length === 0 && !risk.undoes && !risk.background;
    const watches: Watch[] = [...others, { ...risk, repository, at: Date.now() }];
    watchCall(store, call, watches, isQuick ? check : undefined);
    vault.writeNote("last-call", call);
  });
}

/** Takes a snapshot at a moment when no call has just ended. The caller holds the vault's lock. */
export async function catchUp(vault: Vault, context: RepositoryContext): Promise<void> {
  await takeSnapshot(vault, context, (changes) => recordUnclaimed(vault, changes));
}

/** The changes go to the last call if it may still be running. Otherwise they are kept only if files were lost. */
async function recordUnclaimed(vault: Vault, changes: readonly FileChange[]): Promise<void> {
  const { altersFiles, isLoss, writeEntry } = await import("./history.ts");
  const { store, repository } = vault;
  const call = vault.readNote<string>("last-call");
  const watches = call === undefined ? [] : watchedCall<Watch[]>(store, call) ?? [];
  const running = watches.find((each) => each.repository.root === repository.root);
  // After a question that the user may have declined, edits alone are no sign that the call ran.
  if (running && (running.entry || (running.questioned ? changes.some(isLoss) : altersFiles(changes)))) {
    const { subject } = writeEntry(vault, { kind: "unfinished", summary: running.summary, changes }, running.entry);
    watchCall(store, call!, watches.map((each) => each === running ? { ...each, entry: subject } : each));
  } else if (changes.some(isLoss)) {
    writeEntry(vault, { kind: "between", summary: "(between the agent's commands)", changes });
  }
}
