import { basename } from "./paths.ts";

const LOCK_FILE =
  /\.lockb?$|\.lockfile$|[.-]lock\.(?:json|ya?ml|hcl)$|^(?:npm-shrinkwrap\.json|go(?:\.work)?\.sum|Package\.resolved)$/;

/** Whether a package manager wrote the file, to pin dependencies. */
export function isLockFile(path: string): boolean {
  return LOCK_FILE.test(basename(path));
}
