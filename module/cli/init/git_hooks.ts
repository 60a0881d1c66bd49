// Puts the gates into git's own hooks, beside whatever is there. Each hook file gains one line, which starts a
// runner in the git dir. The line names no personal path and does nothing in a clone without that runner.
import type { RepositoryContext } from "../../gate.ts";
import { git, tryGit } from "../../git/run.ts";
import { ifExists, writeAtomically } from "../../marker/files.ts";
import { basename, dirname } from "../../core/paths.ts";
import { shellQuote } from "../../core/text.ts";

export const GIT_HOOKS = ["pre-commit", "commit-msg", "pre-push"] as const;
export type GitHook = typeof GIT_HOOKS[number];

const RUNNER = "harness/git-hook";
const SHELL = /^#!.*\b(?:ba|da|z|k)?sh\b.*\n/;
const LEFTHOOK = /^\.?lefthook\.(?:ya?ml|jsonc?|toml)$/;

/** The runner is a copy of git_hook_runner.sh, so that it can say so when the plugin has gone. */
function runnerText(pluginRoot: string): string {
  return Deno.readTextFileSync(new URL("git_hook_runner.sh", import.meta.url))
    .replace(/^harness=$/m, () => `harness=${shellQuote(`${pluginRoot}/bin/harness`)}`);
}

function runnerLine(name: string): string {
  return `harness_hook="$(git rev-parse --git-common-dir)/${RUNNER}"; ` +
    `[ "\${HARNESS_CHAINED-}" = "$0" ] || [ ! -x "$harness_hook" ] || exec "$harness_hook" ${name} "$0" "$@"\n`;
}

/** Gives the files that now start Harness. Running it again changes nothing but the path of the plugin. */
export async function installGitHooks({ repository, pluginRoot }: RepositoryContext): Promise<string[]> {
  const { root, commonDir } = repository;

  const dir = await hooksFolder(root);
  if (dir === "/dev/null") throw new Error('Cannot install git hooks: core.hooksPath is "/dev/null"');
  Deno.mkdirSync(dir, { recursive: true });
  const paths = GIT_HOOKS.map((name) => addTo(`${dir}/${name}`, name));
  const usesLefthook = [...Deno.readDirSync(root)].some(({ name }) => LEFTHOOK.test(name));
  if (usesLefthook) paths.push(await addToLefthook(root, commonDir));
  // Last, so that after a failure above the clone does not look as if it had lost its hooks.
  writeAtomically(`${commonDir}/${RUNNER}`, runnerText(pluginRoot));
  Deno.chmodSync(`${commonDir}/${RUNNER}`, 0o755);
  return paths;
}

/** The hooks that no longer start Harness; undefined in a clone that never installed them. */
export async function lostGitHooks({ repository }: RepositoryContext): Promise<GitHook[] | undefined> {
  if (!ifExists(() => Deno.statSync(`${repository.commonDir}/${RUNNER}`))) return undefined;
  const dir = await hooksFolder(repository.root);
  return GIT_HOOKS.filter((name) =>
    dir === "/dev/null" || !ifExists(() => Deno.readTextFileSync(`${dir}/${name}`))?.includes(RUNNER)
  );
}

async function hooksFolder(root: string): Promise<string> {
  const hooks = await git(root, ["rev-parse", "--path-format=absolute", "--git-path", "hooks"]);
  // Husky writes its own folder anew at each install, and leaves the one above it to the project.
  return hooks.endsWith("/.husky/_") ? dirname(hooks) : hooks;
}

function addTo(path: string, name: GitHook): string {
  const info = ifExists(() => Deno.lstatSync(path));
  const text = info?.isFile ? Deno.readTextFileSync(path) : "";
  const isHusky = basename(dirname(path)) === ".husky";
  const shebang = SHELL.exec(text)?.[0] ?? "";
  const isOn = isHusky || ((info?.mode ?? 0) & 0o100) !== 0;
  if (text.includes(RUNNER)) {
    if (!isOn) Deno.chmodSync(path, 0o755);
  } else if (info?.isFile && isOn && (shebang || isHusky)) {
    // As bytes, since the script may be in another encoding, or carry a binary payload.
    const bytes = Deno.readFileSync(path);
    const at = shebang ? bytes.indexOf(0x0a) + 1 : 0;
    const line = new TextEncoder().encode(runnerLine(name));
    Deno.writeFileSync(path, new Uint8Array([...bytes.subarray(0, at), ...line, ...bytes.subarray(at)]));
  } else {
    // A link, a hook in another language, or one that is switched off stays as it is, under another name.
    const kept = `${name}.before-harness`;
    if (info && ifExists(() => Deno.lstatSync(`${dirname(path)}/${kept}`))) {
      throw new Error(`Cannot move "${path}" aside: "${kept}" already exists beside it`);
    }
    if (info) Deno.renameSync(path, `${dirname(path)}/${kept}`);
    const chain = info ? `[ ! -x "\${0%/*}/${kept}" ] || exec "\${0%/*}/${kept}" "$@"\n` : "";
    Deno.writeTextFileSync(path, `#!/bin/sh\n${runnerLine(name)}${chain}`, { mode: 0o755 });
  }
  return path;
}

/** Lefthook rewrites its hook files whenever its settings change, but has each of them read the file named by `rc`. */
async function addToLefthook(root: string, commonDir: string): Promise<string> {
  const names = [...Deno.readDirSync(root)].map(({ name }) => name);
  const main = names.find((name) => LEFTHOOK.test(name))!;
  const local = names.find((name) => /^\.?lefthook-local\./.test(name)) ?? main.replace(/\.\w+$/, "-local.yml");
  const { parseDocument } = await import("yaml");
  const [shared, own] = [main, local].map((name) =>
    parseDocument(ifExists(() => Deno.readTextFileSync(`${root}/${name}`)) ?? "")
  );
  const ours = `"$(git rev-parse --git-common-dir)/${RUNNER}-rc"`;
  if (!/\.ya?ml$/.test(local) || own.errors.length > 0) {
    throw new Error(`Cannot add Harness to "${local}": it is not valid YAML, so lefthook may drop Harness's hooks`);
  }
  const previous = own.get("rc") ?? (shared.errors.length === 0 ? shared.get("rc") : undefined);
  if (previous !== ours) {
    const theirs = previous ? `[ ! -f ${previous} ] || . ${previous}\n` : "";
    writeAtomically(`${commonDir}/${RUNNER}-rc`, theirs + runnerLine('"${0##*/}"'));
    own.set("rc", ours);
    Deno.writeTextFileSync(`${root}/${local}`, own.toString({ lineWidth: 0 }));
  }
  if (await tryGit(root, ["check-ignore", "-q", "--no-index", local]) === undefined) {
    Deno.mkdirSync(`${commonDir}/info`, { recursive: true });
    Deno.writeTextFileSync(`${commonDir}/info/exclude`, `\n/${local}\n`, { append: true });
  }
  return `${root}/${local}`;
}
