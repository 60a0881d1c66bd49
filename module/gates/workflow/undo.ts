// Tells the agent how to take back what it changed in a read-only workflow.
import { shellQuote } from "../../core/text.ts";
import { type RepositoryContext, userCommand } from "../../gate.ts";
import { ABSENT, blobOf, type FileChange } from "../../git/changes.ts";
import { hasCrowdedFolders } from "../../git/crowded.ts";
import { readingEnvironment } from "../../git/objects.ts";
import { hasContent } from "../../git/untracked.ts";
import type { Position } from "./position.ts";

const MOST_COMMANDS = 10;

export async function undoInstruction(
  { run }: Position,
  paths: readonly string[],
  context: RepositoryContext,
): Promise<string> {
  const shown = paths.slice(0, MOST_COMMANDS);
  const changes = run.changes.filter(({ path }) => shown.includes(path));
  return [
    "Undo the changes that you made:",
    ...await Promise.all(changes.map(async (change) => `  ${await undoCommand(change, context)}`)),
    `Leave alone any that you did not make, and tell the user: \`${userCommand(context, "gate reset")}\` accepts them.`,
  ].join("\n");
}

async function undoCommand({ path, before }: FileChange, context: RepositoryContext): Promise<string> {
  const { repository } = context;
  const target = shellQuote(`${repository.root}/${path}`);
  const blob = blobOf(before);
  // A file in a crowded folder looks new when it first changes.
  if (before === ABSENT && hasCrowdedFolders(context)) return `remove ${target} only if you created it`;
  if (!blob) return before === ABSENT ? `rm ${target}` : `move the submodule ${target} back`;
  // The redirect would empty the file even if git then failed.
  if (!await hasContent(repository.root, blob)) return `tell the user that no earlier copy of ${target} is kept`;
  const env = Object.entries(readingEnvironment(repository)).map(([name, value]) => `${name}=${shellQuote(value)} `);
  return `${env.join("")}git -C ${shellQuote(repository.root)} cat-file blob ${blob.slice(0, 12)} > ${target}`;
}
