// The key `permissions.deny`, which matches however the command is spelt.
import { combine, type Decision } from "../../core/decision.ts";
import { targetsOf } from "../../shell/identity.ts";
import { matchesCommand } from "../../shell/match.ts";
import type { Line } from "../../shell/types.ts";

export async function checkDenied(line: Line, deny: readonly string[], home: string): Promise<Decision> {
  const decisions: Decision[] = [];
  for (const pattern of deny) {
    const met = line.invocations.filter((invocation) => matchesCommand(invocation, pattern, home));
    if (met.length === 0) continue;
    decisions.push({
      kind: "deny",
      rule: "permissions.deny",
      reason: `this project does not allow \`${pattern}\``,
      next: "Do not look for another way to run it; tell the user what you need.",
      targets: await targetsOf(met, `permissions.deny ${pattern}`),
    });
  }
  return combine(decisions);
}
