// Reads the user's prompts from a session's transcript, for a clone whose hooks did not see them.
import { isFields, tryParse } from "../../core/json.ts";
import { readWorkFile } from "../../git/worktree.ts";
import type { Host } from "../host.ts";

const MAX_BYTES = 256 * 1024 * 1024;

/** Oldest first. The format is the host's own, so a transcript that cannot be read gives none. */
export async function readPrompts(path: string | undefined, { promptIn }: Host): Promise<string[]> {
  const text = path && await readWorkFile("/", path, MAX_BYTES).catch(() => "") || "";
  return text.split("\n").filter((line) => /"user(?:[_.]message)?"/.test(line)).map(tryParse).filter(isFields)
    .map((record) => promptIn?.(record)).filter((each) => typeof each === "string");
}
