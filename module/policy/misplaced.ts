// Finds files that are meant as a policy, but lie where Harness reads none.
import { isWithin, relative } from "../core/paths.ts";
import { shellQuote } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import { runProjectCommand } from "../process/alias.ts";
import { POLICY_FILE } from "./policy.ts";

interface Project {
  readonly repository: Repository | undefined;
  /** The root of the work tree, or the session's folder outside a repository. */
  readonly project: string;
  readonly home: string;
  readonly deadline: number;
}

const HOST_FOLDERS = ["/.claude", "/.codex", "/.copilot", "/.gemini", "/.agents"];
const FOLDERS = ["", ...HOST_FOLDERS, "/.github", "/.config", "/.harness"];
/** Shell patterns. Notepad adds ".txt". */
const NAMES = ["[Hh]arness.y*ml", ".harness.y*ml", "harness.y*ml.txt"];

/** One sentence for each such file near the root, in `cwd` or in a host's own folder. It starts a process. */
export async function misplacedPolicies(context: Project, cwd: string = context.project): Promise<string[]> {
  const { repository, project, home, deadline } = context;
  const folders = new Set([
    ...[project, cwd].flatMap((base) => FOLDERS.map((folder) => base + folder)),
    ...HOST_FOLDERS.map((folder) => home + folder),
  ]);
  const patterns = [...folders].flatMap((folder) => NAMES.map((name) => `${shellQuote(folder)}/${name}`));
  // The policy file may be a link to one of these, or on macOS the same file in another case.
  const isRead = repository ? `[ "$f" -ef ${shellQuote(`${project}/${POLICY_FILE}`)} ]` : "false";
  const script = `for f in ${patterns.join(" ")}; do [ ! -f "$f" ] || ${isRead} || printf '%s\\0' "$f"; done`;
  const { output } = await runProjectCommand("/", script, { deadline });
  const place = repository ? `"${project}/${POLICY_FILE}"` : `${POLICY_FILE} at the root of a git repository`;
  return output.split("\0").slice(0, -1).map((path) =>
    `"${isWithin(project, path) ? relative(project, path) : path}" is ignored. The policy belongs in ${place}.`
  );
}
