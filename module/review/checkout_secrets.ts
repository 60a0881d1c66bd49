// Keeps secrets that are already tracked from a reviewer who reads a checkout.
import { ifExists } from "../marker/files.ts";
import { isSecretFile } from "../scan/secret_files.ts";
import { masked } from "./diff.ts";

export interface TrackedFile {
  /** Relative to the checkout. */
  readonly path: string;
  readonly bytes: number;
  readonly isChanged: boolean;
}

/** How much is scanned beside the changed files. A large project would take seconds. */
const SCANNED_BYTES = 1024 * 1024;
const SETTINGS =
  /\.(?:ya?ml|json|toml|ini|cfg|conf|config|properties|xml|tf|tfvars)$|(?:^|\/)\.[^/]+$|settings|config/i;

/** Removes the files that exist to hold secrets, and masks the changed ones. Others follow, small settings files first. */
export async function hideSecrets(dir: string, files: readonly TrackedFile[]): Promise<void> {
  const read = (path: string): string | undefined => ifExists(() => Deno.readTextFileSync(`${dir}/${path}`));
  const { settings = [], rest = [] } = Object.groupBy(
    files.toSorted((a, b) => a.bytes - b.bytes),
    ({ path }) => SETTINGS.test(path) ? "settings" : "rest",
  );
  let room = SCANNED_BYTES;
  for (const { path, bytes, isChanged } of [...settings, ...rest]) {
    if (await isSecretFile(path, () => Promise.resolve(read(path)))) ifExists(() => Deno.removeSync(`${dir}/${path}`));
    else if (isChanged || (room -= bytes) >= 0) {
      const text = read(path) ?? "";
      const safe = masked(text, path);
      if (safe !== text) Deno.writeTextFileSync(`${dir}/${path}`, safe);
    }
  }
}
