import { type EnvEntry, findEnvValues, readEnvEntries } from "./env_values.ts";
import { maskSecrets } from "./mask.ts";

const MOST_LINES = 60;
const LINE_LENGTH = 400;
/** Colours and cursor moves, titles and links, and the short escapes. */
// deno-lint-ignore no-control-regex
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])/g;
/** How test runners and compilers open the account of a failure. */
const FAILURE =
  /^\s*(?:not ok\b|--- FAIL|FAIL\b|[✖✗×●] )|\b(?:error(?:\[\w+\]| TS\d+)?|\w*Error):|\bpanicked at\b|= FAILURES =/;

/**
 * The output of a project's command, fit to show or store: `cleanOutput`, with the values of the `.env` files in the
 * work tree at `root` masked too. It starts git, so call it only for output that is kept.
 */
export async function maskOutput(root: string, output: string): Promise<string> {
  return cleanOutput(output, output.trim() === "" ? [] : await readEnvEntries(root));
}

/** A command's output as a terminal would leave it, without colour codes or secrets. */
export function cleanOutput(output: string, entries: readonly EnvEntry[] = []): string {
  const lines = output.replace(ESCAPES, "").split("\n").map((line) => {
    const shown = line.trimEnd();
    return shown.slice(shown.lastIndexOf("\r") + 1).replace(/[^\P{Cc}\t]/gu, "");
  });
  const text = lines.join("\n").replace(/^\n+/, "").trimEnd();
  return maskSecrets(text, findEnvValues(text, entries));
}

/**
 * The end of a command's masked output, cut to about `most` characters. When the first failure lies before that end, as
 * with a runner that goes on to list what passed, it is shown too.
 */
export function endOf(text: string, most: number): string {
  const lines = text.split("\n");
  const lastLines = (room: number): string[] => fit(lines.slice(-MOST_LINES).reverse(), room).reverse();
  const whole = lastLines(most);
  if (whole.length === lines.length) return whole.join("\n");

  const first = lines.findIndex((line) => FAILURE.test(line.slice(0, LINE_LENGTH)));
  if (first < 0 || first >= lines.length - whole.length) return ["[…]", ...whole].join("\n");
  const end = lastLines(most / 2);
  const before = lines.slice(first, lines.length - end.length);
  const opening = fit(before.slice(0, MOST_LINES / 2), most / 2);
  return [...first > 0 ? ["[…]"] : [], ...opening, ...opening.length < before.length ? ["[…]"] : [], ...end].join("\n");
}

/** The leading lines that fit in `room` characters, and at least one. */
function fit(lines: readonly string[], room: number): string[] {
  const kept: string[] = [];
  for (const line of lines) {
    const cut = line.length > LINE_LENGTH ? `${line.slice(0, LINE_LENGTH)}…` : line;
    room -= cut.length + 1;
    if (room < 0 && kept.length > 0) break;
    kept.push(cut);
  }
  return kept;
}
