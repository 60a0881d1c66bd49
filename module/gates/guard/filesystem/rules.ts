import type { Rule } from "../types.ts";

const ASK = "If the user wants that, ask them.";

export const RULES = {
  system: {
    id: "filesystem.delete-system",
    verdict: "deny",
    summary: "delete the root, a system directory or a home directory",
    next: "Name the few files that you mean instead.",
  },
  project: {
    id: "filesystem.delete-project",
    verdict: "deny",
    summary: "delete the whole project",
    next: "Name the files or folders that you mean instead.",
  },
  gitDir: {
    id: "filesystem.git-dir",
    verdict: "deny",
    summary: "destroy the repository's history",
    next: "Change a repository with git's own commands.",
  },
  repository: {
    id: "filesystem.delete-repository",
    verdict: "confirm",
    summary: "delete a nested repository with commits that exist nowhere else, or git's index or config",
    next: `Push or copy what it holds first. ${ASK}`,
  },
  work: {
    id: "filesystem.delete-work",
    verdict: "confirm",
    summary: "delete files that git cannot bring back",
    next: "Commit or stash them first, or name the few files that you mean.",
  },
  irreplaceable: {
    id: "filesystem.irreplaceable",
    verdict: "confirm",
    summary: "delete or replace an ignored file that cannot be rebuilt, such as `.env`, a database or uploads",
    next: "Leave it, change only the lines that you mean, or copy it aside in the same command.",
  },
  outside: {
    id: "filesystem.delete-outside",
    verdict: "confirm",
    summary: "delete files outside the project",
    next: "Keep to the project and temporary directories.",
  },
  unresolved: {
    id: "filesystem.delete-unresolved",
    verdict: "confirm",
    summary: "delete a path that is only known at run time",
    next: "Write the path out.",
  },
  sudo: {
    id: "filesystem.sudo-rm",
    verdict: "confirm",
    summary: "delete files with another user's rights",
    next: "Try it without sudo.",
  },
  shred: {
    id: "filesystem.shred",
    verdict: "confirm",
    summary: "overwrite files beyond recovery",
    next: `Use rm if they only need to go. ${ASK}`,
  },
  overwrite: {
    id: "filesystem.overwrite",
    verdict: "confirm",
    summary: "replace a file outside the project, or empty one with uncommitted changes",
    next: "Append to it, edit it in place, or write to a new file.",
  },
  move: {
    id: "filesystem.move",
    verdict: "confirm",
    summary: "move away the project, its history, or something that the system or the user's account depends on",
    next: `Copy it instead. ${ASK}`,
  },
  sameName: {
    id: "filesystem.move-onto-one",
    verdict: "confirm",
    summary: "move several files onto one name, so that only the last is kept",
    next: "Give each file a name of its own, or make the folder first. `mv -n` replaces nothing.",
  },
  scaffold: {
    id: "filesystem.scaffold",
    verdict: "confirm",
    summary: "let a project generator write over files that git cannot bring back",
    next: "Generate into a new folder, and copy over what you need.",
  },
  openToAll: {
    id: "filesystem.chmod-777",
    verdict: "confirm",
    summary: "let everyone write to a whole tree, or nobody read it",
    next: "Give the few files that need it the narrowest mode that works.",
  },
  permissions: {
    id: "filesystem.permissions-outside",
    verdict: "confirm",
    summary: "change the owner or mode of a tree outside the project, or of a system file",
    next: "The old modes cannot be brought back. Name the few files that need it.",
  },
} as const satisfies Record<string, Rule>;
