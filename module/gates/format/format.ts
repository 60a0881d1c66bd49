// The formatters after an edit. A formatter that fails never blocks the edit.
import { globMatcher } from "../../policy/globs.ts";
import type { Formatter } from "./keys.ts";
import { type Decision, NONE } from "../../core/decision.ts";
import { type RepositoryContext, requireHook } from "../../gate.ts";
import { tryGit } from "../../git/run.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import { isWithin, relative } from "../../core/paths.ts";
import { digest, listSome } from "../../core/text.ts";
import { missingProgram, runOnFiles, type ToolResult } from "../../process/command.ts";

/** The agent waits for a formatter after every edit. */
const LIMIT_MS = 60_000;
const MARGIN_MS = 3000;
/** Set once a session has been told that a formatter fails, until that formatter next works. */
const REPORTED: MarkerKind<null> = { name: "format-failure" };

/** `paths` are absolute, and may name files that the edit removed. */
export async function formatEdited(paths: readonly string[], context: RepositoryContext): Promise<Decision> {
  const { root } = context.repository;
  const formatters = context.policy.format.map((formatter) => ({ formatter, matches: globMatcher(formatter.files) }));
  const edited = paths.filter((path) => isWithin(root, path)).map((path) => relative(root, path))
    .filter((path) => !path.startsWith(".git/") && formatters.some(({ matches }) => matches(path)));
  if (edited.length === 0) return NONE;
  requireHook(context);

  const before = await hashes(edited, root);
  const present = edited.filter((_, at) => before[at] !== undefined);
  const notes: string[] = [];
  // In order, since two formatters may share a file.
  for (const { formatter, matches } of formatters) {
    const files = present.filter(matches);
    if (files.length > 0) notes.push(...await format(formatter, files, context));
  }
  const after = await hashes(edited, root);
  const changed = edited.filter((_, at) => before[at] !== after[at]);
  if (changed.length > 0) {
    const them = changed.length > 1 ? "them" : "it";
    notes.unshift(
      `harness: the formatter changed ${listSome(changed, 20)}. Read ${them} again before you edit ${them}.`,
    );
  }
  return notes.length > 0 ? { kind: "context", text: notes.join("\n") } : NONE;
}

/** Each file's hash; undefined for one that does not exist. */
async function hashes(paths: readonly string[], root: string): Promise<(string | undefined)[]> {
  const all = await tryGit(root, ["hash-object", "--no-filters", "--", ...paths]);
  if (all !== undefined || paths.length === 1) return all?.split("\n") ?? [undefined];
  const half = Math.ceil(paths.length / 2);
  return [...await hashes(paths.slice(0, half), root), ...await hashes(paths.slice(half), root)];
}

function lacksTools({ code, output, notStarted }: ToolResult): boolean {
  return Boolean(notStarted || code && missingProgram(code, output));
}

/** Runs one formatter, and gives what the agent should hear of it. */
async function format({ run }: Formatter, files: readonly string[], context: RepositoryContext): Promise<string[]> {
  const { repository, store, session } = context;
  const { activate, prepare } = context.policy;
  const attempt = (): Promise<ToolResult> => {
    const deadline = Math.min(Date.now() + LIMIT_MS, context.deadline - MARGIN_MS);
    return runOnFiles(repository.root, run, { files, activate, deadline, env: { NO_COLOR: "1" } });
  };
  let result = await attempt();
  const subject = await digest(session, run);
  // In a fresh work tree an edit comes before the first check. A `prepare` that fails here is left to that check.
  if (prepare && lacksTools(result) && !store.has(REPORTED, subject)) {
    if (!await (await import("../../policy/tools.ts")).prepareWorkTree(context)) result = await attempt();
  }
  const { code, output, ms, notStarted } = result;
  if (code === 0) {
    store.attempt("note that a formatter works", () => store.remove(REPORTED, subject));
    return [];
  }

  const { endOf, maskOutput } = await import("../../scan/output.ts");
  const end = endOf(await maskOutput(repository.root, output), 1000);
  const program = code === undefined ? undefined : missingProgram(code, end);
  const ran = code !== undefined && !program && !notStarted;
  const cause = notStarted?.cause ??
    (ran ? `exit code ${code}` : program ? `"${program}" is not installed` : "it ran out of time");
  const detail = `${listSome(files)}: ${cause}\n${end}`;
  await context.log({ gate: "format", outcome: ran ? "rejected" : "could-not-run", name: run, ms, detail });
  if (store.has(REPORTED, subject)) return [];
  store.attempt("note a formatter's failure", () => store.write(REPORTED, subject, { data: null }));
  return [`harness: the edit stands, but the formatter \`${run.trim()}\` failed on ${detail}`.trimEnd()];
}
