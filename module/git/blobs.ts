import { spawnGit } from "./run.ts";

/** A file's text; undefined when there is no such file, and null when it is too large. */
export type Text = string | undefined | null;

/** Reads objects such as `HEAD:src/main.ts` with one process. One of more than `mostBytes` streams past unread. */
export async function readBlobs(dir: string, names: readonly string[], mostBytes: number): Promise<Text[]> {
  if (names.length === 0) return [];
  const child = spawnGit(dir, ["cat-file", "--batch"], { input: names.map((name) => `${name}\n`).join("") });
  const decoder = new TextDecoder();
  const texts: Text[] = [];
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
      const [, type, size = "-1"] = /^\w+ (\w+) (\d+)\n/.exec(decoder.decode(bytes.subarray(0, start))) ?? [];
      const end = start + Number(size);
      if (type !== "blob") texts.push(undefined);
      else if (end - start > mostBytes) texts.push(null);
      else if (end > bytes.length) break;
      else texts.push(decoder.decode(bytes.subarray(start, end)));
      skip = end + 1;
    }
  }
  const [complaint, { success }] = await Promise.all([new Response(child.stderr).text(), child.status]);
  if (!success) throw new Error(`Cannot run "git cat-file" in "${dir}": ${complaint.trim()}`);
  return texts;
}
