// Scratch checkouts hold copies of files such as `.env`, so one that a killed hook left behind must not stay.
import { basename, dirname } from "../core/paths.ts";
import { shellQuote } from "../core/text.ts";
import { runProjectCommand } from "../process/alias.ts";
import { openLock } from "./files.ts";
import type { MarkerKind } from "./marker.ts";
import type { Store } from "./store.ts";

export const CHECKOUT_PREFIX = "harness-check.";
const REMOVAL_MS = 60_000;

/** For each work tree, the temporary folder of its checkout. The process that uses it holds `checksLock`. */
export const CHECKOUT: MarkerKind<string> = { name: "checkout" };

/** The name of the lock under which a work tree's checks run. */
export function checksLock(worktree: string): string {
  return `checks-${worktree}`;
}

/** Removes the work tree's checkout, if it has one. The caller holds `checksLock`. */
export async function removeCheckout(store: Store, worktree: string): Promise<void> {
  const folder = store.read(CHECKOUT, worktree)?.data;
  if (folder && basename(folder).startsWith(CHECKOUT_PREFIX)) {
    // Some tools leave read-only folders behind.
    const name = shellQuote(basename(folder));
    const script = `rm -rf ${name} || { find ${name} -type d -exec chmod u+rwx {} \\; ; rm -rf ${name}; }`;
    await runProjectCommand(dirname(folder), script, { deadline: Date.now() + REMOVAL_MS });
  }
  store.remove(CHECKOUT, worktree);
}

export async function removeAbandonedCheckouts(store: Store): Promise<void> {
  for (const { subject } of store.list(CHECKOUT)) {
    const path = `${store.dir}/locks/${encodeURIComponent(checksLock(subject))}`;
    using lock = store.attempt("remove a scratch checkout", () => openLock(path));
    if (lock?.tryLockSync(true)) await removeCheckout(store, subject);
  }
}
