// What setup changed outside its own folder, so that `--remove` takes back that and no more.
import * as v from "valibot";
import { tryParse } from "../../core/json.ts";
import { UsageError } from "../../core/verb.ts";
import type { Host } from "../host.ts";
import type { Layout } from "./places.ts";
import { jsonText } from "./tree.ts";
import { readUserFile } from "./user_file.ts";

export interface InstallRecord {
  /** By the host's name, then by settings folder, since a user may have several. */
  readonly hosts: Record<string, Record<string, unknown>>;
  /** The text that was added to each shell profile. */
  readonly profiles: Record<string, { readonly created: boolean; readonly added: string }>;
  /** The git URL of the clone that was installed. */
  origin?: string;
}

/** In the file, each host's name is a key beside these. */
const STORED = v.objectWithRest({
  profiles: v.optional(v.record(v.string(), v.object({ created: v.boolean(), added: v.string() })), {}),
  origin: v.optional(v.string()),
}, v.record(v.string(), v.unknown()));

export function recordFile({ dir }: Layout): string {
  return `${dir}/install.json`;
}

export function readRecord(layout: Layout): InstallRecord {
  const path = recordFile(layout);
  const { success, output } = v.safeParse(STORED, tryParse(readUserFile(path) ?? "{}"));
  if (!success) {
    throw new UsageError(`Cannot read "${path}", the record of what setup changed. Delete it and run setup again.`);
  }
  const { profiles, origin, ...hosts } = output;
  return { profiles, origin, hosts };
}

export function recordText({ hosts, ...rest }: InstallRecord): string {
  return jsonText({ ...hosts, ...rest });
}

/** What was changed in each of the host's settings folders. The host decides what an entry holds. */
export function entriesOf<Entry>(record: InstallRecord, host: Host): Record<string, Entry> {
  return (record.hosts[host.name] ??= {}) as Record<string, Entry>;
}
