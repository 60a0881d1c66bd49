// Merges the answers to all parts of a diff into one review, and records it in the ledger.
import type { RepositoryContext } from "../../gate.ts";
import { tryGit } from "../../git/run.ts";
import { maskSecrets } from "../../scan/mask.ts";
import { digest } from "../../core/text.ts";
import { blobOf, type Version } from "../../git/changes.ts";
import type { Finding } from "../../review/contracts.ts";
import { blocks, SEVERITIES } from "../../review/findings.ts";
import type { PendingReview } from "./plan.ts";
import { answerTo, type KnownFinding, Ledger, withoutDismissed } from "../../review/ledger.ts";
import { reviewPolicy } from "./settings.ts";
import { endSkipStreak } from "./skip.ts";

const ID_LENGTH = 8;

/** Records the review if every part has its answer, and says whether that is so. */
export async function recordIfAnswered(pending: PendingReview, context: RepositoryContext): Promise<boolean> {
  const { store } = context;
  const answers = pending.keys.flatMap((key) => answerTo(key, store) ?? []);
  if (answers.length < pending.keys.length) return false;
  const versions = new Map(pending.versions);
  const raised: KnownFinding[] = [];
  for (const finding of answers.flatMap(({ findings }) => findings)) {
    raised.push(await identify(finding, versions, context.repository.root));
  }
  const closed = new Set(answers.flatMap(({ fixed }) => fixed));
  const kept = pending.earlier.filter(({ id }) => !closed.has(id))
    .map((finding) => ({ ...finding, version: versions.get(finding.file) }));
  // Of two that share an id, the one that would block must be the one that stays.
  const weight = (each: Finding): number => SEVERITIES.indexOf(each.severity) + (each.confidence === "high" ? 0 : 10);
  const ranked = [...kept, ...raised].sort((a, b) => weight(a) - weight(b));
  const findings = [...Map.groupBy(ranked, ({ id }) => id).values()].map(([first]) => first);

  const review = {
    steps: pending.due,
    findings,
    fixed: pending.earlier.filter(({ id }) => closed.has(id)),
    at: Date.now(),
  };
  const id = await digest(JSON.stringify(pending.due), ...pending.keys);
  if (!await new Ledger(store).record(id, review, pending.branch)) return true;
  const live = withoutDismissed(findings, store);
  const rejected = live.some((finding) => finding.version && blocks(finding, reviewPolicy(context).block_at));
  endSkipStreak(store);
  await context.log({
    gate: "review",
    outcome: rejected ? "rejected" : "passed",
    detail: pending.branch,
    ms: Date.now() - pending.started,
    findings: live.length,
  });
  return true;
}

/** Gives a finding its id, and the file of the change that it is about. */
async function identify(finding: Finding, versions: ReadonlyMap<string, Version>, root: string): Promise<KnownFinding> {
  const file = pathAmong([...versions.keys()], finding.file, root) ?? finding.file;
  const version = versions.get(file);
  const blob = version && finding.line && blobOf(version);
  const line = blob && (await tryGit(root, ["cat-file", "blob", blob]))?.split("\n")[finding.line! - 1]?.trim();
  // A line such as "}" is too common to identify a place.
  const place = line && /\w{3}/.test(line) ? await digest(file, finding.category, line) : undefined;
  const id = (await digest(file, finding.problem, line || "")).slice(0, ID_LENGTH);
  // A subagent may quote a file that was not in the diff.
  return { ...finding, problem: maskSecrets(finding.problem), fix: maskSecrets(finding.fix), file, id, version, place };
}

/** The path that a model meant. It may write one as the diff does, as an absolute path, with a line, or only its end. */
function pathAmong(paths: readonly string[], written: string, root: string): string | undefined {
  const bare = written.replace(/^[`"']|[`"']$/g, "").replace(/(?::\d+(?:-\d+)?)+$/, "");
  const forms = [written, bare, bare.replace(`${root}/`, "").replace(/^(?:[ab]|\.)?\//, "")];
  // It may also add a place such as "#L3" or "(line 3)", or name several files.
  const words = bare.replaceAll("\\", "/").replaceAll(`${root}/`, "").split(/[\s,;:#`]+/);
  const endings = words.map((word) => paths.filter((path) => path.endsWith(`/${word}`)));
  return [...forms, ...words].find((form) => paths.includes(form)) ?? endings.find(({ length }) => length === 1)?.[0];
}
