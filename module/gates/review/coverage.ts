// Where a subject stands: what of it no reviewer has seen, and which findings are open. It changes nothing.
import type { RepositoryContext } from "../../gate.ts";
import { type FileChange, fileChanges, type Version } from "../../git/changes.ts";
import { isProse, type Listed, sortByContent, sortByName } from "../../review/classify.ts";
import { isDismissed, readDismissals } from "../../review/dismissals.ts";
import { blocks, SEVERITIES } from "../../review/findings.ts";
import { type KnownFinding, Ledger, type Review, type Step, trailsFrom } from "../../review/ledger.ts";
import { reviewPolicy } from "./settings.ts";
import type { Subject } from "./subject.ts";

export interface TrackedFile extends FileChange {
  readonly steps: readonly Step[];
  /** The versions that reviews have taken it through. It is reviewed when the last is `after`. */
  readonly trail: readonly Version[];
}

export interface Coverage {
  readonly subject: Subject;
  /** The files of the change, without those that are only listed. */
  readonly files: readonly TrackedFile[];
  readonly listed: readonly Listed[];
  /** What a reviewer must still see, each from the last version that one saw. Empty when no review is due. */
  readonly due: readonly FileChange[];
  readonly blocking: readonly KnownFinding[];
  readonly advice: readonly KnownFinding[];
}

export async function coverageOf(subject: Subject, context: RepositoryContext): Promise<Coverage> {
  const { policy, repository: { root }, store } = context;
  const ledger = new Ledger(store);
  const named = sortByName(await fileChanges(root, subject.base, subject.tip), policy);
  let files = await Promise.all(named.sent.map((change) => track(change, ledger)));
  if (!files.every((file) => isReviewed(file) || (isProse(file, policy) && file.steps.length === 0))) {
    files = await (await import("./trails.ts")).traceFurther(files, subject, context);
  }

  const level = reviewPolicy(context).block_at;
  const open = openFindings(files);
  const dismissals = open.length > 0 ? readDismissals(store) : [];
  const findings = open.filter((finding) => !isDismissed(finding, dismissals))
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const blocking = findings.filter((finding) => finding.version !== undefined && blocks(finding, level));
  const advice = findings.filter((finding) => !blocking.includes(finding));

  const unseen = files.flatMap(({ path, trail, after }) => {
    // A finding that was pushed past the gate may since have been fixed, in a step that was not asked about it.
    const stale = blocking.find((finding) => finding.file === path && finding.version !== after);
    const before = trail.at(-1) === after ? stale?.version : trail.at(-1);
    return before ? { path, before, after } : [];
  });
  const matters = (change: FileChange): boolean =>
    !isProse(change, policy) || blocking.some(({ file }) => file === change.path);
  const { sent, listed } = await sortByContent(root, unseen.some(matters) ? unseen : []);
  return {
    subject,
    files: files.filter(({ path }) => !listed.some((each) => each.path === path)),
    listed: [...named.listed, ...listed],
    due: sent.some(matters) ? sent : [],
    blocking,
    advice,
  };
}

export function hasPassed({ due, blocking }: Coverage): boolean {
  return due.length === 0 && blocking.length === 0;
}

function isReviewed({ trail, after }: TrackedFile): boolean {
  return trail.at(-1) === after;
}

async function track(change: FileChange, ledger: Ledger): Promise<TrackedFile> {
  const steps = await ledger.stepsOf(change.path);
  return { ...change, steps, trail: trailsFrom([change.before], steps).get(change.after) ?? [change.before] };
}

/** Plays the reviews along the files' trails in order. A finding, and its closing, hold only while their content does. */
function openFindings(files: readonly TrackedFile[]): KnownFinding[] {
  const trails = new Map(files.map(({ path, trail }) => [path, trail]));
  const passes = (path: string, ...versions: Version[]): boolean =>
    versions.every((version) => trails.get(path)?.includes(version));
  const taken = ({ path, before, after }: FileChange): boolean => passes(path, before, after);
  const reviews = new Set<Review>(
    files.flatMap(({ path, steps }) => steps.filter((step) => taken({ ...step, path })).map(({ review }) => review)),
  );
  const open = new Map<string, KnownFinding>();
  for (const { steps, findings, fixed } of [...reviews].sort((a, b) => a.at - b.at)) {
    for (const { id, file } of fixed) {
      // A fix that is not in the finding's own file may be anywhere in what that review saw.
      const own = steps.filter(({ path }) => path === file);
      if ((own.length > 0 ? own : steps).every(taken)) open.delete(id);
    }
    for (const finding of findings) {
      if (finding.version === undefined || passes(finding.file, finding.version)) open.set(finding.id, finding);
    }
  }
  return [...open.values()];
}
