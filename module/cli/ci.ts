import { combine, describe, isObjection } from "../core/decision.ts";
import { count, printable } from "../core/text.ts";
import { type Call, EXIT, type ExitCode, UsageError, type Verb } from "../core/verb.ts";
import { loosenings, parsePolicy } from "../engine/policy.ts";
import { withOrganisation } from "../engine/policy_in_force.ts";
import { walk } from "../engine/walk.ts";
import type { RepositoryContext } from "../gate.ts";
import { annotation, checkAnnotations } from "../gates/checks/annotations.ts";
import type { Result } from "../gates/checks/execute.ts";
import { DEFAULT_POLICY } from "../gates/mod.ts";
import type { Leak } from "../gates/secrets/leaks.ts";
import { describeLeak } from "../gates/secrets/refusal.ts";
import type { PlannedPush } from "../git/outgoing.ts";
import { commitNamed } from "../git/plan/refs.ts";
import { transferOf } from "../git/plan/updates.ts";
import { git, tryGit } from "../git/run.ts";
import { same } from "../policy/changes.ts";
import { type Policy, POLICY_FILE } from "../policy/policy.ts";
import { maskSecrets } from "../scan/mask.ts";
import { exitCodeOf, resultData, resultText } from "./check.ts";
import { repositoryContext } from "./context.ts";

export const verb: Verb = {
  usage: ["--base REF [--new-policy]"],
  about: "Scans each commit from REF to HEAD for secrets, and runs the checks that they touch on HEAD. REF's\n" +
    "harness.yaml holds, with the checks that HEAD adds. It needs no trust. On GitHub Actions it prints annotations.",
  examples: ["harness ci --base origin/main"],
  options: {
    "base": { value: "REF", help: "What the commits will be merged into" },
    "new-policy": { help: "Judge by HEAD's harness.yaml alone, even where it is looser" },
  },
  run,
};

const FETCH_ALL = "Fetch the whole history first; with actions/checkout, set `fetch-depth: 0`.";

interface Range {
  readonly base: string;
  readonly head: string;
  /** Where the two parted. */
  readonly fork: string;
}

async function run(call: Call): Promise<ExitCode> {
  const ref = call.value("base");
  if (ref === undefined) {
    throw new UsageError("Name what the commits will be merged into: harness ci --base origin/main");
  }
  const opened = await repositoryContext(call);
  const { root } = opened.repository;
  const range = await rangeFrom(ref, root);
  const { policy, held } = await policyFor(range, call.flag("new-policy"), opened);
  const isTrusted = opened.policyState.trusted && loosenings(opened.policy, policy).length === 0;
  if (opened.session !== "" && policy.checks.length > 0 && !isTrusted) {
    // Trust covers the work tree's file, and not what the base or HEAD has beside it.
    const step = opened.policyState.status === "active" ? "this command themselves" : "`harness trust`";
    throw new UsageError(`An agent runs only checks that the user has trusted. Ask them to run ${step}.`);
  }
  const { checks } = policy;
  const targets = [{ ref: "HEAD", tip: range.head }];
  const transfer = await transferOf(opened.repository, targets, { commits: [range.base] });
  const push: PlannedPush = { kind: "push", repository: opened.repository, remote: ref, targets, ...transfer };
  const { leaks, results, others } = await passThroughGates(push, policy, opened);
  const commits = transfer.commits?.length ?? 0;

  const isBehind = held.length > 0 &&
    JSON.stringify(await policyAt(range.fork, root)) ===
      JSON.stringify(await policyAt(range.head, root));
  const notes = isBehind
    ? [`"${ref}" has a newer ${POLICY_FILE}, which holds here too. If its checks need newer files, merge or rebase.`]
    : held.map((change) => `${POLICY_FILE} ${change}. That takes effect once it is merged.`);
  const annotations = [
    ...notes.map((text) => annotation("warning", text, { file: POLICY_FILE })),
    ...leaks.map((leak) =>
      annotation("error", describeLeak(leak), {
        title: "Secret",
        ...!leak.place.startsWith("the ") && { file: maskSecrets(leak.place), line: leak.line },
      })
    ),
    ...results.flatMap(checkAnnotations),
  ];
  const scanned = `${count(leaks.length, "secret")} in ${count(commits, "commit")}`;
  const text = printable([...notes, ...others, scanned, ...leaks.map((leak) => `  ${describeLeak(leak)}`)].join("\n"));
  const report = [text, ...checks.length > 0 ? [resultText(checks, results)] : []].join("\n\n");
  // A check's output must not pass for a command to the runner.
  const resume = crypto.randomUUID();
  call.report(
    {
      commits,
      secrets: leaks.map(({ place, line, kind, commit }) => ({ place: maskSecrets(place), line, kind, commit })),
      checks: resultData(checks, results),
      held,
    },
    Deno.env.has("GITHUB_ACTIONS")
      ? [`::stop-commands::${resume}`, report, `::${resume}::`, ...annotations].join("\n")
      : report,
  );
  if (leaks.length > 0 || results.some(({ rewritten }) => rewritten)) return EXIT.refused;
  return exitCodeOf(results) || (others.length > 0 ? EXIT.couldNotRun : EXIT.ok);
}

/** What the gates find in the push. `others` holds the objections that are neither a secret nor a check's result. */
async function passThroughGates(
  push: PlannedPush,
  policy: Policy,
  opened: RepositoryContext,
): Promise<{ leaks: Leak[]; results: Result[]; others: string[] }> {
  const checks = policy.checks.map((check) => ({ ...check, on: [...check.on, "push" as const] }));
  const context: RepositoryContext = {
    ...opened,
    // Review and workflows bind an agent's session, and CI has none. Running `harness ci` is the trust.
    policy: { ...policy, checks, review: undefined, workflows: {} },
    policyState: { ...opened.policyState, status: "active" },
    session: "",
  };
  // The walk goes on past a refusal, so that one run reports everything.
  const decisions = await walk([[{ kind: "push", outgoing: [push], again: true }, context]], () => true);
  const { leaks = [], results = [] } = combine(decisions).details as { leaks?: Leak[]; results?: Result[] } ?? {};
  return { leaks, results, others: decisions.filter(isObjection).filter(({ details }) => !details).map(describe) };
}

async function rangeFrom(ref: string, root: string): Promise<Range> {
  const [base, head] = await Promise.all([commitNamed(root, ref), commitNamed(root, "HEAD")]);
  if (!base || !head) throw new UsageError(`Cannot find the commit "${base ? "HEAD" : ref}". ${FETCH_ALL}`);
  const fork = await tryGit(root, ["merge-base", base, head]);
  // Where a shallow clone is cut off, a commit has no parent, and what lies behind it would go unscanned.
  const isCut = await git(root, ["rev-parse", "--is-shallow-repository"]) === "true" &&
    await git(root, ["rev-list", "--max-parents=0", `${base}..${head}`]) !== "";
  if (!fork || isCut) throw new UsageError(`Cannot tell which commits lie between "${ref}" and HEAD. ${FETCH_ALL}`);
  return { base, head, fork };
}

/** A change must not switch off the gates that judge it. `held` lists the loosenings that wait for the merge. */
async function policyFor(
  range: Range,
  onlyNew: boolean,
  context: RepositoryContext,
): Promise<{ policy: Policy; held: string[] }> {
  const { root } = context.repository;
  const proposed = await policyAt(range.head, root, true) ?? DEFAULT_POLICY;
  // A broken file on the base must not block its own repair.
  const old = onlyNew ? undefined : await policyAt(range.base, root);
  let policy = proposed;
  if (old) {
    const covered = (check: Policy["checks"][number]): boolean =>
      proposed.checks.some((each) =>
        (["run", "dir", "env", "files"] as const).every((key) => same(each[key], check[key]))
      );
    const kept = old.checks.filter((check) => !covered(check)).map((check) =>
      proposed.checks.some(({ name }) => name === check.name) ? { ...check, name: `${check.name} (base)` } : check
    );
    // `activate` or `prepare` could replace the programs behind the base's checks.
    const { activate, prepare } = old.checks.length > 0 ? old : proposed;
    policy = { ...proposed, activate, prepare, secrets: old.secrets, checks: [...proposed.checks, ...kept] };
  }
  const held = loosenings(policy, proposed);
  policy = await withOrganisation(policy, context);
  return { policy, held };
}

/** Without `strict`, a file with errors gives all its keys if they meet the schema, and otherwise nothing. */
async function policyAt(commit: string, root: string, strict?: boolean): Promise<Policy | undefined> {
  const input = `${commit}:${POLICY_FILE}\n`;
  const found = await git(root, ["cat-file", "--batch", "--follow-symlinks"], { input });
  if (!/^\w+ blob /.test(found)) return undefined;
  const parsed = parsePolicy(found.slice(found.indexOf("\n") + 1).replace(/^\uFEFF/, ""));
  if (parsed.kind !== "problems") return parsed.policy;
  if (strict) throw new UsageError(`${POLICY_FILE} has errors:\n${printable(parsed.problems.join("\n"))}`);
  return parsed.meetsSchema ? parsed.rest : undefined;
}
