import { hasWorkflows } from "../gates/workflow/resolve.ts";
import type { Preview, RepositoryContext } from "../gate.ts";
import { preview } from "../engine/preview.ts";
import { policyTrouble } from "../gates/trust/notices.ts";
import { git } from "../git/run.ts";
import { readStatus } from "../git/status.ts";
import type { RunStatus } from "../gates/workflow/status.ts";
import { describeOffers, openOffers } from "../marker/approvals.ts";
import { misplacedPolicies } from "../policy/misplaced.ts";
import { reportProblems, repositoryContext } from "./context.ts";
import { type Colour, paint, table } from "./terminal.ts";
import { printable } from "../core/text.ts";
import { type Call, EXIT, type ExitCode, type Verb } from "../core/verb.ts";

export const verb: Verb = {
  usage: [""],
  about: "Shows the workflow, the state of each gate, and what a commit and a push would meet right now.\n" +
    "It runs no check and no review.",
  examples: ["harness status", "harness status --json"],
  run,
};

interface Outlook {
  /** The command that was supposed; absent when there is nothing for it to do. */
  readonly command?: string;
  readonly gates: readonly Preview[];
}

const COLOURS: Readonly<Record<string, Colour>> = { passed: "green", stops: "red", broken: "red", "not-due": "dim" };

async function run(call: Call): Promise<ExitCode> {
  const context = await repositoryContext(call);
  const workflow = hasWorkflows(context.policy)
    ? await (await import("../gates/workflow/status.ts")).describeRun(context)
    : undefined;
  const outlook = async (command: string | undefined): Promise<Outlook> => {
    const gates = command ? await preview(command, context) : [];
    return { command: gates.length > 0 ? command : undefined, gates };
  };
  const [commit, push] = await Promise.all([commitCommand(context).then(outlook), pushCommand(context).then(outlook)]);
  const { status, source, details } = context.policyState;
  const policy = policyTrouble(context) ??
    (source === null ? "no harness.yaml; the guard and the secret scan run." : "harness.yaml is in force.");
  const misplaced = await misplacedPolicies(context, call.cwd);
  const waiting = openOffers(context.store);
  const text = [
    `${paint("bold", "Policy:")} ${printable([policy, ...misplaced].join("\n"))}`,
    ...workflow ? [workflowLines(workflow)] : [],
    outlookLines("Commit", commit),
    outlookLines("Push", push),
    ...waiting.length > 0 ? [`${paint("bold", "Waiting for the user:")}\n${printable(describeOffers(waiting))}`] : [],
  ];
  call.report(
    { policy: { file: source !== null, status, details, misplaced }, workflow, commit, push, waiting },
    text.join("\n\n"),
  );
  reportProblems(context.store);
  return EXIT.ok;
}

/** What is staged, or else all that has changed. */
async function commitCommand({ repository: { root } }: RepositoryContext): Promise<string | undefined> {
  const entries = await readStatus(root, { untracked: "normal" }).catch(() => []);
  if (entries.length === 0) return undefined;
  return entries.some(({ staged }) => staged !== ".") ? "git commit" : "git add -A && git commit";
}

async function pushCommand({ repository: { root } }: RepositoryContext): Promise<string | undefined> {
  const upstreams = await git(root, ["for-each-ref", "--points-at=HEAD", "--format=%(HEAD)%(upstream)", "refs/heads"])
    .catch(() => undefined);
  if (upstreams === undefined) return undefined;
  return /^\*refs/m.test(upstreams) ? "git push" : "git push origin HEAD";
}

function stateCell(state: string): string {
  return paint(COLOURS[state] ?? "yellow", state);
}

function workflowLines({ workflow, ticket, readOnly, gates, cause, next }: RunStatus): string {
  const title = workflow ? `${workflow}${ticket ? `, ticket ${ticket}` : ""}${readOnly ? ", read-only" : ""}` : cause;
  return [
    `${paint("bold", "Workflow:")} ${printable(title ?? "none is running; `harness flow` lists them.")}`,
    ...gates.length > 0
      ? [table(gates.map(({ state, skill, why }) => [stateCell(state), printable(skill), printable(why)]), "  ")]
      : [],
    ...next ? [`  Next: ${printable(next).replaceAll("\n", "\n  ")}`] : [],
  ].join("\n");
}

function outlookLines(title: string, { command, gates }: Outlook): string {
  const heading = paint("bold", `${title}:`);
  if (!command) return `${heading} nothing to ${title.toLowerCase()}.`;
  const rows = gates.map((
    { state, gate, why },
  ) => [stateCell(state), printable(gate), printable(why ?? (state === "due" ? "would run" : ""))]);
  return `${heading} \`${command}\` would meet\n${table(rows, "  ")}`;
}
