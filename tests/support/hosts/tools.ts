// Pinned third-party programs for tests and benchmarks, installed on demand outside the checkout.
//
//   await npmPackage("left-pad", "1.3.0")   the package's folder, with its dependencies beside it
//   await claudeBinary(), await codexBinary(), await copilotBinary(), await geminiScript(), await ghBinary()
//
// Run this file to fetch the hosts ahead of a run without a network.

import { statOf } from "../../../module/hosts/shared/places.ts";

const CLAUDE_VERSION = "2.1.358";
const CODEX_VERSION = "0.177.4";
const COPILOT_VERSION = "1.0.102";
const GEMINI_VERSION = "0.72.0";

const TOOLS = `${Deno.env.get("XDG_CACHE_HOME") ?? `${Deno.env.get("HOME")}/.cache`}/harness-tools`;
const PLATFORM = `${Deno.build.os}-${Deno.build.arch === "aarch64" ? "arm64" : "x64"}`;

/** Installs `name@version` once, without its install scripts, and gives its folder. Processes may race for it. */
export async function npmPackage(name: string, version: string): Promise<string> {
  const prefix = `${TOOLS}/npm/${name.replace("/", "+")}@${version}`;
  const folder = `${prefix}/node_modules/${name}`;
  if (statOf(folder)) return folder;

  Deno.mkdirSync(`${TOOLS}/npm`, { recursive: true });
  using lock = Deno.openSync(`${prefix}.lock`, { create: true, write: true });
  await lock.lock(true);
  if (statOf(folder)) return folder;

  const partial = `${prefix}.partial`;
  const { success, stderr } = await new Deno.Command("npm", {
    args: ["install", "--prefix", partial, "--ignore-scripts", "--no-audit", "--no-fund", `${name}@${version}`],
  }).output();
  if (!success) throw new Error(`Cannot install "${name}@${version}": ${new TextDecoder().decode(stderr)}`);
  Deno.renameSync(partial, prefix);
  return folder;
}

export async function claudeBinary(): Promise<string> {
  return `${await npmPackage(`@anthropic-ai/claude-code-${PLATFORM}`, CLAUDE_VERSION)}/claude`;
}

export async function codexBinary(): Promise<string> {
  const vendor = `${await npmPackage("@openai/codex", `${CODEX_VERSION}-${PLATFORM}`)}/vendor`;
  const [target] = Deno.readDirSync(vendor);
  return `${vendor}/${target.name}/bin/codex`;
}

export async function copilotBinary(): Promise<string> {
  return `${await npmPackage(`@github/copilot-${PLATFORM}`, COPILOT_VERSION)}/copilot`;
}

/** Copilot unpacks over 200 MB when it first starts, so all sandboxes share this folder. */
export const COPILOT_CACHE = `${TOOLS}/copilot`;

export async function geminiScript(): Promise<string> {
  return `${await npmPackage("@google/gemini-cli", GEMINI_VERSION)}/bundle/gemini.js`;
}

/** gh is not on npm: it comes from the tools cache, where `.ci/run` puts it, or from PATH. */
export function ghBinary(): string {
  const folders = [`${TOOLS}/gh/bin`, ...(Deno.env.get("PATH") ?? "").split(":")];
  const found = folders.map((folder) => `${folder}/gh`).find((path) => statOf(path));
  if (!found) throw new Error(`Cannot find "gh" on PATH or in "${TOOLS}/gh/bin": install the GitHub CLI`);
  return found;
}

if (import.meta.main) {
  console.log((await Promise.all([claudeBinary(), codexBinary(), copilotBinary(), geminiScript()])).join("\n"));
}
