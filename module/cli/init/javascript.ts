import { shellQuote } from "../../core/text.ts";
import type { CheckProposal, FormatProposal, Project, Proposal } from "./project.ts";
import { type Script, scriptsOf, whyNoCheck } from "./scripts.ts";

const LOCK_FILES = {
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
} as const;

/** The usual names of each kind of script, best first. */
const SCRIPTS = {
  types: ["typecheck", "type-check", "check-types", "check:types", "types:check", "lint:types", "test:types", "tsc"],
  lint: ["lint:check", "lint", "lint:ci"],
  test: ["test", "test:ci", "test:run", "test:unit"],
} as const;

const PLACEHOLDER = /no tests? specified/i;
const TYPED = ["*.{ts,tsx,mts,cts,js,jsx,mjs,cjs,json,vue,svelte,astro}", "*.lock", "pnpm-lock.yaml"];

/** The first of `names` that is a script and can serve as a check. If only unfit ones exist, that is noted. */
async function firstFit(names: readonly string[], scripts: readonly Script[]): Promise<string | undefined> {
  const unfit = new Map<Script, string>();
  for (const script of names.flatMap((name) => scripts.filter((each) => each.name === name))) {
    if (PLACEHOLDER.test(script.command) || script.command.trim() === "") continue;
    const why = await whyNoCheck(script);
    if (!why) return script.name;
    unfit.set(script, why);
  }
  for (const [{ project, name }, why] of unfit) project.omit(`the script "${name}": ${why}`);
  return undefined;
}

export async function node(project: Project): Promise<Proposal> {
  const manifest = project.section("package.json");
  const managers = Object.keys(LOCK_FILES) as (keyof typeof LOCK_FILES)[];
  const manager = managers.find((each) => String(manifest.packageManager).startsWith(`${each}@`)) ??
    managers.find((each) => project.has(...LOCK_FILES[each])) ?? "npm";
  const scripts = scriptsOf(project, "scripts");
  const declared = { ...project.section("package.json", "dependencies"), ...manifest.devDependencies as object };

  async function script(name: CheckProposal["name"]): Promise<string | undefined> {
    const found = await firstFit(SCRIPTS[name], scripts);
    if (!found || !project.needs(manager)) return undefined;
    // `bun test` is Bun's own runner, not the script.
    return found === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${found}`;
  }

  /** How to start a dependency's program from the folder `prefix`. Going around npx saves a start of Node. */
  function program(name: string, prefix: string = ""): string | false {
    if (project.has(`node_modules/.bin/${name}`)) return shellQuote(`${prefix}node_modules/.bin/${name}`);
    if (project.has(".pnp.cjs") && prefix === "" && project.needs("yarn")) return `yarn run ${name}`;
    return project.omit(`${name}: it is not installed; \`${manager} install\` should bring it`);
  }

  function tool(name: string, args: string, prefix?: string): string | false {
    const start = program(name, prefix);
    return start && `${start} ${args}`;
  }

  function formatter(): FormatProposal | false {
    const usesPrettier = "prettier" in declared || "prettier" in manifest ||
      project.hasFile(/^(?:\.prettierrc|prettier\.config\.)[^/]*$/);
    const biomeFormats = usesBiome && !/"formatter"\s*:\s*\{\s*"enabled"\s*:\s*false/.test(biomeSettings);
    const run = biomeFormats
      ? tool("biome", "format --write --no-errors-on-unmatched {files}", project.prefix)
      : usesPrettier && tool("prettier", "--write --ignore-unknown {files}", project.prefix);
    const more = biomeFormats ? "" : ",scss,less,html,vue,md,yaml,yml";
    return run !== false && { run, files: `*.{ts,tsx,mts,cts,js,jsx,mjs,cjs,json,jsonc,css${more}}` };
  }

  const biomeSettings = project.text("biome.json", "biome.jsonc");
  const usesBiome = biomeSettings !== "" || "@biomejs/biome" in declared;
  // With references, the root's own settings often name no file at all.
  const build = "references" in project.section("tsconfig.json") ? "--build " : "";
  const types = await script("types") ?? (project.has("tsconfig.json") && tool("tsc", `${build}--noEmit`));
  const lint = await script("lint") ?? (usesBiome && tool("biome", "lint ."));
  const test = await script("test");
  return {
    checks: [
      types !== false && { name: "types", run: types, files: TYPED },
      lint !== false && { name: "lint", run: lint },
      test !== undefined && { name: "test", run: test },
    ],
    format: formatter(),
  };
}

export async function deno(project: Project): Promise<Proposal> {
  if (!project.needs("deno")) return {};
  const tasks = scriptsOf(project, "tasks");
  const checksTypes = tasks.some(({ name, command }) => name === "check" && /^deno check\b/.test(command));
  async function task(name: CheckProposal["name"]): Promise<string | undefined> {
    const found = await firstFit([...SCRIPTS[name], ...name === "types" && checksTypes ? ["check"] : []], tasks);
    return found ? `deno task ${found}` : undefined;
  }
  // Each of Deno's own commands fails when it finds no file.
  const hasCode = project.hasFile(/\.[cm]?[jt]sx?$/);
  const hasTests = project.hasFile(/(?:^|[/_.])test\.[cm]?[jt]sx?$/);
  const test = await task("test") ?? (hasTests && "deno test --allow-all");
  const files = ["*.{ts,tsx,mts,js,jsx,mjs,json,jsonc}", "deno.lock"];
  return {
    checks: [
      hasCode && { name: "types", run: await task("types") ?? "deno check", files },
      hasCode && { name: "lint", run: await task("lint") ?? "deno lint" },
      test !== false && { name: "test", run: test },
    ],
    format: { run: "deno fmt --permit-no-files {files}", files: "*.{ts,tsx,mts,js,jsx,mjs,json,jsonc,md}" },
  };
}
