// How each language spells a test, an assertion and a skip. All but `literals` match one line of code, in which comments
// are blank and strings are empty.

export interface Language {
  readonly extension: RegExp;
  /** Files that may hold tests. */
  readonly testFile: RegExp;
  /** Comments, in the first group, and strings. */
  readonly literals: RegExp;
  /** The line that declares a test. Its name is the first group, or else the first string. */
  readonly test?: RegExp;
  /** An annotation that makes a test of the function below it. */
  readonly testAnnotation?: RegExp;
  /** Text in a file whose tests all need `testAnnotation`. */
  readonly annotates?: RegExp;
  readonly assertion: RegExp;
  /** Keeps a test, or the tests of a block, from running or from failing. */
  readonly skip: RegExp;
  /** Likewise for a whole file. It is matched with comments in place. */
  readonly skipFile?: RegExp;
  /** Keeps all other tests from running. */
  readonly focus?: RegExp;
}

const QUOTED = String.raw`"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'`;
const SLASH_COMMENT = String.raw`(//.*|/\*[^]*?(?:\*/|(?![^])))`;
const literals = (...parts: string[]): RegExp => new RegExp(parts.join("|"), "gm");

const LANGUAGES: readonly Language[] = [
  {
    extension: /\.[cm]?[jt]sx?$/,
    testFile: /(?:^|\/)(?:__tests__|tests?|specs?|e2e|cypress)\/|(?:^|[/._-])(?:test|spec|cy)s?\.\w+$|(?:^|\/)test[-_]/,
    literals: literals(
      SLASH_COMMENT,
      QUOTED,
      "`(?:[^`\\\\]|\\\\[^])*`",
      String.raw`(?<=[(,=:!&|?[] ?|^\s{1,80})/(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.){0,200}\]){1,500}/`,
    ),
    test:
      /(?:^\s*(?:await )?|[{;] ?)(?:[xf]?it|x?test|x?specify|Deno\.test|t\.(?:test|step))(?:\.(?:only|skip|skipIf|runIf|todo|each|for|concurrent|serial|failing|fails|fail|fixme|ignore))*\s*(?:`|\(\s*(?:$|["'`[{]|[\w.]+,(?=.*(?:=>|function|,$|\w\)))|(?:async )?function|.*\)\s*\())/,
    assertion:
      /\b(?:expect|assert|verify|check)\w*\s*[(.<]|\.should\b|\bt\.(?:is|not|true|false|ok|\w*[eE]qual|throws\w*|like)\(/,
    skip:
      /(?<![\w.])(?:x(?:it|test|describe|context|specify)\s*[(.]|pending\(|(?:it|test|describe|suite|context|specify|this|t|ctx|Deno\.test)(?:\.\w+)*(?:\.(?:skip|skipIf|runIf|todo|fixme|failing|fails|ignore)\b|\[["'] {4}["']\]))|\btest\.fail\(|\b(?:test|it|describe)\(.*\{ ?(?:skip|ignore|todo): (?!false)|^\s*ignore: true/,
    focus:
      /(?<![\w.])(?:f(?:it|describe)\s*\(\s*["'`]|(?:it|test|describe|suite|context|Deno\.test)(?:\.\w+)*\.only\b)|\b(?:test|it|describe)\(.*\bonly: true|^\s*only: true/,
  },
  {
    extension: /\.py$/,
    testFile: /(?:^|\/)(?:tests?\/|testing\/|test_[^/]*$|(?:conftest|tests?)\.py$)|_tests?\.py$/,
    literals: literals("(#.*)", `"""[^]*?"""`, "'''[^]*?'''", QUOTED),
    test: /^\s*(?:async )?def (test\w*)/,
    assertion: /\bassert|\b(?:raises|warns|fail|deprecated_call|_?(?:check|verify|expect)\w*)\(/,
    skip:
      /@(?:\w+\.)*(?:skip\w*|xfail|expectedFailure)\b|\b(?:pytest\.(?:skip|xfail)|skipTest)\(|\braise (?:\w+\.)?SkipTest|\bmarks ?=.*\b(?:skip|xfail)/,
    skipFile:
      /^(?:pytestmark\b.*\b(?:skip|xfail)|pytest\.(?:importor)?skip\(|raise (?:\w+\.)?SkipTest)|^\s*__test__ = False/,
  },
  {
    extension: /\.go$/,
    testFile: /_test\.go$/,
    literals: literals(SLASH_COMMENT, QUOTED, "`[^`]*`"),
    test: /^func (?:\([^)]*\) )?((?:Test(?!Main\b)|Fuzz|Example)(?![a-z])\w*)\(/,
    assertion: /\b[tbfs]\.(?:Error|Fatal|Fail|Equal|NoError|True)\w*\(|\b(?:assert|require)\w*[.(]|\w\(t,|\bExpect\(/,
    skip: /\.Skip(?:f|Now)?\(/,
    skipFile: /^\/\/ ?(?:go:build|\+build) /,
  },
  {
    extension: /\.rs$/,
    testFile: /./,
    literals: literals(
      SLASH_COMMENT,
      `\\br#+"[^]*?"#+`,
      `\\br"[^"]*"`,
      String.raw`"(?:[^"\\]|\\[^])*"|'(?:[^'\\\n]|\\.)'`,
    ),
    testAnnotation: /^\s*#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck)\b/,
    assertion: /\b(?:\w*assert|check|verify)\w*!?\s*[(:]|\bpanic!/,
    skip: /#\[(?:ignore\b|should_panic\b|cfg_attr\(.*\bignore\b|cfg\((?!test\)))/,
    skipFile: /^#!\[cfg\((?!test\))/,
  },
  {
    extension: /\.java$/,
    testFile: /(?:^|\/)\w*[tT]ests?\/|(?:Tests?|IT|TestCase)\.java$/,
    literals: literals(SLASH_COMMENT, `"""[^]*?"""`, QUOTED),
    test: /^\s*public void (test\w*)\(\)/,
    annotates: /^import org\.(?:junit|testng)\b/m,
    testAnnotation: /^\s*@(?:\w+\.)*(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b/,
    assertion: /\b(?:assert|verify|check|expect)\w*\s*\(|\bfail\(|^\s*assert |\bexpected ?=/,
    skip:
      /@(?:\w+\.)*(?:Ignore|Disabled\w*|Enabled(?:If|On|For)\w*)\b|@Test\(.*enabled ?= ?false|\bassume(?:True|False|That)\(/,
  },
  {
    extension: /\.rb$/,
    testFile: /(?:^|\/)(?:tests?|specs?)\/|_(?:test|spec)\.rb$/,
    literals: literals(
      String.raw`((?<![$?\\])#(?!\{).*|^=begin[^]*?^=end)`,
      String.raw`<<[~-]?['"]?(?<tag>[A-Z_]+)\b(?:.*\r?\n){1,500}?[ \t]*\k<tag>$`,
      QUOTED,
    ),
    test: /^\s*(?:def (test_\w+)|[xf]?(?:it|specify|scenario|example|test|should)(?:[ (]\s*["']| do\b| \{))/,
    assertion: /\b(?:assert|refute|must|wont|check|verify)(?:_\w+|\b)|\b(?:expect|is_expected|flunk)\b|\.should/,
    skip:
      /^\s*x(?:it|specify|scenario|example|describe|context)\b|(?:^\s*|[{;] ?)(?:skip|pending|omit)(?:\s*$|\(| +["'}]| +(?:if|unless)\b)|, (?::(?:skip|pending)\b|(?:skip|pending): (?!false))/,
    focus: /^\s*f(?:it|describe|context|specify|scenario)[ (]+["'A-Z]|, (?::focus\b|focus: true)|^\s*focus$/,
  },
];

/** Folders of other people's code, and of test data. */
export const NOT_OURS = /(?:^|\/)(?:node_modules|vendor|third_party|testdata|fixtures?|__fixtures__)\//;

export function languageOf(path: string): Language | undefined {
  return NOT_OURS.test(path) ? undefined : LANGUAGES.find(({ extension }) => extension.test(path));
}

export function mayHoldTests(path: string): boolean {
  return languageOf(path)?.testFile.test(path) ?? false;
}

/** The lines of `text` without comments, and without the content of strings too. Every column stays where it was. */
export function linesOf(text: string, { literals }: Language): { plain: string[]; code: string[] } {
  const blank = (part: string): string => part.replace(/[^\n]/g, " ");
  const emptied = (part: string): string =>
    part[0] + blank(part.slice(1, -1)) + (part.includes("\n") ? " " : part.at(-1));
  return {
    plain: text.replace(literals, (part, comment) => comment ? blank(part) : part).split("\n"),
    code: text.replace(literals, (part, comment) => comment ? blank(part) : emptied(part)).split("\n")
      .map((line) => line.slice(0, 1000)),
  };
}
