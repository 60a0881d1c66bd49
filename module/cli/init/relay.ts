// An agent's commit or push meets the gates twice: in the host's hook, and again in git's. What the user allowed at the
// first must hold at the second, or nothing that they could say would let it through.
import type { Objection } from "../../core/decision.ts";
import type { RepositoryContext } from "../../gate.ts";
import { type LogRecord, readLog } from "../../marker/log.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { OVERRIDE_MINUTES } from "../../marker/overrides.ts";

export const GIT_HOOKS = ["pre-commit", "commit-msg", "pre-push"] as const;
export type GitHook = typeof GIT_HOOKS[number];

/** For each session and git hook, the time of the newest answer that it has used. */
const USED: MarkerKind<string> = { name: "relayed" };

/** What a command that fires the hook says. One that ends in an ellipsis was cut short in the log. */
const FIRES: Readonly<Record<GitHook, RegExp>> = {
  "pre-commit": /\bcommit\b|…$/,
  "commit-msg": /\b(?:commit|merge)\b|…$/,
  "pre-push": /\b(?:push|gh)\b|…$/,
};

export interface Relay {
  /** Whether the user has already let this past. */
  covers(objection: Objection): boolean;
  /** Each answer serves each git hook once. */
  spend(): void;
}

/** The user's recent answers in this session. That the command now runs shows that a question was answered with yes. */
export function relayTo(hook: GitHook, { store, session }: RepositoryContext): Relay {
  const subject = `${session}-${hook}`;
  const recent = new Date(Date.now() - OVERRIDE_MINUTES * 60_000).toISOString();
  const used = store.read(USED, subject)?.data ?? "";
  const answers: LogRecord[] = [];
  for (const record of session ? readLog(store) : []) {
    if (record.at <= recent || record.at <= used) break;
    if (record.session !== session || record.by === "git" || !FIRES[hook].test(record.detail ?? "")) continue;
    if (record.outcome === "refused") break;
    if (record.outcome === "asked" || record.outcome === "overridden") answers.push(record);
  }
  return {
    // A question shows the user every `confirm` at once, though the log names only the first.
    covers: ({ kind, rule, final }) =>
      !final && answers.some(({ outcome, name }) => outcome === "asked" ? kind === "confirm" : name === rule),
    spend(): void {
      if (answers.length > 0) {
        store.attempt("use up an override", () => store.write(USED, subject, { data: answers[0].at }));
      }
    },
  };
}
