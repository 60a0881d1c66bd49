// Turns a command that formats files, or checks their format, into a formatter for the files that an agent edits.
import { shellQuote } from "../../core/text.ts";
import { type Command, plainWords } from "./command.ts";
import { servesFixing } from "./hazards.ts";
import { startOf, whyMissing } from "./programs.ts";
import { type Project, stat } from "./project.ts";
import { fromRoot, joinPatterns, type Step } from "./sources/step.ts";
import { LANGUAGES } from "./tools.ts";
import { covers, isAbove, type Use, usesOf } from "./uses.ts";

const WEB = "ts,tsx,mts,cts,js,jsx,mjs,cjs,json,jsonc";

/** By the id of its tool, each formatter's command and its files. */
const FORMATTERS: Readonly<Record<string, readonly [command: string, ...files: string[]]>> = {
  "prettier": ["prettier --write --ignore-unknown", `*.{${WEB},css,scss,less,html,vue,md,yaml,yml}`],
  "biome format": ["biome format --write --no-errors-on-unmatched", `*.{${WEB},css}`],
  "deno fmt": ["deno fmt --permit-no-files", `*.{${WEB},md}`],
  "oxfmt": ["oxfmt", `*.{${WEB}}`],
  "ruff format": ["ruff format --force-exclude", ...LANGUAGES.python.sources],
  "black": ["black", ...LANGUAGES.python.sources],
  "isort": ["isort --filter-files", ...LANGUAGES.python.sources],
  "gofmt": ["gofmt -w", "*.go"],
  "gofumpt": ["gofumpt -w", "*.go"],
  "goimports": ["goimports -w", "*.go"],
  "rustfmt": ["rustfmt", "*.rs"],
  "shfmt": ["shfmt -w", "*.{sh,bash}"],
  "dprint": ["dprint fmt --allow-no-files", "**"],
  "clang-format": ["clang-format -i", "*.{c,h,cc,cpp,hpp}"],
};

/** The options that choose between checking and writing, or only change the report. */
const MODE = /^(?:--(?:check\S*|diff|list-different|dry-run|exit-non-zero\S*|color\S*|Werror)|-[cld]|--)$/;
/** The options whose value is a file. */
const NAMES_FILE = /^--(?:config|config-path|ignore-path|settings-path)$/;

interface Form {
  readonly program: string;
  /** For the repository's root. Undefined when the program is not installed. */
  readonly run: string | undefined;
  readonly files: readonly string[];
}

export class Formatters {
  readonly all: (Use & { readonly run: string; files: readonly string[] })[] = [];

  /** Adds the formatter that goes with `command`, if there is one. `through` is a command that runs it instead. */
  add(command: Command, step: Step, through?: string): void {
    const form = formOf(command);
    const [use] = usesOf(command);
    if (!form || !use) return;
    const run = through ?? form.run;
    const own = step.files && command.text.includes("{files}") ? step.files : [];
    const files = own.some((pattern) => !pattern.startsWith("!")) ? own : [...form.files, ...own];
    // Two formatters for the same files would undo each other.
    const rival = this.all.find((each) =>
      covers(each, use) ||
      step.isFallback && each.tool?.language === use.tool?.language && isAbove(each.scope, use.scope)
    );
    if (rival) {
      if (step.hook && rival.run === run) rival.files = joinPatterns(rival.files, files);
    } else if (run) this.all.push({ ...use, run, files });
    else step.project.omit(whyMissing(form.program, command.project));
  }
}

/** Keeps the options of the team's own command, so that the formatter and their check agree. */
function formOf({ tool, words, project }: Command): Form | undefined {
  if (!tool || !Object.hasOwn(FORMATTERS, tool.id)) return undefined;
  const [command, ...usual] = FORMATTERS[tool.id];
  const [program, ...fixed] = command.split(" ");
  const values = plainWords(words);
  const options: string[] = [];
  const paths: string[] = [];
  // `cargo fmt` and `go fmt` do not take the options of the programs behind them.
  for (let at = 1; at < values.length && values[0] === program; at++) {
    const value = values[at];
    if (NAMES_FILE.test(value)) options.push(value, project.prefix + values[++at]);
    else if (value === "-l" && /^\d+$/.test(values[at + 1])) options.push(value, values[++at]);
    else if (MODE.test(value) || fixed.includes(value) || servesFixing(at, values)) continue;
    else if (value.includes("$") || /^(?:\{files\}|check)$/.test(value)) continue;
    else if (/^--(?:extend-)?exclude$/.test(values[at - 1])) options.push(value);
    else if (project.at(value)) paths.push(...usual.map((pattern) => fromRoot(pattern, project.at(value)!)));
    else if (/^[^-].*\*|^\*/.test(value) || stat(`${project.dir}/${value}`)) {
      paths.push(fromRoot(value.replace(/^(!?)(?:\.\/)?(?=[^/]*$)/, "$1/"), project));
    } else options.push(value);
  }
  const start = startOf(program, project, project.top);
  const args = [...fixed, ...settingsOf(program, project), ...options].map(shellQuote);
  return {
    program,
    run: start && [start, ...args, "{files}"].join(" "),
    files: paths.length > 0 ? paths : usual.map((pattern) => fromRoot(pattern, project)),
  };
}

/** The options that tell a formatter, which runs in the root, of settings that it would not find by itself. */
function settingsOf(program: string, project: Project): string[] {
  if (program === "biome" && project.prefix && !project.top.has("biome.json", "biome.jsonc")) {
    return ["--config-path", project.prefix];
  }
  if (program === "prettier" && project.prefix && project.has(".prettierignore")) {
    return ["--ignore-path", `${project.prefix}.prettierignore`];
  }
  if (program !== "rustfmt") return [];
  const members = project.files.filter((path) => path.endsWith("/Cargo.toml"));
  return ["--edition", /^edition\s*=\s*["'](\d{4})/m.exec(project.text("Cargo.toml", ...members))?.[1] ?? "2015"];
}
