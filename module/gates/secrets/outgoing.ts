import { combine, type Decision, isObjection, NONE } from "../../core/decision.ts";
import type { Context } from "../../gate.ts";
import type { Outgoing, PlannedCommit, PlannedPullRequest, PlannedPush } from "../../git/outgoing.ts";
import { matchesName } from "../../shell/wildcard.ts";
import { ageMs, type MarkerKind } from "../../marker/marker.ts";
import { digest } from "../../core/text.ts";
import { scanAfterCommand } from "./after_commit.ts";
import { leaksInChange, leaksInCommits, leaksInTags, leaksInText } from "./changes.ts";
import { knownValues } from "./known.ts";
import type { Leak } from "./leaks.ts";
import { TooLarge } from "./patch.ts";
import { ADVICE, refuseLeaks, TOO_LARGE, UNKNOWN_PUSH } from "./refusal.ts";

/** Refuses commits, pushes and new pull requests that hold a secret. */
export async function checkOutgoing(outgoing: readonly Outgoing[], context: Context): Promise<Decision> {
  const commits = outgoing.filter((each) => each.kind === "commit");
  const sends = outgoing.filter((each) => each.kind !== "commit");
  const unknown = sends.some(({ updates }) => updates === undefined);
  const decisions: Decision[] = unknown ? [UNKNOWN_PUSH] : [];
  try {
    const refusal = await firstRefusal(commits, sends, context);
    if (isObjection(refusal)) return combine([refusal, ...decisions]);
  } catch (error) {
    if (!(error instanceof TooLarge)) throw error;
    decisions.push(TOO_LARGE);
  }
  const unsure = commits.filter(({ tree, messageUnknown }) => tree === undefined || messageUnknown);
  // The tool call of a denied line never ends, so nothing would remove its marker.
  if (context.call && !unknown) {
    for (const root of new Set(unsure.map(({ repository }) => repository.root))) await scanAfterCommand(root, context);
  }
  return combine(decisions);
}

async function firstRefusal(
  commits: readonly PlannedCommit[],
  sends: readonly (PlannedPush | PlannedPullRequest)[],
  context: Context,
): Promise<Decision> {
  for (const commit of commits) {
    const leaks = await leaksInPlanned(commit, context);
    const wording = { rule: "secrets.commit", lead: "this commit would hold", advice: ADVICE.commit };
    if (leaks.length > 0) return refuseLeaks(leaks, wording, context);
  }
  let scanned = new Set<string>();
  for (const send of sends) {
    const unscanned = new Set(send.commits).difference(scanned);
    scanned = scanned.union(unscanned);
    const leaks = await leaksInSend(send, [...unscanned], context);
    const lead = `this ${send.kind === "push" ? "push" : "pull request"} would publish`;
    if (leaks.length > 0) return refuseLeaks(leaks, { rule: "secrets.push", lead, advice: ADVICE.history }, context);
    const { commits = [], folder } = send.kind === "push" && send.subtree || {};
    const inFolder = await leaksInCommits(send.repository, commits, context, folder);
    if (inFolder.length > 0) {
      return refuseLeaks(inFolder, { rule: "secrets.push", lead, advice: ADVICE.subtree }, context);
    }
  }
  return NONE;
}

/** Commits and tags in which a scan found nothing. A push that a later gate refused comes back with the same. */
const CLEAN: MarkerKind<null> = { name: "secret-scan" };
/** How long a clean scan counts. It is short, so that formats which an upgrade adds soon apply. */
const CLEAN_MS = 60 * 60_000;

async function leaksInSend(
  send: PlannedPush | PlannedPullRequest,
  commits: readonly string[],
  context: Context,
): Promise<Leak[]> {
  const { store, policy } = context;
  const tags = send.kind === "push" ? send.tags ?? [] : [];
  if (commits.length + tags.length === 0) return [];
  const known = await knownValues(send.repository, context);
  const subject = await digest(JSON.stringify(policy.secrets), known.id, commits.join(), tags.join());
  const clean = store.read(CLEAN, subject);
  if (clean && ageMs(clean) < CLEAN_MS) return [];
  const leaks = (await Promise.all([
    leaksInCommits(send.repository, commits, context),
    leaksInTags(send.repository, tags, context),
  ])).flat();
  if (leaks.length === 0) {
    store.attempt("record a scan", () => store.write(CLEAN, subject, { outcome: "passed", data: null }));
  }
  return leaks;
}

async function leaksInPlanned(commit: PlannedCommit, context: Context): Promise<Leak[]> {
  const { repository, parent, merged, likelyTree, message, rewritten = [] } = commit;
  const inFiles = await leaksInChange(repository, { from: parent, to: likelyTree, merged }, context);
  // The line may be the very one that takes the secret out. The scan after the command covers those files.
  const stays = ({ place }: Leak): boolean => !rewritten.some((pattern) => covers(pattern, place));
  return [...inFiles.filter(stays), ...await leaksInText(repository, message, "the commit message", context)];
}

/** Whether a shell pattern names the file or a folder above it. */
function covers(pattern: string, path: string): boolean {
  const names = path.split("/");
  return pattern.split("/").every((part, at) => at < names.length && matchesName(part, names[at]));
}
