import { type Options, parseOptions } from "../../shell/options.ts";
import type { Invocation } from "../../shell/types.ts";

/** A call of `gh`, such as `gh -R o/r pr new --fill`. */
export interface GhCall {
  /** Such as "pr" or "issue". */
  readonly noun: string;
  /** Such as "create", which also stands for "new". */
  readonly verb: string;
  /** What follows the verb, with `--repo` from wherever it stands. */
  readonly options: Options;
}

const TEXT = "t|title= b|body= F|body-file=";
const PEOPLE = "a|assignee= l|label= m|milestone= p|project= T|template= recover= attach=";
const EDITS = "add-assignee= remove-assignee= add-label= remove-label= add-project= remove-project= m|milestone=";

/** The options of each verb, since the same letter means different things to different verbs. */
const SPECS: Readonly<Record<string, string>> = {
  "pr create": `${TEXT} ${PEOPLE} B|base= H|head= r|reviewer=`,
  "pr edit": `${TEXT} ${EDITS} B|base= add-reviewer= remove-reviewer=`,
  "pr merge": "t|subject= b|body= F|body-file= A|author-email= match-head-commit= d|delete-branch",
  "pr view": "json= q|jq= t|template=",
  "pr review": "b|body= F|body-file=",
  "pr comment": TEXT,
  "pr revert": TEXT,
  "pr close": "c|comment=",
  "pr reopen": "c|comment=",
  "issue create": `${TEXT} ${PEOPLE}`,
  "issue edit": `${TEXT} ${EDITS}`,
  "issue comment": TEXT,
  "issue close": "c|comment= r|reason=",
  "issue reopen": "c|comment=",
  "release create": "t|title= n|notes= F|notes-file= target=",
  "release edit": "t|title= n|notes= F|notes-file= target=",
};

/** Undefined for another program, and for a call that only prints help. */
export function parseGh({ program, args }: Invocation): GhCall | undefined {
  if (program !== "gh") return undefined;
  const [noun, spelt] = parseOptions(args, "R|repo=", { exact: true }).operands;
  if (!spelt) return undefined;
  const verb = spelt.text === "new" ? "create" : spelt.text;
  const rest = args.toSpliced(args.indexOf(noun), 1);
  rest.splice(rest.indexOf(spelt), 1);
  const options = parseOptions(rest, `R|repo= h|help ${SPECS[`${noun.text} ${verb}`] ?? ""}`, { exact: true });
  return options.has("help") ? undefined : { noun: noun.text, verb, options };
}
