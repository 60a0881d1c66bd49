// Parses shell source into the statements that would run, reading on past syntax errors.

import { parse, type ParsedScript, type Statement } from "unbash";
import { OverLimit, spend, tooDeep, type Trace } from "../trace.ts";

/** How many syntax errors in one script are read past. */
const MAX_ERRORS = 50;

/** The parser takes quadratic time over substitutions that never close, so they are counted first, quotes or not. */
const MAX_UNCLOSED = 400;

/** Forms of zsh that the parser takes for something else without an error. */
const MISREAD_ZSH = />! |<\d{0,9}-\d{0,9}>|\$\{[(=~^]|\$\w+(?::[htreA]\b|\[\d)/;

function checkUnclosed(source: string): void {
  let open = 0;
  for (const [mark] of source.matchAll(/[$<>]\(|\)/g)) {
    open = mark === ")" ? Math.max(0, open - 1) : open + 1;
    if (open > MAX_UNCLOSED) throw tooDeep();
  }
}

/** The statements that end on a line before the one on which the broken statement starts. */
function earlierLines(script: ParsedScript, source: string, errorAt: number): readonly Statement[] {
  const kept = script.commands.filter((statement) => statement.pos <= errorAt);
  let broken = kept.pop();
  while (broken && kept.length > 0 && !source.slice(kept[kept.length - 1].end, broken.pos).includes("\n")) {
    broken = kept.pop();
  }
  return kept;
}

/** Parses source after respelling its zsh forms, and gives the source that the result belongs to. */
async function parseAsBash(trace: Trace, source: string): Promise<[string, ParsedScript]> {
  for (let forms = 0;; forms++) {
    spend(trace, source.length);
    const script = parse(source);
    const mayBeZsh = forms < MAX_ERRORS && (script.errors?.length || MISREAD_ZSH.test(source));
    const respelt = mayBeZsh ? (await import("./zsh.ts")).respellZsh(source, script) : undefined;
    if (respelt === undefined) return [source, script];
    source = respelt;
  }
}

/**
 * No shell runs a line whose quote is left open. Any other error may be syntax that zsh accepts, so the statements
 * around it are all kept, and reading starts afresh at a token that the parser could not place.
 */
export async function parseStatements(trace: Trace, source: string): Promise<readonly Statement[]> {
  checkUnclosed(source);
  let statements: readonly Statement[] = [];
  for (let errors = 0; errors < MAX_ERRORS; errors++) {
    let script: ParsedScript;
    [source, script] = await parseAsBash(trace, source);
    if (!script.errors?.length) return statements.concat(script.commands);
    if (script.errors.some(({ message }) => /nesting|depth/.test(message))) throw tooDeep();
    const stray = script.errors.find(({ message }) => message.startsWith("unexpected token"));
    const open = script.errors.find(({ message }) => /^unterminated .*(?:quote|backtick)/.test(message));
    if (open && !(stray && stray.pos < open.pos)) return statements.concat(earlierLines(script, source, open.pos));
    if (!stray) return statements.concat(script.commands);
    statements = statements.concat(script.commands.filter((statement) => statement.pos < stray.pos));
    source = source.slice(stray.pos).replace(/^(?:[;&|)}\s]+|(?:then|elif|else|fi|do|done|esac|in)\b|\]\])/, "");
  }
  throw new OverLimit(`more than ${MAX_ERRORS} syntax errors`);
}
