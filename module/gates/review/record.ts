// From the answers to all of a job's parts to one review in the ledger.
import type { RepositoryContext } from "../../gate.ts";
import { tryGit } from "../../git/run.ts";
import { maskSecrets } from "../../scan/mask.ts";
import { digest } from "../../core/text.ts";
import { blobOf, type Version } from "../../git/changes.ts";
import { isDismissed, readDismissals } from "../../review/dismissals.ts";
import { blocks, type Finding, SEVERITIES } from "../../review/findings.ts";
import { answerTo, type Job } from "./job.ts";
import { type KnownFinding, Ledger } from "../../review/ledger.ts";
import { reviewPolicy } from "./settings.ts";
import { endSkipStreak } from "./skip.ts";

const ID_LENGTH = 8;

/** Whether every part had its answer. Until then nothing is recorded. */
export async function recordIfAnswered(job: Job, context: RepositoryContext): Promise<boolean> {
  const { store } = context;
  const answers = job.keys.flatMap((key) => answerTo(key, store) ?? []);
  if (answers.length < job.keys.length) return false;
  const versions = new Map(job.versions);
  const raised: KnownFinding[] = [];
  for (const finding of answers.flatMap(({ findings }) => findings)) {
    raised.push(await identify(finding, versions, context.repository.root));
  }
  const closed = new Set(answers.flatMap(({ fixed }) => fixed));
  const kept = job.earlier.filter(({ id }) => !closed.has(id))
    .map((finding) => ({ ...finding, version: versions.get(finding.file) }));
  // Of two that share an id, the one that would block must be the one that stays.
  const weight = (each: Finding): number => SEVERITIES.indexOf(each.severity) + (each.confidence === "high" ? 0 : 10);
  const ranked = [...kept, ...raised].sort((a, b) => weight(a) - weight(b));
  const findings = [...Map.groupBy(ranked, ({ id }) => id).values()].map(([first]) => first);

  const review = { steps: job.steps, findings, fixed: job.earlier.filter(({ id }) => closed.has(id)), at: Date.now() };
  const id = await digest(JSON.stringify(job.steps), ...job.keys);
  if (!await new Ledger(store).record(id, review, job.branch)) return true;
  const dismissals = readDismissals(store);
  const live = findings.filter((finding) => !isDismissed(finding, dismissals));
  const rejected = live.some((finding) => finding.version && blocks(finding, reviewPolicy(context).block_at));
  endSkipStreak(store);
  await context.log({
    gate: "review",
    outcome: rejected ? "rejected" : "passed",
    detail: job.branch,
    ms: Date.now() - job.started,
    findings: live.length,
  });
  return true;
}

async function identify(finding: Finding, versions: ReadonlyMap<string, Version>, root: string): Promise<KnownFinding> {
  const file = pathAmong([...versions.keys()], finding.file, root) ?? finding.file;
  const version = versions.get(file);
  const blob = version && finding.line && blobOf(version);
  const line = blob && (await tryGit(root, ["cat-file", "blob", blob]))?.split("\n")[finding.line! - 1]?.trim();
  // A line such as "}" tells no place from another.
  const place = line && /\w{3}/.test(line) ? await digest(file, finding.category, line) : undefined;
  const id = (await digest(file, finding.problem, line || "")).slice(0, ID_LENGTH);
  // A subagent may quote a file that was not in the diff.
  return { ...finding, problem: maskSecrets(finding.problem), fix: maskSecrets(finding.fix), file, id, version, place };
}

/** A model may write a path as the diff does, in full, with its line, or by its end alone. */
function pathAmong(paths: readonly string[], written: string, root: string): string | undefined {
  const bare = written.replace(/^[`"']|[`"']$/g, "").replace(/(?::\d+(?:-\d+)?)+$/, "");
  const forms = [written, bare, bare.replace(`${root}/`, "").replace(/^(?:[ab]|\.)?\//, "")];
  // It may also add a place such as "#L3" or "(line 3)", or name several files.
  const words = bare.replaceAll("\\", "/").replaceAll(`${root}/`, "").split(/[\s,;:#`]+/);
  const endings = words.map((word) => paths.filter((path) => path.endsWith(`/${word}`)));
  return [...forms, ...words].find((form) => paths.includes(form)) ?? endings.find(({ length }) => length === 1)?.[0];
}
