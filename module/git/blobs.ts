// Reads many files from git's objects with one process.
import { spawnGit } from "./run.ts";

export interface BlobStart {
  readonly bytes: Uint8Array;
  readonly isWhole: boolean;
}

/**
 * The first `mostBytes` of objects such as `HEAD:src/main.ts`, or undefined for a name that is no file. The rest streams
 * past, so a huge file costs no memory.
 */
export async function readBlobs(
  dir: string,
  names: readonly string[],
  mostBytes: number,
): Promise<(BlobStart | undefined)[]> {
  if (names.length === 0) return [];
  const child = spawnGit(dir, ["cat-file", "--batch"], { input: names.map((name) => `${name}\n`).join("") });
  const complaint = new Response(child.stderr).text();
  const decoder = new TextDecoder();
  const blobs: (BlobStart | undefined)[] = [];
  let [bytes, skip] = [new Uint8Array(), 0];
  for await (const chunk of child.stdout) {
    const joined = new Uint8Array(bytes.length + chunk.length);
    joined.set(bytes);
    joined.set(chunk, bytes.length);
    bytes = joined;
    while (true) {
      [bytes, skip] = [bytes.subarray(skip), Math.max(0, skip - bytes.length)];
      const start = bytes.indexOf(10) + 1;
      if (start === 0) break;
      const [, type, digits = "-1"] = /^\w+ (\w+) (\d+)\n/.exec(decoder.decode(bytes.subarray(0, start))) ?? [];
      const size = Number(digits);
      const end = start + Math.min(size, mostBytes);
      if (end > bytes.length) break;
      blobs.push(type === "blob" ? { bytes: bytes.slice(start, end), isWhole: size <= mostBytes } : undefined);
      skip = start + size + 1;
    }
  }
  const [stderr, { success }] = await Promise.all([complaint, child.status]);
  if (!success) throw new Error(`Cannot run "git cat-file" in "${dir}": ${stderr.trim()}`);
  return blobs;
}
