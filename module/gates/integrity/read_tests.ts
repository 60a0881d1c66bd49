// Finds the tests in a file, with their assertions and the lines that skip or focus them.
import { Blocks } from "./blocks.ts";
import { type Language, languageOf, linesOf } from "./languages.ts";

/** A line that skips or focuses tests. */
export interface Mark {
  readonly verb: "skips" | "focuses";
  readonly line: number;
  readonly text: string;
  readonly conditional: boolean;
}

export interface Test {
  readonly path: string;
  readonly name: string;
  readonly line: number;
  /** Its trimmed lines, without comments. */
  readonly body: readonly string[];
  /** Each assertion that could fail, or call of a helper that holds one, with the lines that continue it. */
  readonly assertions: readonly { readonly line: number; readonly text: string }[];
  /** Its own, and those of the blocks around it. */
  readonly marks: readonly Mark[];
}

export interface TestFile {
  readonly tests: readonly Test[];
  /** All trimmed lines, without comments. */
  readonly lines: readonly string[];
  /** The lines that belong to no test. */
  readonly rest: readonly string[];
}

type Span = readonly [first: number, last: number];

const FUNCTION = /\b(?:fn|func|function|void|def|Stream<\w+>) +(\w+)/;
const SET_UP = /\b(?:before\w*|set_?up\w*|TestMain)\b/i;
const CONDITION =
  /\b(?:if|unless)\b|(?:If|if|Unless|On[A-Z]\w+|For\w+|importorskip|assume\w+)\(|cfg|should_panic|build |(?:skip|ignore): (?!true|["'])|\.skip\([^"'`)]/;
const CONSTANT_CONDITION =
  /(?:If|if|Unless|unless|assume\w+)[ (]+(?:true|false|1|0)\b|cfg\((?:any\(\)|false)|build ignore/i;
/** Ends a test before its assertions, or puts them out of reach. */
const DEAD_END =
  /^\s*(?:if\b.*[):{] ?)?(?:return(?: Ok\(\(\)\)| None| nil)?|next)(?: (?:if|unless) .*)?;? ?\}?$|^\s*if \(?(?:false|0)\b\)?(?::| \{|$)/i;
const CONSTANT = String.raw`(?:true|false|\d+|None|nil|null)`;
const TAUTOLOGY = new RegExp(
  String
    .raw`^(?:\w+\.)*(?:assert|expect|require|refute)[\w.!]*[ (]+(?:t, )?${CONSTANT}(?:(?:, | ===? |\)[\w.]+[ (])(?:${CONSTANT})?)?[);]*$|\bor True$|\|\| true\b`,
  "i",
);

export function readTests(path: string, text: string): TestFile {
  const language = languageOf(path)!;
  const { plain, code } = linesOf(text, language);
  const lines = plain.map((line) => line.trim());
  const blocks = new Blocks(code);
  // Where a file annotates its tests, a name alone makes none.
  const rules = language.annotates?.test(text) ? { ...language, test: undefined } : language;
  const found = code.flatMap((_, at) => declarationAt(at, rules, blocks) ?? []);
  const spans = new Map(
    [...new Set(found)].map((at): [number, Span] => [at, [blocks.annotatedFrom(at), blocks.end(at)]]),
  );
  const marks = [...marksIn(text.split("\n"), language, blocks, spans)];
  const inTest = new Set<number>();
  const helpers = new Set(code.flatMap((line, at) => {
    const name = spans.has(at) ? undefined : FUNCTION.exec(line)?.[1];
    return name && code.slice(at + 1, blocks.end(at) + 1).some((each) => language.assertion.test(each)) ? name : [];
  }));
  const asserts = (line: string): boolean =>
    language.assertion.test(line) || (line.match(/\b\w+(?=\()/g) ?? []).some((name) => helpers.has(name));

  const tests = [...spans].map(([at, [first, last]]): Test => {
    const own = Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
    for (const each of own) inTest.add(each);
    const title = /(["'`])(.+?)(?<!\\)\1/.exec(lines.slice(at, at + 2).join(" "))?.[2];
    const name = language.test?.exec(code[at])?.[1] ?? (language.testAnnotation && FUNCTION.exec(code[at])?.[1]);
    const assertions = own.flatMap((each) => {
      const start = each === at ? Math.max(0, code[at].search(/[{:]|(?<==)>/)) : 0;
      if (each === at && start === 0 || !asserts(code[each].slice(start))) return [];
      const whole = each === at
        ? plain[at].slice(start + 1).replace(/^\s*\{|\}\)?;?$/g, "").trim()
        : lines.slice(each, blocks.end(each) + 1).join(" ");
      return TAUTOLOGY.test(whole) ? [] : { line: each + 1, text: whole };
    });
    return {
      path,
      name: name ?? title ?? lines[at],
      line: at + 1,
      body: lines.slice(first, last + 1).filter(Boolean),
      assertions,
      marks: marks.flatMap(([mark, [from, to]]) => from <= at && at <= to ? mark : []),
    };
  });
  return { tests, lines: lines.filter(Boolean), rest: lines.filter((line, at) => line && !inTest.has(at)) };
}

function declarationAt(at: number, { test, testAnnotation }: Language, blocks: Blocks): number | undefined {
  const line = blocks.code[at];
  return testAnnotation?.test(line) ? blocks.annotated(at) : test?.test(line) ? at : undefined;
}

/** Each mark, with the lines whose tests it affects. */
function* marksIn(
  raw: readonly string[],
  { skip, skipFile, focus }: Language,
  blocks: Blocks,
  tests: ReadonlyMap<number, Span>,
): Generator<[Mark, Span]> {
  const { code } = blocks;
  for (const [at, line] of code.entries()) {
    const wholeFile = skipFile?.test(raw[at]) && (line.trim() !== "" || raw[at].startsWith("//"));
    const verb = focus?.test(line) ? "focuses" : "skips";
    const declared = wholeFile || verb === "focuses" || skip.test(line);
    if (!declared && !DEAD_END.test(line)) continue;
    const parent = blocks.parent(at);
    // A return counts at a test's top level, or under a condition there, and only with something left to run.
    const test = /^\s*if\b/.test(code[parent] ?? "") && blocks.end(parent) <= at + 1 && parent === at - 1
      ? blocks.parent(parent)
      : parent;
    const endsTest = (): boolean =>
      tests.has(test) && code.slice(at + 1, blocks.end(test) + 1).some((each) => /\w{4}/.test(each));
    if (!declared && !endsTest()) continue;

    const head = blocks.annotated(at);
    let span: Span = [head, blocks.end(head)];
    const owner = [...tests].findLast(([, [first, last]]) => first <= at && at <= last)?.[0];
    const isStatement = head === at && span[1] === at && owner !== at;
    if (wholeFile) span = [0, code.length];
    else if (owner !== undefined) span = [owner, owner];
    else if (isStatement) {
      // A skip in a set-up hook, or bare in a suite, reaches the whole suite.
      const hook = [at, parent].find((each) => SET_UP.test(code[each] ?? ""));
      const suite = blocks.parent(hook ?? at);
      span = suite < 0 ? [0, code.length] : [suite, blocks.end(suite)];
    } else if (/^\s*(?:def|func|fn|function)\b/.test(code[head])) continue;
    const subject = wholeFile ? raw[at] : line;
    const isNested = isStatement &&
      /^\s*(?:\} )?(?:if|unless|else|elsif|elif|except|rescue|catch|case|when)\b/.test(code[parent] ?? "");
    const conditional = (isNested || CONDITION.test(subject)) && !CONSTANT_CONDITION.test(subject);
    yield [{ verb, line: at + 1, text: raw[at].trim(), conditional }, span];
  }
}
