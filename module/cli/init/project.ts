// A folder of the repository, as `init` reads it.
import { parse as parseJson, type ParseError } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { isWithin, relative, resolve } from "../../core/paths.ts";
import { excerpt, messageOf } from "../../core/text.ts";

/** A mapping in one of the user's files. Any of its values may be missing, or of the wrong type. */
export type Fields = Readonly<Record<string, unknown>>;

/** The mapping that `keys` lead to, or an empty one. */
export function fields(value: unknown, ...keys: readonly string[]): Fields {
  const found = keys.reduce((each, key) => fields(each)[key], value);
  return typeof found === "object" && found !== null && !Array.isArray(found) ? found as Fields : {};
}

/** A list as it is, and a single value as a list of one. */
export function listOf(value: unknown): unknown[] {
  return value === undefined || value === null ? [] : Array.isArray(value) ? value : [value];
}

/** The texts, numbers and booleans of `listOf`, as texts. */
export function texts(value: unknown): string[] {
  return listOf(value).filter((each) => typeof each !== "object").map(String);
}

/** What the folders of one repository share. */
interface Shared {
  readonly root: string;
  /** The files that git does not ignore. */
  readonly paths: readonly string[];
  /** What was found but left out, and why. */
  readonly omissions: Set<string>;
  readonly folders: Map<string, Project>;
}

export class Project {
  readonly #data = new Map<string, Fields>();
  #files?: readonly string[];

  /** `prefix` is "" for the root, and otherwise ends in a slash. */
  private constructor(readonly shared: Shared, readonly prefix: string) {}

  static open(root: string, paths: readonly string[]): Project {
    const folders = new Map<string, Project>();
    return folders.getOrInsert("", new Project({ root, paths, omissions: new Set(), folders }, ""));
  }

  /** The repository's root. */
  get top(): Project {
    return this.shared.folders.get("")!;
  }

  /** Its absolute path. */
  get dir(): string {
    return resolve(this.shared.root, this.prefix);
  }

  /** The files below it that git does not ignore. */
  get files(): readonly string[] {
    return this.#files ??= this.shared.paths.filter((path) => path.startsWith(this.prefix))
      .map((path) => path.slice(this.prefix.length));
  }

  /** This folder, then each one above it up to the root. */
  get upwards(): Project[] {
    return this.prefix === "" ? [this] : [this, ...this.at("..")!.upwards];
  }

  /** The folder at `path`, if the repository has it. There is one object for each folder. */
  at(path: string): Project | undefined {
    const { root, folders } = this.shared;
    const dir = resolve(this.dir, path);
    if (!isWithin(root, dir) || !stat(dir)?.isDirectory) return undefined;
    const prefix = dir === root ? "" : `${relative(root, dir)}/`;
    return folders.getOrInsertComputed(prefix, () => new Project(this.shared, prefix));
  }

  has(...names: readonly string[]): boolean {
    return this.first(...names) !== undefined;
  }

  /** The first of these files that exists. */
  first(...names: readonly string[]): string | undefined {
    return names.find((name) => stat(`${this.dir}/${name}`)?.isFile);
  }

  hasFile(pattern: RegExp): boolean {
    return this.files.some((path) => pattern.test(path));
  }

  /** The texts of those of these files that exist, joined, with plain line ends. */
  text(...names: readonly string[]): string {
    return names.filter((name) => this.has(name)).map((name) => {
      const text = new TextDecoder().decode(Deno.readFileSync(`${this.dir}/${name}`));
      if (!text.includes("\0")) return text.replace(/\r\n?/g, "\n");
      this.omit(`what ${this.prefix}${name} declares: it is not UTF-8 text`);
      return "";
    }).join("\n");
  }

  /** The mapping that `keys` lead to in a JSON, TOML or YAML file. A file that does not parse is noted. */
  data(name: string | undefined, ...keys: readonly string[]): Fields {
    return name === undefined ? {} : fields(this.#data.getOrInsertComputed(name, () => this.#parse(name)), ...keys);
  }

  #parse(name: string): Fields {
    const format = /\.jsonc?$/.test(name) ? "JSON" : name.endsWith(".toml") ? "TOML" : "YAML";
    try {
      const text = this.text(name);
      if (format === "TOML") return parseToml(text);
      if (format === "YAML") return fields(parseYaml(text, { merge: true, uniqueKeys: false, logLevel: "error" }));
      const errors: ParseError[] = [];
      const value = parseJson(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
      if (errors.length > 0) throw new Error(`at line ${text.slice(0, errors[0].offset).split("\n").length}`);
      return fields(value);
    } catch (error) {
      const detail = excerpt(messageOf(error).replace(/:?\n[^]*/, ""));
      this.omit(`what ${this.prefix}${name} declares: it is not valid ${format} (${detail})`);
      return {};
    }
  }

  omit(what: string): void {
    this.shared.omissions.add(what);
  }
}

export function stat(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    // A part of the path may be a file, or closed to this user.
    return undefined;
  }
}
