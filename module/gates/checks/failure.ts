// Tells whether a check fails in the same way as it did before, from its output. Two runs are compared line by line, in
// any order, without what differs between any two runs and without the lines that report success. A line that is not
// recognised counts, so an unknown tool's new output is a new failure.
import { OUTPUT_DROPPED } from "../../process/alias.ts";

export interface Failure {
  readonly code: number;
  /** All that the check printed, masked. */
  readonly output: string;
  /** The work tree that the output's paths lead into. */
  readonly root: string;
}

/** The patterns below are not applied to a longer line, which is compared as it is. */
const LINE_LENGTH = 2000;

/** Lines that say nothing of what fails. */
const CHATTER = new RegExp(
  [
    // A test that passes, starts or is skipped.
    /^(?:[✔✓√○↓﹣▶]|ok\b|PASS(?:ED)?\b|SKIP|--- (?:PASS|SKIP)|=== (?:RUN|PAUSE|CONT|NAME)|# Subtest:|\? .*\[no test files\])/,
    /(?:\.\.\. ?(?:ok|ignored)|::\S.* (?:PASSED|SKIPPED|XFAIL)\b.*|\.{3}(?:Passed|\(no files to check\)Skipped))$/,
    // TAP's frame, the lines of a quoted piece of source, and rules.
    /^(?:\d+\.\.\d+|type: '(?:test|suite)'|(?:[#ℹ] )?duration_ms\b.*|[-=_~^.|+─⎯\s]*)$|^>? ?\d*\s*[|│]/,
    // A row of a coverage table.
    /(?:\|\s*[\d.]+\s*){3}|^\S+(?:\s+\d+){2,4}\s+[\d.]+%/,
  ].map(({ source }) => source).join("|"),
);

/** What a cold cache adds, and notes on the run itself. */
const PROGRESS_NOTE =
  /^(?:Compiling|Check(?:ing| file)|Download(?:ing|ed)?|Blocking waiting|Finished|go: downloading|cachedir|npm notice|Building|Built|(?:Uni|I)nstalled \d+|Using .*seed|(?:Randomized with s|S)eed|Duration|Time|Start at)[:\s]/;

/** The marks that pytest, RSpec and others print for each test. */
const PROGRESS = /^(?:\S+\.py )?([.sxXFES*]+)(?:\s+\[ *\d+%\])?$/;
const SOUNDS_BAD = /fail|error|panic|not ok/i;

/** In such a line a duration or a count is what the test is about. */
const COMPARES = /\b(?:assert|expect|received|actual|got\b|want)/i;
const DURATION = /\(?\b(?:\d+m ?)?\d+(?:\.\d+)? ?(?:[mµnu]?s|secs?|seconds?|milliseconds)\b\)?|\(cached\)/g;
/** How long a test took, after its name. */
const TOOK = /[( ]\d+(?:\.\d+)? ?m?s\)$/;

const BAD_COUNT = "fail(?:ed|ing|ures?)?|errors?|problems?|warnings?|issues?|offenses?|cancelled";
const OTHER_COUNT = "pass(?:ed|ing)?|skipped|pending|todo|ignored|deselected|xfailed|measured|filtered out|total|" +
  "(?:source )?files?|tests?|suites?|items?|examples?|runs|assertions|fixable";
/** `3 failed`, and as node's runner and Maven put it, `# fail 3` and `Failures: 3`. */
const COUNT = new RegExp(
  `(?<![\\w.:])(\\d+) (?:(${BAD_COUNT})|${OTHER_COUNT})\\b[,;| ]*(?:\\(\\d+\\)$)?|` +
    `(?:^[#ℹ] |(?=[\\w ]{4,9}: \\d+(?:,|$)))(?:(${BAD_COUNT})|tests run|${OTHER_COUNT}):? (\\d+)[, ]*`,
  "gi",
);

/** What differs between two runs that fail in the same way, and what stands for it. */
const NOISE: readonly (readonly [RegExp, string])[] = [
  [/\b\d{4}[-/]\d\d[-/]\d\d[T ]\d\d[:_]\d\d[:_]\d\d[.,_\d]*Z?|(?<![:\w])\d\d?:\d\d:\d\d(?:\.\d+)?\b/g, ""],
  [/(?<![\w.])(?:\/private)?\/(?:tmp|var\/tmp|var\/folders)\/[^\s'":)]*/g, "TEMP"],
  [/\b0x[\da-f]{6,}\b|\+0x[\da-f]+|\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, "ID"],
  [/\b(pid[ =:]*|goroutine |node:|seed[ =:]+|localhost:|127\.0\.0\.1:|thread '[^']*' \()\d+/gi, "$1"],
  // Places in a file.
  [/(\.[A-Za-z]\w*|[a-z]file|<anonymous>)(?:(?::\d+)+|\(\d+, ?\d+\)|:\[\d+,\d+\])/g, "$1"],
  [/^(?=[^\s:]*\/)([^\s:]+)(?::\d+)+(?=[:\s])|^\d+:|(node:[\w/]+):\d+:\d+/g, "$1$2"],
  [/\b(line|col(?:umn)?) \d+/gi, "$1"],
  // The number of a failure in its list.
  [/^(not ok )\d+|^\d+\) |\[\d+\/\d+\]|\[ *\d+%\]/g, "$1"],
  [/([-=_⎯])\1{2,}/g, "$1"],
];

/** As ESLint lists a problem, below the name of its file. */
const BELOW_FILE = /^\d+:\d+\s+/;

interface Finding {
  /** The line as it was printed. */
  readonly line: string;
  /** What it is compared by. */
  readonly key: string;
  /** How many failures it stands for. */
  readonly weight: number;
}

function findingsIn({ output, root }: Failure): Finding[] {
  const lines = output.split("\n").filter((line) => line.trim() !== "");
  const findings: Finding[] = [];
  let heading = "";
  for (const [at, line] of lines.entries()) {
    const add = (key: string, weight = 1): unknown => weight > 0 && findings.push({ line, key, weight });
    let text = line.trim().replaceAll(root, "ROOT");
    if (line.length > LINE_LENGTH) {
      add(text);
      continue;
    }
    if (CHATTER.test(text) || PROGRESS_NOTE.test(text) && !SOUNDS_BAD.test(text) || headsAPass(lines, at)) continue;
    const marks = PROGRESS.exec(text)?.[1];
    if (marks) {
      add("marks", marks.replace(/[^FE]/g, "").length);
      continue;
    }
    if (BELOW_FILE.test(text)) text = text.replace(BELOW_FILE, () => `${heading} `);
    else if (indentOf(line) === 0) heading = text;
    for (const [pattern, plain] of NOISE) text = text.replace(pattern, plain);
    if (COMPARES.test(text.replace(/\d+ assertions/, ""))) {
      add(text.replace(TOOK, "").replace(/\s+/g, " ").trim());
      continue;
    }
    text = text.replace(DURATION, "");
    text = text.replace(COUNT, (_, number, noun, nounFirst, numberLast) => {
      const kind = noun ?? nounFirst;
      if (kind) add(`count of ${kind.slice(0, 4).toLowerCase()}`, Number(number ?? numberLast));
      return "";
    });
    if (/[\p{L}\d]/u.test(text)) add(text.replace(/\s+/g, " ").trim());
  }
  return findings;
}

function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

/** Whether the line names a group of tests that opens with a pass. A test of it that fails has a line of its own. */
function headsAPass(lines: readonly string[], at: number): boolean {
  let next = at + 1;
  while (next < lines.length && indentOf(lines[next]) > indentOf(lines[next - 1])) {
    if (/^\s*[✔✓√]/.test(lines[next++])) return !SOUNDS_BAD.test(lines[at]) || indentOf(lines[at]) > 0;
  }
  return false;
}

/** The lines of `now` that report something that `before` does not, or more often. */
export function newLines(now: Failure, before: Failure): string[] {
  const room = new Map<string, number>();
  const printed = new Set<string>();
  for (const { line, key, weight } of findingsIn(before)) {
    room.set(key, (room.get(key) ?? 0) + weight);
    printed.add(line);
  }
  // Of several lines that differ only in their place, those that have not moved are the old ones.
  const findings = findingsIn(now);
  const { unmoved = [], others = [] } = Object.groupBy(
    findings,
    ({ line }) => printed.has(line) ? "unmoved" : "others",
  );
  const extra = new Set([...unmoved, ...others].filter(({ key, weight }) => {
    room.set(key, (room.get(key) ?? 0) - weight);
    return room.get(key)! < 0;
  }));
  return [...new Set(findings.filter((each) => extra.has(each)).map(({ line }) => line))];
}

/** Whether the output says what fails. Without that, one failure cannot be told from another. */
export function isComparable(failure: Failure): boolean {
  return !failure.output.startsWith(OUTPUT_DROPPED) &&
    // npm and make print these around any command.
    findingsIn(failure).some(({ key }) =>
      !/^(?:[>$] |npm (?:error|ERR!)|make(?:\[\d+\])?: |count of |marks$)/.test(key)
    );
}

/** Whether `now` reports only what `before` did, or a part of it. */
export function isSameFailure(now: Failure, before: Failure): boolean {
  // Mocha's exit code is the number of failures. Codes from 126 up are the shell's, or stand for signals.
  const endsAlike = now.code === before.code || now.code < before.code && before.code < 126;
  return endsAlike && isComparable(now) && newLines(now, before).length === 0;
}
