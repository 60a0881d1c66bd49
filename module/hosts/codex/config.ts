// Edits to a config.toml, made by Codex's own comment-keeping editor on a scratch copy.
import { isDeepStrictEqual } from "util";
import { UsageError } from "../../core/verb.ts";
import { dirname, isWithin, resolve } from "../../core/paths.ts";
import { messageOf } from "../../core/text.ts";
import { startCodex } from "./app_server.ts";
import { type HostPlace, statOf } from "../shared/places.ts";
import { scratchDir } from "../../process/run.ts";
import { readUserFile } from "../shared/user_file.ts";

export type Config = Readonly<Record<string, unknown>>;

/** A `value` of null removes the key. */
export interface ConfigEdit {
  readonly path: readonly string[];
  readonly value: unknown;
}

export interface ConfigChange extends ConfigEdit {
  readonly previous: unknown;
}

export interface EditedConfig {
  readonly text: string | undefined;
  readonly changes: readonly ConfigChange[];
  /** The settings before the edits. */
  readonly config: Config;
}

export function configFile({ dir }: HostPlace): string {
  return `${dir}/config.toml`;
}

export function valueAt(config: Config, path: readonly string[]): unknown {
  return path.reduce<unknown>((value, key) => (value as Config | undefined)?.[key], config) ?? null;
}

/** The text that the config.toml of `place` would have after the edits that `choose` gives. It writes nothing. */
export async function editConfig(place: HostPlace, choose: (config: Config) => ConfigEdit[]): Promise<EditedConfig> {
  const original = readUserFile(configFile(place));
  using scratch = scratchDir();
  const copy = { ...place, dir: scratch.path + place.dir };
  Deno.mkdirSync(copy.dir, { recursive: true });
  Deno.writeTextFileSync(configFile(copy), original ?? "");
  mirrorNamedFiles(original ?? "", place.dir, scratch.path);

  await using codex = await startCodex(copy, ["--disable", "plugins"]);
  const { layers } = await codex.ask<{ layers: { name: { type: string }; config: Config }[] }>("config/read", {
    includeLayers: true,
  }).catch((error) => {
    const problem = messageOf(error).replaceAll(scratch.path, "").replace(/^.*?: /, "");
    throw new UsageError(`Codex cannot load "${configFile(place)}": ${problem}. Nothing was changed.`);
  });
  const config = layers.find(({ name }) => name.type === "user")?.config ?? {};
  const changes = choose(config).map((edit) => ({ ...edit, previous: valueAt(config, edit.path) }))
    .filter(({ value, previous }) => !isDeepStrictEqual(value, previous));
  if (changes.length === 0) return { text: original, changes, config };

  await codex.ask("config/batchWrite", {
    edits: changes.map(({ path, value }) => ({
      keyPath: path.map((key) => JSON.stringify(key)).join("."),
      value,
      mergeStrategy: "replace",
    })),
  });
  return { text: inStyleOf(original ?? "", Deno.readTextFileSync(configFile(copy))), changes, config };
}

/** The edits that undoEdits `changes`, leaving what the user has changed since. */
export function undoEdits(config: Config, changes: readonly ConfigChange[]): ConfigEdit[] {
  const edits = new Map<string, ConfigEdit>();
  for (const { path, value, previous } of changes.toReversed()) {
    const pending = edits.get(path.join("\0"));
    if (isDeepStrictEqual(pending ? pending.value : valueAt(config, path), value)) {
      edits.set(path.join("\0"), { path, value: previous });
    }
  }
  return [...edits.values()];
}

/** Copies the files that the config names, since Codex refuses a config whose relative paths, such as `model_instructions_file`, lead nowhere. */
function mirrorNamedFiles(text: string, dir: string, scratch: string): void {
  for (const [, , name] of text.matchAll(/=\s*(["'])([^/\s][^\n]*?)\1/g)) {
    const mirror = resolve(scratch + dir, name);
    if (!isWithin(scratch, mirror) || statOf(mirror) || !statOf(`${dir}/${name}`)?.isFile) continue;
    Deno.mkdirSync(dirname(mirror), { recursive: true });
    Deno.copyFileSync(`${dir}/${name}`, mirror);
  }
}

/** Puts back the BOM and the carriage returns, which Codex's editor drops. */
function inStyleOf(original: string, edited: string): string {
  const text = edited.replace(/^\uFEFF/, "");
  const bom = original.startsWith("\uFEFF") ? "\uFEFF" : "";
  return bom + (original.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text);
}
