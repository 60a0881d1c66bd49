import type { Rule } from "../types.ts";

const SAVE = "Commit or stash them first.";
const KEEP = "Keep a branch or a tag on them first.";

function confirm(name: string, summary: string, next: string): Rule {
  return { id: `git.${name}`, verdict: "confirm", summary, next };
}

export const RULES = {
  reset: confirm("reset-hard", "discard uncommitted changes", SAVE),
  checkout: confirm("checkout", "overwrite uncommitted changes with a checkout or a switch", SAVE),
  restore: confirm("restore", "overwrite uncommitted changes with an older version", SAVE),
  clean: confirm(
    "clean",
    "delete untracked files",
    "See what would go with --dry-run, and name the files that you mean.",
  ),
  rm: confirm(
    "rm",
    "delete or replace files that have uncommitted changes",
    `${SAVE} Without --force git checks for you.`,
  ),
  commits: confirm("drop-commits", "leave commits on no branch or tag", KEEP),
  stash: confirm(
    "stash-drop",
    "drop stashed changes that have not been applied",
    "Leave the stash: it does no harm. `git stash pop` drops only what it has applied.",
  ),
  rewrite: confirm("rewrite-history", "rewrite the whole history", "Try it in a fresh clone in a temporary directory."),
  recovery: confirm(
    "prune",
    "destroy the reflog or unreachable commits, from which lost work is recovered",
    "A plain `git gc` is safe.",
  ),
  worktree: confirm(
    "worktree-remove",
    "remove a work tree or submodule with its uncommitted changes",
    `${SAVE} Without --force git checks for you.`,
  ),
} as const;
