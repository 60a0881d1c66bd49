// What setup changed outside its own folder, so that `--remove` takes back that and no more.
import { UsageError } from "../../core/verb.ts";
import { writeAtomically } from "../../marker/files.ts";
import type { ConfigChange } from "./codex_config.ts";
import type { Layout } from "./places.ts";
import type { Change } from "./settings.ts";
import { readUserFile } from "./user_file.ts";

export interface InstallRecord {
  /** By configuration folder, since a user may have several. */
  readonly claude: Record<string, Change[]>;
  readonly codex: Record<string, { readonly created: boolean; readonly changes: ConfigChange[] }>;
  /** The text added to each shell profile. */
  readonly profiles: Record<string, { readonly created: boolean; readonly added: string }>;
  /** The git URL of the clone that was installed. */
  origin?: string;
}

export function readRecord({ dir }: Layout): InstallRecord {
  const path = `${dir}/install.json`;
  try {
    return { claude: {}, codex: {}, profiles: {}, ...JSON.parse(readUserFile(path) ?? "{}") };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new UsageError(`Cannot read "${path}", the record of what setup changed. Delete it and run setup again.`);
  }
}

export function saveRecord({ dir }: Layout, record: InstallRecord): void {
  writeAtomically(`${dir}/install.json`, `${JSON.stringify(record, null, 2)}\n`);
}
