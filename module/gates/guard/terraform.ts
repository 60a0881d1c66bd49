// Judges a `terraform apply` that nobody gets to review. Applying a plan that was saved earlier passes.

import { type Options, parseOptions } from "../../shell/options.ts";
import type { Invocation } from "../../shell/types.ts";
import { UNREVIEWED_APPLY } from "./command_rules.ts";
import { earlier } from "./earlier.ts";
import type { Call, Finding } from "./types.ts";

const OPTIONS = "var= var-file= target= replace= state= state-out= backup= parallelism= lock-timeout= out= exclude= " +
  "working-dir|terragrunt-working-dir= non-interactive|terragrunt-non-interactive h|help";

function optionsOf({ args }: Invocation): Options {
  return parseOptions(args, OPTIONS, { singleDashLong: true });
}

function isApprovedBlindly({ env, stdin }: Call, options: Options): boolean {
  const { program, args = [] } = stdin?.listedBy ?? {};
  return options.has("auto-approve") && options.value("auto-approve")?.text !== "false" ||
    options.has("non-interactive") ||
    [...env].some(([name, { text }]) => name.startsWith("TF_CLI_ARGS") && /-auto-approve(?!=false)/.test(text)) ||
    (program === "yes" ? args[0]?.text : stdin?.text.trim()) === "yes";
}

export function judge(call: Call): Finding[] {
  const options = optionsOf(call);
  const operands = options.operands.map(({ text }) => text).filter((text) => !/^(?:run-all|run|stack)$/.test(text));
  const [verb, plan] = operands;
  if (verb !== "apply" || options.has("help", "refresh-only", "destroy")) return [];
  const isUnseen = plan === undefined
    ? isApprovedBlindly(call, options)
    : earlier(call).some((before) => before.program === call.program && optionsOf(before).value("out")?.text === plan);
  return isUnseen ? [{ rule: UNREVIEWED_APPLY }] : [];
}
