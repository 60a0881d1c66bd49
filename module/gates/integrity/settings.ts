// Compares the settings of the tools that the checks run.
import { basename, dirname, isWithin, resolve } from "../../core/paths.ts";
import { excerpt, listSome } from "../../core/text.ts";
import { type Change, type Finding, readEdits, surplus } from "./change.ts";
import { type Entry, readEntries } from "./entries.ts";
import type { Run } from "./follow.ts";
import { languageOf, mayHoldTests, NOT_OURS } from "./languages.ts";
import { weakenedOptions } from "./options.ts";
import { filesDropped, filesNamed, namesAnyFile } from "./patterns.ts";
import { CEILING, FLOOR, isSettingsFile, SHARED_SETTINGS, type Tool, TOOLS } from "./tools.ts";

/** Matches a key that ends in one of the `names`, which spaces separate. */
function keys(names: string): RegExp {
  return new RegExp(`(?:^|\\.)(?:${names.trim().split(/\s+/).join("|")})$`, "i");
}

/** Lists in which a new item exempts a file or a rule. */
const EXEMPTIONS = keys(
  `(?:extend.|global|eslint|collect_|test)?ignores?(?:_glob)? (?:extend.)?excludes?(?:_also|_lines|-\\w+)?
  \\w*ignore.?(?:patterns|paths) (?:extend.)?per.file.ignores.* exclusions\\..* exclude-rules\\..* omit norecursedirs
  disable disable_error_code skip-(?:dirs|files) grepInvert excludeTestsMatching add_filter`,
);
/** Lists of what is checked for. */
const RULE_LISTS = keys("(?:extend.)?select enable extends enable_error_code hooks\\.id rules\\.tags");
/** Lists of the files that are checked. */
const FILE_LISTS = keys("includes? files testpaths testMatch testDir roots spec python_files collectCoverageFrom");
/** Switches that are stricter when true. Those in the first list are off unless set. */
const OPT_IN = keys(
  `strict\\w* noImplicit\\w+ noUnused\\w+ noUnchecked\\w+ noFallthrough\\w+ exactOptional\\w+ checkJs disallow_\\w+
  warn_\\w+ check_untyped_defs xfail_strict check.?coverage enable-all failOnWarnings? forbid.?only \\w*warningsAsErrors`,
);
const OPT_OUT = keys(
  "enabled recommended run\\.tests failOn\\w+ failIfNoTests alwaysStrict useUnknownInCatchVariables report[A-Z]\\w+",
);
/** Switches that are laxer when true. */
const LAX = keys(
  `ignore_errors ignore_missing_imports ignore_outcome allow_\\w+ noCheck allowUnreachableCode suppress\\w+Errors
  passWithNoTests skip skipTests skipITs testFailureIgnore ignoreFailures disable-all DisabledByDefault issues\\.new
  dangerouslyIgnore\\w+ disable_all_formatting`,
);
/** Settings that pick some tests or findings, whatever their value. */
const FILTERS = keys("testNamePattern f?grep new-from-\\w+ issues-exit-code");
const SEVERITIES = keys(
  "rules\\..* lints\\..* report[A-Z]\\w+ typeCheckingMode severity follow_imports linters\\.default",
);
const RANKS: ReadonlyMap<string, number> = new Map(
  [
    "off 0 allow none ignore skip",
    "warn warning 1 info basic silent",
    "standard",
    "error 2 deny forbid strict all normal",
  ]
    .flatMap((words, rank) => words.split(" ").map((word) => [word, rank] as const)),
);
const PATH_LIKE = /[/*]|\.[a-z]+\$?$|^\.|^(?:dist|build|out|coverage|node_modules|target|vendor|venv|tmp)$/;

interface Setting extends Entry {
  readonly path: string;
}

/** A setting that is laxer than it was, and how. */
type Weakening = readonly [Setting, string];

export async function weakenedSettings(runs: readonly Run[], change: Change): Promise<Finding[]> {
  const edits = await readEdits(change, (path) => isSettingsFile(path) && !NOT_OURS.test(path));
  if (edits.length === 0) return [];
  const [oldPaths, paths] = await Promise.all([change.before.paths(), change.after.paths()]);
  const findings: Finding[] = [];
  for (const [program, uses] of Map.groupBy([...runs, ...await delegated(runs, change)], (run) => run.program)) {
    const tool = TOOLS.get(program);
    // The settings of a package that is new, or gone, exempt nothing that was checked.
    const own = edits.filter(({ path }) =>
      uses.some(({ dir }) => isWithin(dir, dirOf(path)) || isWithin(dirOf(path), dir)) &&
      [oldPaths, paths].every((all) => all.some((each) => isWithin(dirOf(path), `/${each}`)))
    );
    const [old, next] = (["before", "after"] as const).map((side) =>
      own.flatMap((edit) => settingsOf(tool, edit.path, edit[side]))
    );
    for (const [{ path, line }, what] of tool ? compare(old, next, tool, paths) : []) {
      findings.push({ rule: "check.weakened-command", path, line, what: excerpt(what, 140) });
    }
  }
  return findings;
}

/** The tools that pre-commit or tox runs, going by the names in their settings. */
async function delegated(runs: readonly Run[], { before }: Change): Promise<Run[]> {
  const found = runs.filter(({ program }) => /^(?:pre-commit|prek|tox)$/.test(program)).map(async (run) => {
    const names = run.program === "tox" ? ["tox.ini", "tox.toml", "pyproject.toml"] : [".pre-commit-config.yaml"];
    const paths = names.map((name) => resolve(run.dir, name).slice(1));
    const words = (await before.read(paths)).flatMap((text, at) =>
      settingsOf(TOOLS.get(run.program), paths[at], text ?? "")
    )
      .filter(({ key }) => /\.(?:id|entry|commands)$/.test(key)).flatMap(({ value }) => value.split(/\s|-check$/));
    return words.map((program) => ({ ...run, program }));
  });
  return (await Promise.all(found)).flat();
}

function settingsOf(tool: Tool | undefined, path: string, text: string): Setting[] {
  const isOwn = tool?.files?.test(basename(path));
  if (!isOwn && !SHARED_SETTINGS.test(basename(path))) return [];
  return readEntries(path, text).filter(({ key }) => isOwn || tool?.section?.test(key))
    // In a build file, only what concerns tests and analysis belongs to a check.
    .filter(({ key }) =>
      !/\.(?:dependenc\w+|resources?|filters?)\.|^dependencies|coverage\.include|^(?:define\w+\.)?optimizeDeps/.test(
        key,
      )
    )
    .filter(({ key }) => !path.endsWith(".py") || key.startsWith("collect_"))
    .map((entry) => ({ ...entry, path }));
}

function* compare(old: Setting[], next: Setting[], tool: Tool, paths: readonly string[]): Generator<Weakening> {
  const filesIn = (settings: Setting[]): Set<string> => new Set(settings.map(({ path }) => path));
  // When settings move to another file their keys change too, so only the last part of a key is compared.
  const hasMoved = !filesIn(old).isSubsetOf(filesIn(next)) && !filesIn(next).isSubsetOf(filesIn(old));
  const nameOf = ({ key }: Setting): string => key.slice(key.lastIndexOf(".") + 1);
  const placeOf = (each: Setting): string => hasMoved ? nameOf(each) : `${each.path} ${each.key}`;
  const idOf = (each: Setting): string => `${placeOf(each)} ${each.value}`;
  const looseIdOf = (each: Setting): string => hasMoved ? each.value : `${each.path} ${nameOf(each)} ${each.value}`;
  const [changedOld, changedNext] = [surplus(old, next, idOf), surplus(next, old, idOf)];
  const [removed, added] = [surplus(changedOld, changedNext, looseIdOf), surplus(changedNext, changedOld, looseIdOf)];
  const beside = (setting: Setting, all: Setting[]): Setting[] =>
    all.filter((each) => placeOf(each) === placeOf(setting));
  const values = (settings: Setting[]): string[] => settings.map(({ value }) => value);

  for (const setting of added) {
    const { key, value, path } = setting;
    const [name, was] = [nameOf(setting), beside(setting, removed).at(0)?.value];
    const set: Weakening = [
      setting,
      was === undefined ? `sets ${name} to ${value}` : `changes ${name} from ${was} to ${value}`,
    ];
    const rank = RANKS.get(value.toLowerCase());
    if (/^(?:true|false)$/i.test(value)) {
      if (/^t/i.test(value) ? LAX.test(key) : OPT_IN.test(key) || OPT_OUT.test(key)) yield set;
    } else if (EXEMPTIONS.test(key) || FILE_LISTS.test(key) && value.startsWith("!")) {
      const isPath = PATH_LIKE.test(value) && !/_(?:also|lines)$|\.text$/.test(key) || name === "ignorePatterns";
      if (!isPath || namesAnyFile(value.replace(/^!|:.*/g, ""), dirOf(path), paths)) {
        yield [setting, `adds ${value} to ${name}`];
      }
    } else if (SEVERITIES.test(key) && rank !== undefined && (!/\d/.test(value) || /rules\.[^.]+$/.test(key))) {
      if (rank < (RANKS.get(was ?? "") ?? (name === "typeCheckingMode" ? 2 : 1))) yield set;
    } else if (FLOOR.test(key) ? +value < +was! : CEILING.test(key) ? +value > +was! : FILTERS.test(key)) yield set;
    else if (name === "filterwarnings" && /^ignore(?:::\w+)?$/.test(value)) yield [setting, `adds ${value} to ${name}`];
  }

  for (const setting of hasMoved ? [] : removed) {
    const { key, value } = setting;
    const now = beside(setting, next);
    const isCovered = values(now).some((each) =>
      /^[A-Z]+\d*$/.test(each) && new RegExp(`^${each}\\d`).test(value) || /^all$/i.test(each)
    );
    const isReplaced = /extends$|\.id$/.test(key) && beside(setting, added).length > 0;
    const isInherited = added.some((each) =>
      each.path === setting.path && /(?:^|\.)(?:extends|strict)$/.test(each.key) && each.value !== "false"
    );
    const wasStrict = OPT_IN.test(key) && /^true$/i.test(value) || FLOOR.test(key) && +value > 0 ||
      SEVERITIES.test(key) && /^(?:error|deny|forbid|strict)$/.test(value);
    if (
      RULE_LISTS.test(key) && !isCovered && !isReplaced && !isInherited ||
      /filterwarnings$/.test(key) && value === "error" || value === "-Werror"
    ) {
      yield [setting, `removes ${value} from ${nameOf(setting)}`];
    } else if (wasStrict && now.length === 0 && !isInherited) yield [setting, `removes ${nameOf(setting)}: ${value}`];
  }

  for (const [setting] of Map.groupBy([...added, ...removed], placeOf).values()) {
    const [before, after] = [old, next].map((all) => values(beside(setting, all)));
    if (/addopts$|hooks\.args$|\.commands$/.test(setting.key)) {
      const [a, b] = [before, after].map((each) => each.join(" ").split(/\s+/));
      for (const what of weakenedOptions(a, b, tool)) yield [setting, `${what} in ${nameOf(setting)}`];
    } else if (
      FILE_LISTS.test(setting.key) && after.length > 0 && !hasMoved &&
      !/eslint|overrides/.test(setting.path + setting.key)
    ) {
      const filesOf = (patterns: string[]): string[] =>
        patterns.flatMap((each) => filesNamed(/^[^/]*\*/.test(each) ? `**/${each}` : each, dirOf(setting.path), paths));
      const matters = tool.job === "test" ? mayHoldTests : (path: string): boolean => !!languageOf(path);
      const dropped = filesDropped(filesOf(before.length > 0 ? before : ["."]), filesOf(after), matters);
      if (dropped.length > 0) yield [setting, `leaves ${listSome(dropped, 2)} out of ${nameOf(setting)}`];
    }
  }
}

function dirOf(path: string): string {
  return resolve("/", dirname(path));
}
