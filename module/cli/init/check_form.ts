// Rewrites one command so that it can run by itself as a check.
import { type Command, plainWords } from "./command.ts";
import { hazardOf, servesFixing } from "./hazards.ts";
import { startOf, whyMissing } from "./programs.ts";
import { UNKNOWN } from "./sources/workflows.ts";

/** An ending that drops the exit code, or sends the output to a file. */
const HIDES_RESULT =
  /\|\|\s*(?:true|:|exit 0)\s*$|(?<!\|)\|\s*(?:tee|tail|head|cat)\b[^|]*$|\s>>?\s*(?!\/dev\/|&)\S+(?: 2>&1)?$/;

/** The command without the options that fix, and with the words that start its program; or why it has no such form. */
export function checkForm(command: Command): { readonly run: string } | string {
  const { words, project, env, hazard, tool, noFix = [] } = command;
  let { text } = command;
  if (text.includes(UNKNOWN)) return `it has an expression (${text.replaceAll(UNKNOWN, "${{ … }}")})`;
  const unknown = [...text.replace(/'[^']*'/g, "").matchAll(/\$\{?([A-Za-z_]\w*|\d)|\$\(unknown\)/g)].find(([, name]) =>
    !(name in env) && !/^(?:HOME|PATH|PWD)$/.test(name) && !new RegExp(`\\b${name}(?:=| in )|read .*${name}`).test(text)
  );
  if (unknown) return `it depends on ${unknown[1] ? `the variable ${unknown[1]}` : "a value that is not known"}`;
  if (words.length === 0 && HIDES_RESULT.test(text)) return `it hides its result (${text})`;
  if (words.length === 0) return hazard?.why ?? { run: text };

  const values = plainWords(words);
  const start = startOf(words[0].value, project);
  const isWhole = values.some((value) => value === "." || value === "./");
  const isKept = (_: unknown, at: number): boolean =>
    !(hazard?.kind === "rewrites" && servesFixing(at, values)) && !(isWhole && values[at] === "{files}");
  if (hazard?.kind === "rewrites") {
    if (!tool || tool.kind === "format" || hazardOf([...values.filter(isKept), ...noFix])) return hazard.why;
  } else if (hazard && hazard.why !== whyMissing(values[0], project)) return hazard.why;
  if (!start) return whyMissing(values[0], project);

  const args = words.filter(isKept).map(({ text }) => text).slice(1);
  args.splice(1, 0, ...noFix);
  const variables = text.slice(0, text.length - words.map(({ text }) => text).join(" ").length);
  text = variables + [start, ...args].join(" ");
  // These list the files that need formatting, and succeed all the same.
  return { run: /^go(?:fmt|fumpt|imports)$/.test(values[0]) ? `! ${text} | grep .` : text };
}
