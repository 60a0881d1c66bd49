import { shellQuote } from "../../core/text.ts";
import type { CheckProposal, FormatProposal, Project, Proposal } from "./project.ts";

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
const WATCHES = /--watch(?:All)?(?![\w-]|[= ]false\b)|\b(?:tsc|vitest)\b[^&|;]* (?:-w|watch)(?: |$)/;
const TYPED = ["*.{ts,tsx,mts,cts,js,jsx,mjs,cjs,json,vue,svelte,astro}", "*.lock", "pnpm-lock.yaml"];

function scriptFor(name: CheckProposal["name"], scripts: Readonly<Record<string, unknown>>): string | undefined {
  return SCRIPTS[name].find((each) => {
    const body = scripts[each];
    return typeof body === "string" && body.trim() !== "" && !PLACEHOLDER.test(body) && !WATCHES.test(body);
  });
}

export function node(project: Project): Proposal {
  const manifest = project.section("package.json");
  const managers = Object.keys(LOCK_FILES) as (keyof typeof LOCK_FILES)[];
  const manager = managers.find((each) => String(manifest.packageManager).startsWith(`${each}@`)) ??
    managers.find((each) => project.has(...LOCK_FILES[each])) ?? "npm";
  const scripts = project.section("package.json", "scripts");
  const declared = { ...project.section("package.json", "dependencies"), ...manifest.devDependencies as object };

  function script(name: CheckProposal["name"]): string | undefined {
    const found = scriptFor(name, scripts);
    if (!found && WATCHES.test(String(scripts[name]))) project.omit(`the script "${name}": it watches for changes`);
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
  const types = script("types") ?? (project.has("tsconfig.json") && tool("tsc", `${build}--noEmit`));
  const lint = script("lint") ?? (usesBiome && tool("biome", "lint ."));
  const test = script("test");
  return {
    checks: [
      types !== false && { name: "types", run: types, files: TYPED },
      lint !== false && { name: "lint", run: lint },
      test !== undefined && { name: "test", run: test },
    ],
    format: formatter(),
  };
}

export function deno(project: Project): Proposal {
  if (!project.needs("deno")) return {};
  const tasks = { ...project.section("deno.jsonc", "tasks"), ...project.section("deno.json", "tasks") };
  const commands = Object.fromEntries(
    Object.entries(tasks).map(([name, task]) => [name, (task as { command?: unknown } | null)?.command ?? task]),
  );
  function task(name: CheckProposal["name"]): string | undefined {
    const found = scriptFor(name, commands) ??
      (name === "types" && /^deno check\b/.test(String(commands.check)) && "check");
    return found ? `deno task ${found}` : undefined;
  }
  // Each of Deno's own commands fails when it finds no file.
  const hasCode = project.hasFile(/\.[cm]?[jt]sx?$/);
  const hasTests = project.hasFile(/(?:^|[/_.])test\.[cm]?[jt]sx?$/);
  const test = task("test") ?? (hasTests && "deno test --allow-all");
  const files = ["*.{ts,tsx,mts,js,jsx,mjs,json,jsonc}", "deno.lock"];
  return {
    checks: [
      hasCode && { name: "types", run: task("types") ?? "deno check", files },
      hasCode && { name: "lint", run: task("lint") ?? "deno lint" },
      test !== false && { name: "test", run: test },
    ],
    format: { run: "deno fmt --permit-no-files {files}", files: "*.{ts,tsx,mts,js,jsx,mjs,json,jsonc,md}" },
  };
}
