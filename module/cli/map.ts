import { hasWorkflows } from "../gates/workflow/resolve.ts";
import { noWorkflows } from "../gates/workflow/actions.ts";
import { diagram } from "../gates/workflow/diagram.ts";
import { describeRun } from "../gates/workflow/status.ts";
import { repositoryContext } from "./context.ts";
import { printable } from "../core/text.ts";
import { type Call, EXIT, type ExitCode, UsageError, type Verb } from "../core/verb.ts";

export const verb: Verb = {
  usage: [""],
  about: "Prints the workflows as a Mermaid flowchart, with the gates that have passed and the current step marked.",
  examples: ["harness map", "harness map > workflows.mmd"],
  run,
};

async function run(call: Call): Promise<ExitCode> {
  const context = await repositoryContext(call);
  if (!hasWorkflows(context.policy)) throw new UsageError(noWorkflows(context));
  const status = await describeRun(context);
  const mermaid = diagram(context.policy, status);
  call.report({ mermaid, workflow: status.workflow ?? null, current: status.current ?? null }, printable(mermaid));
  return EXIT.ok;
}
