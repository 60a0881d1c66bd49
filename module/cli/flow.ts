import { hasWorkflows } from "../gates/workflow/resolve.ts";
import { noWorkflows } from "../gates/workflow/actions.ts";
import { runAction } from "./workflow_command.ts";
import { describeStoredRun } from "../gates/workflow/status.ts";
import { FLOW } from "../gates/workflow/syntax.ts";
import { repositoryContext } from "./context.ts";
import { printable } from "../core/text.ts";
import { table } from "./terminal.ts";
import { type Call, EXIT, type ExitCode, type Verb } from "../core/verb.ts";

export const verb: Verb = { ...FLOW, run };

function run(call: Call): Promise<ExitCode> {
  const action = FLOW.action(call);
  return action.kind === "list" ? list(call) : runAction(action, call);
}

async function list(call: Call): Promise<ExitCode> {
  const context = await repositoryContext(call);
  const current = describeStoredRun(context).workflow;
  const workflows = Object.entries(context.policy.workflows).map(([name, workflow]) => ({
    name,
    description: workflow.description ?? null,
    default: workflow.default,
    running: name === current,
    read_only: workflow.permissions === "read-only",
    require_ticket: workflow.entry.require_ticket,
  }));
  const rows = workflows.map((each) => {
    const notes = [
      each.running && "running",
      each.default && "default",
      each.read_only && "read-only",
      each.require_ticket && "needs a ticket",
    ];
    return [each.name, each.description ?? "", notes.filter(Boolean).join(", ").replace(/.+/, "($&)")].map(printable);
  });
  const text = hasWorkflows(context.policy)
    ? `${table(rows)}\n\nStart one with: harness flow NAME [TICKET]`
    : noWorkflows(context);
  call.report({ workflows }, text);
  return EXIT.ok;
}
