// The real toolchains and hook managers that `init` is tested with. Run this file to fetch them ahead of a run without a
// network. Those that npm does not have come from conda-forge, where micromamba is installed, or from PATH.
import { ifExists } from "../../module/marker/files.ts";
import { dirname, resolve } from "../../module/core/paths.ts";
import { npmPackage } from "./hosts/tools.ts";
import type { Repo, Sandbox } from "./sandbox.ts";

const TOOLS = `${Deno.env.get("XDG_CACHE_HOME") ?? `${Deno.env.get("HOME")}/.cache`}/harness-tools`;
const ARM = Deno.build.arch === "aarch64";
const PLATFORM = `${Deno.build.os}-${ARM ? "arm64" : "x64"}`;

/** Each program's package, version and path from the package's folder. Native ones lie in a package beside it. */
const NPM = {
  tsc: ["typescript", "5.9.3", "bin/tsc"],
  prettier: ["prettier", "3.10.3", "bin/prettier.cjs"],
  biome: ["@biomejs/biome", "2.6.12", "bin/biome"],
  pnpm: ["pnpm", "12.31.0", `../@pnpm/exe.${PLATFORM}/pnpm`],
  yarn: ["yarn", "1.22.22", "bin/yarn.js"],
  bun: ["bun", "1.5.0", `../@oven/bun-${Deno.build.os}-${ARM ? "aarch64" : "x64"}/bin/bun`],
  husky: ["husky", "9.1.7", "bin.js"],
  lefthook: ["lefthook", "2.3.3", `../lefthook-${PLATFORM}/bin/lefthook`],
} as const;

const CONDA = {
  go: { packages: ["go-nocgo"], programs: ["go", "gofmt"] },
  python: { packages: ["ruff", "mypy", "pytest", "uv"], programs: ["ruff", "mypy", "pytest", "uv"] },
} as const;

export type NpmProgram = keyof typeof NPM;

export async function npmProgram(name: NpmProgram): Promise<string> {
  const [id, version, path] = NPM[name];
  return Deno.realPathSync(`${await npmPackage(id, version)}/${path}`);
}

/** Puts the programs on the sandbox's PATH. */
export async function addPrograms(box: Sandbox, ...names: NpmProgram[]): Promise<void> {
  for (const name of names) Deno.symlinkSync(await npmProgram(name), `${box.dir}/bin/${name}`);
}

/** Gives the repository these programs as an install would. */
export async function addDependencies({ box, root }: Repo, ...names: NpmProgram[]): Promise<void> {
  Deno.mkdirSync(`${root}/node_modules/.bin`, { recursive: true });
  for (const name of names) {
    const [id, version, path] = NPM[name];
    const installed = (await npmPackage(id, version)).slice(0, -id.length);
    const copied = await box.run(["cp", "-RP", `${installed}.`, `${root}/node_modules`]);
    if (copied.code !== 0) throw new Error(copied.stderr);
    ifExists(() => Deno.removeSync(`${root}/node_modules/.bin/${name}`));
    Deno.symlinkSync(`..${resolve(`/${id}`, path)}`, `${root}/node_modules/.bin/${name}`);
  }
}

/** The folder that has all of `programs`: one of `preferred`, or one on PATH. */
export function folderWith(programs: readonly string[], ...preferred: string[]): string | undefined {
  return [...preferred, ...Deno.env.get("PATH")!.split(":")]
    .find((dir) => programs.every((name) => ifExists(() => Deno.statSync(`${dir}/${name}`))));
}

/** The folder of a toolchain's programs, or undefined when it is absent and cannot be installed. */
export async function toolchain(name: keyof typeof CONDA): Promise<string | undefined> {
  const { packages, programs } = CONDA[name];
  const bin = `${TOOLS}/${name}/bin`;
  if (!folderWith(programs, bin) && folderWith(["micromamba"])) {
    const args = ["create", "-q", "-y", "-p", dirname(bin), "-c", "conda-forge", ...packages];
    await new Deno.Command("micromamba", { args }).output();
  }
  return folderWith(programs, bin);
}

if (import.meta.main) {
  for (const name of Object.keys(NPM) as NpmProgram[]) await npmProgram(name);
  for (const name of ["go", "python"] as const) console.log(await toolchain(name) ?? `${name} is not available`);
}
