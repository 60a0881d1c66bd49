// The user's dismissal of a finding, in a terminal or typed as a prompt.
import type { Decision } from "../../core/decision.ts";
import { excerpt } from "../../core/text.ts";
import { replyToUser, type RepositoryContext } from "../../gate.ts";
import { describeFinding } from "../../review/findings.ts";
import { dismiss, type KnownFinding, Ledger } from "../../review/ledger.ts";
import { parseOptions } from "../../shell/options.ts";
import { literal } from "../../shell/word.ts";

/** Gives the finding that it dismissed, or what is wrong with the request. */
export async function dismissFinding(
  id: string | undefined,
  reason: string | undefined,
  { store, log }: RepositoryContext,
): Promise<KnownFinding | string> {
  if (!id || !reason?.trim()) return 'Name the finding and say why: harness review dismiss ID --reason "…"';
  const finding = new Ledger(store).findings().find((each) => each.id === id.toLowerCase());
  if (!finding) return `There is no finding "${excerpt(id)}" in this clone. \`harness review\` lists them.`;
  dismiss(store, finding, reason.trim());
  await log({ gate: "review", outcome: "dismissed", name: finding.id, detail: reason.trim() });
  return finding;
}

/** `words` follow `harness review dismiss`. */
export async function dismissTyped(words: readonly string[], context: RepositoryContext): Promise<Decision> {
  const options = parseOptions(words.map(literal), "reason=", { exact: true });
  const [id, ...rest] = options.operands.map(({ text }) => text);
  // A person who types a prompt may leave out the quotes.
  const given = options.value("reason")?.text;
  const finding = await dismissFinding(id, given && [given, ...rest].join(" "), context);
  if (typeof finding === "string") return replyToUser("nothing was dismissed", finding);
  const notice = `harness: dismissed ${finding.id} ${describeFinding(finding)}`;
  return {
    kind: "context",
    text: `${notice}\nThe user's command has been carried out. Try the refused call again.`,
    notice,
  };
}
