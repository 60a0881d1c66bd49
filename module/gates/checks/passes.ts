// A pass belongs to a command, to the whole tree that it ran on, and to the ignored `.env` files. One from a host's hook
// counts everywhere. An agent can set the environment of `harness` and of git's hooks, so one from there counts only in
// an equal environment.
import { digest } from "../../core/text.ts";
import type { RepositoryContext } from "../../gate.ts";
import { pathChanges } from "../../git/snapshot.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { runProjectCommand } from "../../process/alias.ts";
import { envFilesState } from "./env_files.ts";
import type { Check } from "./keys.ts";
import { activateFor, type Job, survives } from "./scope.ts";

export interface Pass {
  readonly tree: string;
  /** Every file that `{files}` has stood for in a passing run on this tree. */
  readonly files: readonly string[];
  /** For a check that calls git: each HEAD and index that it has passed with, as `diffKey` writes them. */
  readonly diffs: readonly string[];
  readonly ms: number;
}

/** Markers named "check" are passes of release 0.1.0, which could be wrong, and are never read. */
const PASS: MarkerKind<Pass> = { name: "check-pass" };
/** The tree of each command's latest pass. */
const LATEST: MarkerKind<string> = { name: "check-pass-latest" };

/** Stands for the environment in a pass that a host's hook recorded. */
const HOST = "host";
/** Variables that shells, hosts and git set for their own use. */
const INCIDENTAL =
  /^(?:_|(?:OLD)?PWD|SHLVL|(?:CLAUDE|CODEX_|COPILOT_|GEMINI_|PLUGIN_|GIT_AUTHOR_)\w*|GIT_EDITOR|HARNESS_\w*)=/;
/** Variables that differ between two terminal windows of one user. */
const TERMINAL =
  /^(?:(?:COLOR)?TERM|(?:TERM|ITERM|KITTY|WEZTERM|ALACRITTY|GHOSTTY|KONSOLE|GNOME_TERMINAL|WT|VTE|VSCODE|XDG_SESSION)_\w+|TMUX(?:_PANE)?|STY|WINDOW(?:ID)?|SSH_(?:TTY|CLIENT|CONNECTION)|GPG_TTY|COLUMNS|LINES|LS_COLORS)=/;

let environment: Promise<string> | undefined;

/** A hash of the environment that this process gives a check. A hook may not read it, so a shell prints it. */
function environmentHash({ deadline }: RepositoryContext): Promise<string> {
  return environment ??= runProjectCommand("/", "env", { deadline }).then(({ output }) => {
    // Git puts its own folder on PATH once more for each hook and alias.
    const lines = output.split("\n").filter((line) => !INCIDENTAL.test(line) && !TERMINAL.test(line))
      .map((line) => line.startsWith("PATH=") ? `PATH=${[...new Set(line.slice(5).split(":"))].join(":")}` : line);
    return digest(...lines.sort());
  });
}

/** All in the policy that decides what a run of `check` does. */
export function commandOf(check: Check, { policy }: RepositoryContext): string {
  const { run, dir, env } = check;
  return JSON.stringify({ run, dir, env, activate: activateFor(check, policy), prepare: policy.prepare });
}

/** The environments whose results count here, the cheaper to name first. */
export async function* environmentsToRead(context: RepositoryContext): AsyncGenerator<string> {
  yield HOST;
  yield await environmentHash(context);
}

export async function environmentToWrite(context: RepositoryContext): Promise<string> {
  return context.host === "cli" || context.host === "git" ? await environmentHash(context) : HOST;
}

async function subjectOf(check: Check, tree: string, environment: string, context: RepositoryContext): Promise<string> {
  return digest(commandOf(check, context), tree, environment + await envFilesState(context));
}

export function diffKey(head: string, index: string): string {
  return `${head}..${index}`;
}

/**
 * The pass that holds for `job` on `tree`, if there is one. `index` is the content under check, where the work tree
 * stands in for it.
 */
export async function findPass(
  job: Job,
  tree: string,
  context: RepositoryContext,
  index: string = tree,
): Promise<Pass | undefined> {
  const { store, repository } = context;

  async function read(tree: string, environment: string): Promise<Pass | undefined> {
    const pass = store.read(PASS, await subjectOf(job.check, tree, environment, context))?.data;
    if (!pass || !new Set(job.files).isSubsetOf(new Set(pass.files))) return undefined;
    const fits = job.head === undefined || pass.diffs.length === 0 || pass.diffs.includes(diffKey(job.head, index));
    return fits ? pass : undefined;
  }
  const passOn = async (tree: string): Promise<Pass | undefined> =>
    await read(tree, HOST) ?? await read(tree, await environmentHash(context));

  const exact = await passOn(tree);
  if (exact || !job.check.files) return exact;
  const latest = store.read(LATEST, await digest(commandOf(job.check, context)))?.data;
  const pass = latest && await passOn(latest);
  if (!pass) return undefined;
  // Git may have collected that tree by now.
  const since = await pathChanges(repository.root, pass.tree, tree).catch(() => undefined);
  return since && survives(job.check, since) ? pass : undefined;
}

export async function recordPass(job: Job, pass: Omit<Pass, "files">, context: RepositoryContext): Promise<void> {
  const { store } = context;
  const environment = await environmentToWrite(context);
  const [subject, command] = await Promise.all([
    subjectOf(job.check, pass.tree, environment, context),
    digest(commandOf(job.check, context)),
  ]);
  store.attempt("record a check's pass", () => {
    store.update(PASS, subject, (old) => {
      const files = [...new Set([...old?.data.files ?? [], ...job.files ?? []])];
      const diffs = [...new Set([...old?.data.diffs ?? [], ...pass.diffs])];
      return { outcome: "passed", data: { ...pass, files, diffs } };
    });
    store.write(LATEST, command, { data: pass.tree });
  });
}

/** A failure on the same content outweighs an earlier pass. */
export async function forgetPass({ check }: Job, tree: string, context: RepositoryContext): Promise<void> {
  const { store } = context;
  const subjects = await Promise.all(
    [HOST, await environmentHash(context)].map((each) => subjectOf(check, tree, each, context)),
  );
  const command = await digest(commandOf(check, context));
  store.attempt("drop a check's pass", () => {
    for (const subject of subjects) store.remove(PASS, subject);
    store.remove(LATEST, command);
  });
}
