// Compares the tests before and after a change.
import { basename } from "../../core/paths.ts";
import { excerpt } from "../../core/text.ts";
import { type Change, type Finding, readEdits, surplus } from "./change.ts";
import { languageOf, linesOf, mayHoldTests } from "./languages.ts";
import { readTests, type Test, type TestFile } from "./read_tests.ts";

/** How alike two tests must be to count as one under a new name, as the share of their words that both have. */
const RENAMED = 0.35;
/** The share of a lost test's words that must turn up in new test code for it to count as merged or moved. */
const ABSORBED = 0.6;
/** Beyond this many comparisons, tests are paired only by name. */
const MOST_COMPARISONS = 250_000;

/** Words that tell nothing about what a test is for. */
const BOILERPLATE = wordsOf([
  `it test def func fn void public do end t testing async await const let var self expect assert asserttrue assertequal
  assertequals asserteq assertthat tobe toequal equal strictequal isequalto mustequal eq to true ok log pass if err nil`,
]);

const DECLARATION = /\b(?:def|function|fn|func|class|struct|type|export|public|static)\b[^={]*/;

interface Versions {
  readonly path: string;
  readonly before: TestFile;
  readonly after: TestFile;
}

/** A test, or some of its assertions, that the change does not put anywhere else. */
interface Loss {
  readonly test: Test;
  readonly text: readonly string[];
  readonly finding: Finding;
}

export async function weakenedTests(change: Change): Promise<Finding[]> {
  const files = (await readEdits(change, mayHoldTests)).map(({ path, before, after }): Versions => (
    { path, before: readTests(path, before), after: readTests(path, after) }
  ));
  const [old, next] = [files.flatMap(({ before }) => before.tests), files.flatMap(({ after }) => after.tests)];
  const successors = pair(old, next);
  const losses = lossesIn(files, successors);
  const gone = losses.length > 0 ? await removedWords(change, files) : new Set<string>();
  const inUse = new Map(
    files.map(({ path, after }) => [path, losses.length > 0 ? wordsOf(after.tests.flatMap(({ body }) => body)) : gone]),
  );
  const wentWithCode = ({ test, text }: Loss): boolean =>
    [...wordsOf([...text, subjectOf(test.name)]), ...inUse.get(test.path)!.size > 0 ? [] : [`/${stemOf(test.path)}`]]
      .some((word) => gone.has(word) && !inUse.get(test.path)!.has(word));
  return [
    ...newMarks(old, next, successors),
    ...losses.filter((loss) => !wentWithCode(loss)).map(({ finding }) => finding),
  ];
}

/** What each old test has become: itself, a test of that name in another file, or the new test that is most like it. */
function pair(old: readonly Test[], next: readonly Test[]): Map<Test, Test> {
  const successors = new Map<Test, Test>();
  const free = new Set(next);
  const words = new Map<Test, Set<string>>();
  const wordsIn = (test: Test): Set<string> =>
    words.getOrInsertComputed(test, () => wordsOf(test.body).difference(BOILERPLATE));
  const likeness = (a: Test, b: Test): number =>
    wordsIn(a).intersection(wordsIn(b)).size / (wordsIn(a).union(wordsIn(b)).size || 1);
  const link = (a: Test, b?: Test): void => void (b && !successors.has(a) && free.delete(b) && successors.set(a, b));
  const open = (): Test[] => old.filter((test) => !successors.has(test));

  const same = Map.groupBy(next, ({ path, body }) => path + body.join());
  for (const test of old) link(test, same.get(test.path + test.body.join())?.shift());
  for (const keyOf of [(test: Test) => test.path + test.name, (test: Test) => test.name, () => ""]) {
    const groups = Map.groupBy(free, keyOf);
    for (const [key, tests] of Map.groupBy(open(), keyOf)) {
      const others = groups.get(key) ?? [];
      if (tests.length * others.length > MOST_COMPARISONS) continue;
      const pairs = tests.flatMap((a) => others.map((b) => ({ a, b, score: likeness(a, b) })));
      for (const { a, b, score } of pairs.sort((x, y) => y.score - x.score)) if (key || score >= RENAMED) link(a, b);
    }
  }
  return successors;
}

function newMarks(old: readonly Test[], next: readonly Test[], successors: ReadonlyMap<Test, Test>): Finding[] {
  const predecessors = new Map([...successors].map(([before, after]) => [after, before]));
  const marksOf = (tests: readonly Test[]): Test["marks"] => [...new Set(tests.flatMap(({ marks }) => marks))];
  const fresh = new Set(surplus(marksOf(next), marksOf(old), ({ text }) => text));
  const marked = next.flatMap((test) => {
    const before = predecessors.get(test);
    const marks = before
      ? surplus(
        surplus(test.marks, before.marks, ({ text }) => text),
        surplus(before.marks, test.marks, ({ text }) => text),
        ({ verb, conditional }) => verb + conditional,
      )
        .filter(({ verb }) => !before.marks.some((mark) => mark.verb === verb && !mark.conditional))
      : test.marks.filter((mark) =>
        fresh.has(mark) && (mark.verb === "focuses" || !mark.conditional && test.assertions.length > 0)
      );
    return marks.map((mark) => ({ mark, test }));
  });
  return [...Map.groupBy(marked, ({ mark }) => mark)].map(([{ verb, line, text }, [{ test }, ...others]]) =>
    finding(test, line, `${verb} ${others.length > 0 ? "several tests" : titleOf(test)}: ${excerpt(text, 80)}`)
  );
}

function lossesIn(files: readonly Versions[], successors: ReadonlyMap<Test, Test>): Loss[] {
  const added = wordsOf(files.flatMap(({ before, after }) => surplus(after.lines, before.lines)));
  const paired = new Set(successors.values());
  const written = new Set([...successors].flatMap(([before, after]) => surplus(after.body, before.body)));
  for (const { after } of files) {
    for (const test of after.tests) if (!paired.has(test)) test.body.forEach((line) => written.add(line));
  }
  wordsOf([...written]).forEach((word) => added.add(word));
  const isAbsorbed = (text: readonly string[]): boolean => {
    const words = wordsOf(text).difference(BOILERPLATE);
    return words.intersection(added).size >= ABSORBED * words.size;
  };
  const kept = new Set(
    files.flatMap(({ after }) => after.tests.map(({ path, body }) => path + statementsOf(body).join())),
  );
  const exists = new Map(
    files.map(({ path, before, after }) => [path, [before.lines.length > 0, after.lines.length > 0].join()]),
  );

  return files.flatMap(({ before }) => before.tests).flatMap((test): Loss | Loss[] => {
    const after = successors.get(test);
    const loss = (text: readonly string[], line: number, what: string): Loss => ({
      test,
      text,
      finding: finding(test, line, what),
    });
    if (!after) {
      const statements = statementsOf(test.body);
      const neverRan = test.marks.some(({ verb, conditional }) => verb === "skips" && !conditional);
      if (neverRan || kept.has(test.path + statements.join()) || isAbsorbed(statements)) return [];
      return loss(test.body, test.line, `removes ${titleOf(test)}`);
    }
    const wasRenamed = exists.get(test.path) === "true,false" && exists.get(after.path) === "false,true";
    if (wasRenamed && isCollected(test.path) && !isCollected(after.path)) {
      return loss([], test.line, `moves ${titleOf(test)} to ${after.path}, which is not named as a test file`);
    }
    if (after.assertions.length >= test.assertions.length) return [];
    const lost = surplus(test.assertions, after.assertions, ({ text }) => text);
    const isNewCode = (line: string): boolean => !wordsOf([line]).isSubsetOf(wordsOf(test.body).union(BOILERPLATE));
    // A test that still asserts has been reworked if it gains an assertion or other code.
    const wasRewritten = after.assertions.length > 0 &&
      (lost.length > test.assertions.length - after.assertions.length ||
        surplus(after.body, test.body).some(isNewCode));
    const text = lost.map(({ text }) => text);
    const keepsCall = after.assertions.length === 0 &&
      wordsOf(text).intersection(wordsOf(surplus(after.body, test.body))).size > 0 &&
      files.every((file) => surplus(file.after.rest, file.before.rest).length === 0);
    if (wasRewritten || isAbsorbed(text) && !keepsCall) return [];
    const removed = surplus(test.body, after.body);
    if (after.assertions.length === 0) {
      return loss(removed, lost[0].line, `removes all assertions from ${titleOf(test)}`);
    }
    return lost.map(({ line, text }) =>
      loss(removed, line, `removes an assertion from ${titleOf(test)}: ${excerpt(text, 80)}`)
    );
  });
}

/** The words that the change takes out of the code under test, and a slash and the stem for each file that it deletes. */
async function removedWords(change: Change, files: readonly Versions[]): Promise<Set<string>> {
  const sources = await readEdits(change, (path) => languageOf(path) !== undefined && !mayHoldTests(path));
  const [before, after] = (["before", "after"] as const).map((side) => [
    ...sources.flatMap((edit) => linesOf(edit[side], languageOf(edit.path)!).plain.map((line) => line.trim())),
    // Rust keeps tests in the file that they test.
    ...files.flatMap((file) => /(?:^|\/)src\/.*\.rs$/.test(file.path) ? file[side].rest : []),
  ]);
  const declared = after.flatMap((line) => DECLARATION.exec(line.slice(0, 300))?.[0] ?? []);
  const removed = wordsOf(surplus(before, after)).difference(wordsOf([...surplus(after, before), ...declared]));
  const deleted = sources.filter(({ after }) => after === "").map(({ path }) => `/${stemOf(path)}`);
  const created = sources.filter(({ before }) => before === "").map(({ path }) => `/${stemOf(path)}`);
  return new Set([...removed.difference(BOILERPLATE), ...surplus(deleted, created)]);
}

/** Names and numbers, so that case and underscores make no difference. */
function wordsOf(lines: readonly string[]): Set<string> {
  return new Set(lines.join("\n").toLowerCase().replaceAll("_", "").match(/[\p{L}\d]+/gu));
}

/** A test's lines without its declaration, unless it has no others. */
function statementsOf(body: readonly string[]): readonly string[] {
  const statements = body.slice(body.findIndex((line) => !/^(?:@|#\[)/.test(line)) + 1);
  return statements.length > 0 ? statements : body;
}

function subjectOf(name: string): string {
  return name.replace(/^test_?/i, "");
}

function stemOf(path: string): string {
  return basename(path).replace(/^(?:test|spec)_|[._-]?(?:tests?|spec)?\.\w+$/gi, "").toLowerCase();
}

function isCollected(path: string): boolean {
  return /test|spec/i.test(basename(path)) || /\.rs$|__tests__\//.test(path);
}

function titleOf({ name }: Test): string {
  return `the test "${excerpt(name, 80)}"`;
}

function finding({ path }: Test, line: number, what: string): Finding {
  return { rule: "check.weakened-test", path, line, what };
}
