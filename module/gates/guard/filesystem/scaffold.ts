// Judges project generators that are told to write over a folder. What they replace there counts as deleted.

import { parseOptions } from "../../../shell/options.ts";
import { targetOf } from "../../../shell/target.ts";
import type { Word } from "../../../shell/types.ts";
import { joinWords, literal } from "../../../shell/word.ts";
import { GENERATORS } from "../command_rules.ts";
import type { Call, Finding } from "../types.ts";
import { judgeRemoval } from "./removal.ts";
import { RULES } from "./rules.ts";

const OPTIONS =
  "f|force|overwrite|force-clean|overwrite-if-exists|no-dir-check|clear o|output|output-dir|directory|dir= " +
  "t|template= e|example= n|name= d|database= m|mode= p|preset= package-manager|packageManager|pm= import-alias= style= " +
  "css= org= platforms= framework= types= h|help dry-run pretend";

export async function judge(call: Call): Promise<Finding[]> {
  const options = parseOptions(call.args.filter(({ text }) => text !== "--"), OPTIONS, { exact: true });
  const isRefused = /^(?:false|no|ignore)$/.test(options.value("force")?.text ?? "");
  if (!options.has("force") || isRefused || options.has("help", "dry-run", "pretend")) return [];
  const usage = GENERATORS[call.program]?.split(" ") ?? [];
  if (!usage.every((word, at) => word === "TEMPLATE" || word === options.operands[at]?.text)) return [];
  const folder = options.value("output") ?? options.operands[usage.length] ?? options.value("name") ?? literal(".");
  // Generators leave the repository's own folder alone.
  const removal = { recursive: true, selects: (path: string) => !path.includes("/.git/") };
  const [loss] = await judgeRemoval(joinWords([folder, literal("/")]), removal, call);
  if (!loss || loss.unsure) return [];
  if (loss.rule === RULES.outside && !await exists(folder, call)) return [];
  return [{ rule: RULES.scaffold, effect: loss.effect?.replace(/^delete/, "replace or delete") }];
}

async function exists(folder: Word, { cwd, context }: Call): Promise<boolean> {
  const path = targetOf(folder, cwd)?.base;
  return path !== undefined && await context.facts.kind(path) === "directory";
}
