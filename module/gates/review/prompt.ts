// The prompt of a code review. It holds nothing of the agent's conversation.
import { CONTRACTS } from "../../review/contracts.ts";
import { fence, FENCE_RULE } from "../../review/fence.ts";
import { describeFinding } from "../../review/findings.ts";
import type { KnownFinding } from "../../review/ledger.ts";
import { METHOD, WHAT_TO_REPORT } from "../../review/method.ts";

interface Material {
  readonly diff: string;
  /** Whether the change has files, or pieces of a file, that this diff does not show. */
  readonly partial: boolean;
  /** The sections that rules.ts and intent.ts write. */
  readonly rules: string;
  readonly intent?: string;
  readonly earlier: readonly KnownFinding[];
  readonly dismissed: readonly KnownFinding[];
}

const TASK = "Review this change before it is published. You did not write it, and you change nothing.";

export function reviewPrompt({ diff, partial, rules, intent, earlier, dismissed }: Material): string {
  return [
    TASK,
    WHAT_TO_REPORT,
    METHOD,
    FENCE_RULE,
    rules,
    intent,
    partial && "This diff is a part of the change; the rest is reviewed apart from it, so do not report it as missing.",
    earlier.length > 0 &&
    'A review of an earlier version found the following. In "earlier", call each "fixed" only if the code shows that ' +
      `it is mended, and otherwise "open". Do not repeat them in "findings".\n` +
      fence("earlier-findings", earlier.map((each) => `id ${each.id} ${describeFinding(each)}`).join("\n")),
    dismissed.length > 0 &&
    `The user has dismissed these. Do not report them again.\n${
      fence("dismissed", dismissed.map(describeFinding).join("\n"))
    }`,
    fence("diff", diff),
    CONTRACTS.findings.instructions,
  ].filter(Boolean).join("\n\n");
}
