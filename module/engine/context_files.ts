// The files that a policy gives to an agent.
import type { Decision } from "../decision.ts";
import { resolveSymlinks } from "../git/alias.ts";
import { readWorkFile } from "../git/worktree.ts";
import { isWithin, resolve } from "../paths.ts";
import { maskSecrets } from "../secrets/mask.ts";
import { messageOf } from "../text.ts";
import type { RepositoryContext } from "./context.ts";

/** Claude Code swaps a longer context for a short preview. */
const CONTEXT_LENGTH = 9800;

export type ContextFile =
  | { readonly kind: "text"; readonly path: string; readonly text: string }
  | { readonly kind: "problem"; readonly path: string; readonly problem: string };

/** Reads files of the repository at `root` for a model: with secrets masked, and never through a link that leaves it. */
export async function readContextFiles(root: string, paths: readonly string[]): Promise<ContextFile[]> {
  if (paths.length === 0) return [];
  const real = await resolveSymlinks(paths.map((path) => resolve(root, path)));
  return await Promise.all(paths.map(async (path, index): Promise<ContextFile> => {
    try {
      if (!isWithin(root, real[index])) throw new Error(`Cannot read "${path}": it links out of the repository`);
      const text = await readWorkFile(root, path);
      if (text === undefined) throw new Error(`Cannot read "${path}": there is no such file`);
      return { kind: "text", path, text: maskSecrets(text.replaceAll("\r\n", "\n").trim()) };
    } catch (error) {
      return { kind: "problem", path, problem: messageOf(error) };
    }
  }));
}

/** The policy's `context`, beside `used` characters of other context. A file that does not fit is named, never cut. */
export async function sessionContext({ repository, policy }: RepositoryContext, used: number): Promise<Decision> {
  const files = await readContextFiles(repository.root, policy.context);
  const problems = files.flatMap((file) => file.kind === "problem" ? `harness: context: ${file.problem}` : []);
  const parts: string[] = [];
  const unread: string[] = [];
  let room = CONTEXT_LENGTH - used - policy.context.join(", ").length - 200;
  for (const file of files.filter((each) => each.kind === "text")) {
    const part = `Project context from ${file.path}:\n\n${file.text}`;
    if (part.length > room) {
      unread.push(file.path);
    } else {
      parts.push(part);
      room -= part.length + 2;
    }
  }
  if (unread.length > 0) parts.push(`Read these files of project context before you start: ${unread.join(", ")}`);
  const notice = problems.join("\n") || undefined;
  return parts.length > 0 ? { kind: "context", text: parts.join("\n\n"), notice } : { kind: "none", notice };
}
