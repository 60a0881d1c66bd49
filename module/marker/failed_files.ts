// The files on which a check has lately failed, so that a suppression added to one of them can be noticed.
import type { MarkerKind } from "./marker.ts";
import type { Store } from "./store.ts";

const KEEP_MS = 7 * 24 * 60 * 60 * 1000;
const MOST_FILES = 2000;
const MOST_OUTPUT = 1024 * 1024;

/** When each file last failed, by its name as the check printed it. */
const FAILED: MarkerKind<Readonly<Record<string, number>>> = { name: "failed-files" };

const PASSING_LINE = /^\s*(?:PASS|ok|✓|✔|Checking|Compiling)\s|\bPASSED\b/;
const FILE_NAME = /[^.\d/][^/]*\.[a-z]\w{0,6}$|\/\d+\.[a-z]\w{0,6}$/i;

/** Notes the files that a failed check's output names. If it names none of the `given` files, those count too. */
export function recordFailedFiles(store: Store, output: string, given: readonly string[] = []): void {
  const text = output.slice(-MOST_OUTPUT).split("\n").filter((line) => !PASSING_LINE.test(line)).join("\n");
  const named = text.replaceAll("\\", "/").split(/[\s:,"'`<>|]+|\(\d+|\[\d+/)
    .filter((word) => word.length < 500).map((word) => word.replace(/^(?:[([]|\.\.?\/)+|[.)\]]+$/g, ""))
    .filter((word) => FILE_NAME.test(word));
  const inOutput = given.filter((path) => text.includes(path));
  const namesAny = inOutput.length > 0 || named.some((name) => text.includes(`${name}:`) || name.includes("/"));
  const names = [...new Set([...namesAny ? inOutput : given, ...named])].slice(0, MOST_FILES);
  if (names.length === 0) return;
  store.attempt("note the files that failed a check", () =>
    store.update(FAILED, "all", (old) => {
      const all = Object.entries({ ...old?.data, ...Object.fromEntries(names.map((name) => [name, Date.now()])) });
      return { data: Object.fromEntries(all.sort(([, a], [, b]) => b - a).slice(0, MOST_FILES)) };
    }));
}

/** Tests paths relative to the root. A check may have printed them in full, or from a folder below the root. */
export function failedFiles(store: Store): (path: string) => boolean {
  const names = Object.entries(store.read(FAILED, "all")?.data ?? {})
    .flatMap(([name, at]) => Date.now() - at < KEEP_MS ? name : []);
  return (path) =>
    names.some((name) => name.startsWith("/") ? name.endsWith(`/${path}`) : `/${path}`.endsWith(`/${name}`));
}
