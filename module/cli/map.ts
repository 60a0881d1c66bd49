import { hasWorkflows } from "../config/policy.ts";
import { noWorkflows } from "../workflow/actions.ts";
import { diagram } from "../workflow/diagram.ts";
import { describeRun } from "../workflow/status.ts";
import { repositoryContext } from "./context.ts";
import { printable } from "./terminal.ts";
import { type Call, EXIT, type ExitCode, Mistake, type Verb } from "./verb.ts";

export const verb: Verb = {
  usage: [""],
  about: "Prints the workflows as a Mermaid flowchart, with the gates that have passed and the current step marked.",
  examples: ["harness map", "harness map > workflows.mmd"],
  run,
};

async function run(call: Call): Promise<ExitCode> {
  const context = await repositoryContext(call);
  if (!hasWorkflows(context.policy)) throw new Mistake(noWorkflows(context));
  const status = await describeRun(context);
  const mermaid = diagram(context.policy, status);
  call.report({ mermaid, workflow: status.workflow ?? null, current: status.current ?? null }, printable(mermaid));
  return EXIT.ok;
}
