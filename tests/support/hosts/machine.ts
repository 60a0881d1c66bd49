// Helpers for tests of what setup leaves on a machine.
import { ifExists, namesIn } from "../../../module/marker/files.ts";
import { createHash } from "node:crypto";
import { type Sandbox, writeFiles } from "../sandbox.ts";

/** One line for each file, link and folder below `dir`, with its mode and content. */
export function listing(dir: string, skip = /^$/, below = ""): string[] {
  return namesIn(`${dir}/${below}`).map((name) => below + name).filter((path) => !skip.test(path)).sort().flatMap(
    (path) => {
      const { mode, isDirectory, isSymlink } = Deno.lstatSync(`${dir}/${path}`);
      if (isDirectory) return [`${path}/ ${mode}`, ...listing(dir, skip, `${path}/`)];
      if (isSymlink) return `${path} -> ${Deno.readLinkSync(`${dir}/${path}`)}`;
      return `${path} ${mode} ${createHash("sha256").update(Deno.readFileSync(`${dir}/${path}`)).digest("hex")}`;
    },
  );
}

/** Writes a shell script at `path` below the sandbox's folder, and gives its whole path. */
export function writeScript(box: Sandbox, path: string, body: string) {
  // A link in its place would be written through.
  ifExists(() => Deno.removeSync(`${box.dir}/${path}`));
  writeFiles(box.dir, { [path]: `#!/bin/sh\n${body}\n` });
  Deno.chmodSync(`${box.dir}/${path}`, 0o755);
  return `${box.dir}/${path}`;
}
