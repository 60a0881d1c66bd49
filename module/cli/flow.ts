import { hasWorkflows } from "../config/policy.ts";
import { noWorkflows } from "../workflow/actions.ts";
import { runOrder } from "../workflow/command_line.ts";
import { describeStoredRun } from "../workflow/status.ts";
import { FLOW } from "../workflow/syntax.ts";
import { repositoryContext } from "./context.ts";
import { printable, table } from "./terminal.ts";
import { type Call, EXIT, type ExitCode, type Verb } from "./verb.ts";

export const verb: Verb = { ...FLOW, run };

function run(call: Call): Promise<ExitCode> {
  const action = FLOW.action(call);
  return action.kind === "list" ? list(call) : runOrder(action, call);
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
