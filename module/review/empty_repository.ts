// An empty repository that borrows a clone's objects. Git reads neither the clone's settings nor its attributes there,
// and a partial clone fetches nothing.
import { readingEnvironment } from "../git/objects.ts";
import type { Repository } from "../git/repository.ts";
import { git } from "../git/run.ts";

/** Runs git with `records` on its stdin, and gives the records of its output. Both are separated by NULs. */
export type GitWithRecords = (args: readonly string[], records?: readonly string[]) => Promise<string[]>;

const SETTINGS = ["attributesFile=/dev/null", "hooksPath=/dev/null", "ignoreCase=false", "fsmonitor=", "symlinks=false"]
  .flatMap((setting) => ["-c", `core.${setting}`]);

/** Makes one in the folder `dir`. `someId` is any object id of the clone, which tells its hash function. */
export async function emptyRepository(dir: string, source: Repository, someId: string): Promise<GitWithRecords> {
  const own = { GIT_DIR: dir, GIT_COMMON_DIR: dir, GIT_WORK_TREE: dir, GIT_INDEX_FILE: `${dir}/index` };
  const format = `--object-format=${someId.length > 40 ? "sha256" : "sha1"}`;
  await git(dir, ["init", "-q", "--template=", format], { env: own });
  const objects = { GIT_OBJECT_DIRECTORY: `${source.commonDir}/objects`, ...readingEnvironment(source) };
  const env = { ...own, ...objects, GIT_ATTR_NOSYSTEM: "1" };
  return async (args, records = []) =>
    (await git(dir, [...SETTINGS, ...args], { env, input: records.map((each) => `${each}\0`).join("") }))
      .split("\0").slice(0, -1);
}
