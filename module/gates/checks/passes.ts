// A pass belongs to a command and to the whole tree that it ran on, whoever asked for the run.
import type { RepositoryContext } from "../../gate.ts";
import { pathChanges } from "../../git/snapshot.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { digest } from "../../core/text.ts";
import { type Job, survives } from "./scope.ts";

export interface Pass {
  readonly tree: string;
  /** Every file that `{files}` has stood for in a passing run on this tree. */
  readonly files: readonly string[];
  readonly ms: number;
}

const PASS: MarkerKind<Pass> = { name: "check" };
/** The tree of each command's latest pass. */
const LATEST: MarkerKind<string> = { name: "check-latest" };

async function passOn(tree: string, job: Job, { store }: RepositoryContext): Promise<Pass | undefined> {
  const marker = store.read(PASS, await digest(job.check.run, tree));
  if (marker?.outcome !== "passed") return undefined;
  return new Set(job.files).isSubsetOf(new Set(marker.data.files)) ? marker.data : undefined;
}

/** The pass that holds for `job` on `tree`, if there is one. */
export async function findPass(job: Job, tree: string, context: RepositoryContext): Promise<Pass | undefined> {
  const exact = await passOn(tree, job, context);
  if (exact || !job.check.files) return exact;
  const latest = context.store.read(LATEST, await digest(job.check.run))?.data;
  const pass = latest && await passOn(latest, job, context);
  if (!pass) return undefined;
  // Git may have collected that tree by now.
  const since = await pathChanges(context.repository.root, pass.tree, tree).catch(() => undefined);
  return since && survives(job.check, since) ? pass : undefined;
}

export async function recordPass(job: Job, pass: Omit<Pass, "files">, { store }: RepositoryContext): Promise<void> {
  const [subject, command] = await Promise.all([digest(job.check.run, pass.tree), digest(job.check.run)]);
  store.attempt("record a check's pass", () => {
    store.update(PASS, subject, (old) => {
      const files = [...new Set([...old?.data.files ?? [], ...job.files ?? []])];
      return { outcome: "passed", data: { ...pass, files } };
    });
    store.write(LATEST, command, { data: pass.tree });
  });
}

/** A failure on the same content outweighs an earlier pass. */
export async function forgetPass(job: Job, tree: string, { store }: RepositoryContext): Promise<void> {
  const [subject, command] = await Promise.all([digest(job.check.run, tree), digest(job.check.run)]);
  store.attempt("drop a check's pass", () => [store.remove(PASS, subject), store.remove(LATEST, command)]);
}
