// Runs and parses `git status`.
import { git, splitNul } from "./run.ts";

export interface StatusOptions {
  /** `normal` names an untracked folder in place of its files. Default: `all`. */
  readonly untracked?: "no" | "normal" | "all";
  /** Whether to list the files and folders that match an ignore pattern. It needs `untracked`. */
  readonly ignored?: boolean;
  /** Default: `none`, whatever the repository's settings say. */
  readonly ignoreSubmodules?: "none" | "untracked" | "dirty" | "all";
  readonly pathspecs?: readonly string[];
  /** Git's own options, such as `--git-dir=…`, which go before `status`. */
  readonly gitOptions?: readonly string[];
}

export interface StatusEntry {
  /** Relative to the repository's root, without a slash at the end. A rename gives two entries. */
  readonly path: string;
  readonly kind: "changed" | "conflicted" | "untracked" | "ignored";
  /** Git's letter for how the index differs from HEAD, such as "M" or "D"; "." when it does not, or has no such file. */
  readonly staged: string;
  /** The same for how the work tree differs from the index. */
  readonly unstaged: string;
  /** Set for an untracked or ignored folder. Under `untracked: "all"`, an untracked one is a repository. */
  readonly isFolder: boolean;
  /** Set for a submodule that holds uncommitted edits or untracked files. */
  readonly isEditedSubmodule: boolean;
  /** The object that the index has at the path, for a `changed` entry. */
  readonly stagedId?: string;
}

/** Each kind of record in `--porcelain=v2`, by its first character, with the number of fields before its path. */
const RECORDS: Readonly<Record<string, readonly [StatusEntry["kind"], number]>> = {
  "1": ["changed", 8],
  "u": ["conflicted", 10],
  "?": ["untracked", 1],
  "!": ["ignored", 1],
};

/** The paths that differ between HEAD, the index and the work tree. Throws when git fails. */
export async function readStatus(dir: string, options: StatusOptions = {}): Promise<StatusEntry[]> {
  const { untracked = "all", ignored, ignoreSubmodules = "none", pathspecs = [], gitOptions = [] } = options;
  const flags = [`--untracked-files=${untracked}`, `--ignore-submodules=${ignoreSubmodules}`];
  if (ignored) flags.push("--ignored=matching");
  const args = [...gitOptions, "status", "--porcelain=v2", "-z", "--no-renames", ...flags, "--", ...pathspecs];
  return splitNul(await git(dir, args)).filter((record) => record[0] in RECORDS).map(parseRecord);
}

function parseRecord(record: string): StatusEntry {
  const [kind, fieldCount] = RECORDS[record[0]];
  const fields = record.split(" ", fieldCount);
  const [, letters = "..", submodule = ""] = fields;
  const isFolder = record.endsWith("/");
  return {
    path: record.slice(fields.join(" ").length + 1, isFolder ? -1 : undefined),
    kind,
    staged: letters[0],
    unstaged: letters[1],
    isFolder,
    isEditedSubmodule: /[MU]/.test(submodule),
    stagedId: kind === "changed" ? fields[7] : undefined,
  };
}
