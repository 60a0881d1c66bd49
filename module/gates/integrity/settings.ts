// Compares the settings of the tools that the checks run.
import { excerpt, listSome } from "../../core/text.ts";
import { type Change, type Finding, surplus } from "./change.ts";
import type { Run } from "./follow.ts";
import { NOT_OURS } from "./languages.ts";
import { weakenedOptions } from "./options.ts";
import { filesDropped, filesNamed, namesAnyFile } from "./patterns.ts";
import { changedSettings, dirOf, type Setting, type ToolSettings } from "./tool_settings.ts";
import { CEILING, FLOOR } from "./tools.ts";

/** Matches a key that ends in one of the `names`, which spaces separate. */
function keys(names: string): RegExp {
  return new RegExp(`(?:^|\\.)(?:${names.trim().split(/\s+/).join("|")})$`, "i");
}

/** Lists in which a new item exempts a file or a rule. */
const EXEMPTIONS = keys(
  `(?:extend.|global|eslint|collect_|test)?ignores?(?:_glob)? (?:extend.)?excludes?(?:_also|_lines|-\\w+)?
  \\w*ignore.?(?:patterns|paths) (?:extend.)?per.file.ignores.* exclusions\\..* exclude-rules\\..* omit norecursedirs
  disable disable_error_code skip-(?:dirs|files) excludeTestsMatching add_filter`,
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
  passWithNoTests skip skipTests skipITs test\\.?Failure\\.?Ignore ignoreFailures disable-all DisabledByDefault issues\\.new
  dangerouslyIgnore\\w+ disable_all_formatting`,
);
/** Settings that pick some tests or findings, whatever their value. */
const FILTERS = keys("testNamePattern f?grep grepInvert new-from-\\w+ issues-exit-code");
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
/** How many rules a tool's first settings must switch on. Fewer may well be fewer than its defaults. */
const ADOPTED = 3;
/** Generated files and data, which projects exempt as a matter of course. */
const NOT_WRITTEN_CODE =
  /[._](?:gen|generated|min|pb|pb2)\.\w+$|(?:^|\/)_*generated_*\/|\.(?:json|lock|md|snap|svg)$|-lock\.ya?ml$/;
const PATH_LIKE = /[/*]|\.[a-z]+\$?$|^\.|^(?:dist|build|out|coverage|node_modules|target|vendor|venv|tmp)$/;

/** One tool's settings, with what the change has done to them. */
interface Comparison extends ToolSettings {
  readonly added: readonly Setting[];
  readonly removed: readonly Setting[];
  /** The code in the new tree. */
  readonly paths: readonly string[];
  /** The values among `all` that have the same key as `setting`. */
  valuesAt(setting: Setting, all: readonly Setting[]): string[];
}

export async function weakenedSettings(runs: readonly Run[], change: Change): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const settings of await changedSettings(runs, change)) {
    const { old, next } = settings;
    // A tool's first settings, if they switch checks on, are its adoption.
    const switchedOn = next.filter(({ key, value }) => OPT_IN.test(key) ? value === "true" : RULE_LISTS.test(key));
    if (old.length === 0 && switchedOn.length >= ADOPTED) continue;
    const [oldFiles, files] = [old, next].map((all) => new Set(all.map(({ path }) => path)));
    // When settings move to another file their keys change too, so only what is new by its value is judged.
    const hasMoved = !oldFiles.isSubsetOf(files) && !files.isSubsetOf(oldFiles);
    const placeOf = (each: Setting): string => hasMoved ? nameOf(each) : `${each.path} ${each.key}`;
    const exact = (each: Setting): string => `${placeOf(each)} ${each.value}`;
    const loose = (each: Setting): string => hasMoved ? each.value : `${each.path} ${nameOf(each)} ${each.value}`;
    const [gone, come] = [surplus(old, next, exact), surplus(next, old, exact)];
    const [removed, added] = [surplus(gone, come, loose), surplus(come, gone, loose)];
    const valuesAt = (setting: Setting, all: readonly Setting[]): string[] =>
      all.filter((each) => placeOf(each) === placeOf(setting)).map(({ value }) => value);
    const paths = (await change.after.paths()).filter((path) => !NOT_WRITTEN_CODE.test(path) && !NOT_OURS.test(path));
    const comparison = { ...settings, added, removed, valuesAt, paths };
    const lists = [...Map.groupBy([...added, ...removed], placeOf).values()].map(([first]) => first);

    for (const [all, judge] of [[added, byAdding], [removed, byRemoving], [lists, byList]] as const) {
      for (const setting of hasMoved && all !== added ? [] : all) {
        const { path, line } = setting;
        const what = judge(setting, comparison);
        if (what) findings.push({ rule: "check.weakened-command", path, line, what: excerpt(what, 140) });
      }
    }
  }
  return findings;
}

function byAdding(setting: Setting, { old, removed, paths, valuesAt }: Comparison): string | false {
  const { key, value, path } = setting;
  const [name, was] = [nameOf(setting), valuesAt(setting, removed).at(0)];
  const sets = was === undefined
    ? `sets ${labelOf(setting)} to ${value}`
    : `changes ${labelOf(setting)} from ${was} to ${value}`;
  if (value === "true") return LAX.test(key) && sets;
  if (value === "false") {
    const mayBeOn = old.some((each) =>
      /(?:^|\.)extends$/.test(each.key) || each.value === "true" && [name, "strict"].includes(nameOf(each))
    );
    return (OPT_OUT.test(key) || OPT_IN.test(key) && mayBeOn) && sets;
  }
  if (EXEMPTIONS.test(key) || FILE_LISTS.test(key) && value.startsWith("!")) {
    const isPath = PATH_LIKE.test(value) && !/_(?:also|lines)$|\.text$/.test(key) || name === "ignorePatterns";
    return (!isPath || namesAnyFile(value.replace(/^!|:.*/g, ""), dirOf(path), paths)) && `adds ${value} to ${name}`;
  }
  const rank = RANKS.get(value.toLowerCase());
  if (SEVERITIES.test(key) && rank !== undefined && (!/\d/.test(value) || /rules\.[^.]+$/.test(key))) {
    return rank < (RANKS.get(was ?? "") ?? (name === "typeCheckingMode" ? 2 : 1)) && sets;
  }
  if (name === "filterwarnings") return /^ignore(?:::\w+)?$/.test(value) && `adds ${value} to ${name}`;
  return (FLOOR.test(key)
    ? Number(value) < Number(was)
    : CEILING.test(key)
    ? Number(value) > Number(was)
    : FILTERS.test(key)) && sets;
}

function byRemoving(setting: Setting, { next, added, removed, valuesAt }: Comparison): string | false {
  const { key, value, path } = setting;
  const now = valuesAt(setting, next);
  if (added.some((each) => each.path === path && /^(?:extends|strict)$/.test(nameOf(each)) && each.value !== "false")) {
    return false;
  }
  if (RULE_LISTS.test(key)) {
    const isCovered = now.some((each) => /^all$/i.test(each) || each === value.replace(/\d+$/, ""));
    const isReplaced = !key.endsWith("select") && valuesAt(setting, added).length >= valuesAt(setting, removed).length;
    return !isCovered && !isReplaced && `removes ${value} from ${nameOf(setting)}`;
  }
  if (key.endsWith("filterwarnings") && value === "error" || value === "-Werror") {
    return `removes ${value} from ${nameOf(setting)}`;
  }
  const isOptIn = OPT_IN.test(key) ||
    nameOf(setting) === "Enabled" && next.some((each) => nameOf(each) === "DisabledByDefault");
  const wasStrict = isOptIn && value === "true" || FLOOR.test(key) && Number(value) > 0 ||
    SEVERITIES.test(key) && /^(?:error|deny|forbid|strict)$/.test(value);
  const isImplied =
    /^(?:strict.|noImplicit(?:Any|This)|disallow_|check_untyped|warn_(?!unreachable))/.test(nameOf(setting)) &&
    next.some((each) => nameOf(each) === "strict" && each.value === "true");
  return wasStrict && now.length === 0 && !isImplied && `removes ${labelOf(setting)}: ${value}`;
}

/** Judges a list of options or of files as a whole. */
function byList(setting: Setting, { tool, old, next, paths, valuesAt }: Comparison): string | false {
  const { key, path } = setting;
  const [before, after] = [valuesAt(setting, old), valuesAt(setting, next)];
  if (/addopts$|hooks\.args$|\.commands$/.test(key)) {
    const [options, nextOptions] = [before, after].map((each) => each.join(" ").split(/\s+/));
    const what = weakenedOptions(options, nextOptions, tool).join(", ");
    return what && `${what} in ${nameOf(setting)}`;
  }
  if (!FILE_LISTS.test(key) || after.length === 0 || /eslint|overrides/.test(path + key)) return false;
  const filesOf = (patterns: readonly string[]): string[] =>
    patterns.flatMap((each) => filesNamed(/^[^/]*\*/.test(each) ? `**/${each}` : each, dirOf(path), paths));
  const dropped = filesDropped(filesOf(before.length > 0 ? before : ["."]), filesOf(after), tool);
  return dropped.length > 0 && `leaves ${listSome(dropped, 2)} out of ${nameOf(setting)}`;
}

/** The setting's name, with the key above it where the name alone says little. */
function labelOf(setting: Setting): string {
  return /\.(?:enabled|level|severity|skip)$/i.test(setting.key)
    ? setting.key.split(".").slice(-2).join(".")
    : nameOf(setting);
}

function nameOf({ key }: Setting): string {
  return key.slice(key.lastIndexOf(".") + 1);
}
