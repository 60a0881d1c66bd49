const MB = 1024 * 1024;

export const MOST_FILE_BYTES = 32 * MB;
/** For all the files of one work tree that git does not have. */
export const MOST_WORK_TREE_BYTES = 256 * MB;
/** How many files that git does not have may be new to one snapshot. */
export const MOST_NEW_FILES = 5000;

/** For the whole history of a clone. */
export const MOST_TOTAL_BYTES = 512 * MB;
export const MOST_ENTRIES = 200;
export const KEEP_DAYS = 7;

export function megabytes(bytes: number): string {
  return `${bytes / MB} MB`;
}
