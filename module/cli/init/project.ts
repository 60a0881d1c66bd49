// What `init` knows of a folder, and what it proposes for it.
import { parse, type ParseError } from "jsonc-parser";
import { ifExists } from "../../marker/files.ts";

export interface CheckProposal {
  readonly name: "types" | "lint" | "test";
  /** To run in the project's folder. */
  readonly run: string;
  readonly files?: readonly string[];
}

export interface FormatProposal {
  /** To run in the repository's root. */
  readonly run: string;
  readonly files: string;
}

export interface Proposal {
  readonly checks?: readonly (CheckProposal | false | undefined)[];
  readonly format?: FormatProposal | false;
}

/** A folder that may hold a project: the repository's root, or one just below it. */
export class Project {
  /** What was found but left out, and why. */
  readonly omissions: string[] = [];

  /** `prefix` is "" for the root and otherwise ends in a slash. `files` are those below it that git does not ignore. */
  constructor(readonly root: string, readonly prefix: string, readonly files: readonly string[]) {}

  has(...names: readonly string[]): boolean {
    return names.some((name) => isFile(`${this.root}/${this.prefix}${name}`));
  }

  hasFile(pattern: RegExp): boolean {
    return this.files.some((path) => pattern.test(path));
  }

  /** The texts of those of these files that exist, joined. */
  text(...names: readonly string[]): string {
    return names.filter((name) => this.has(name))
      .map((name) => new TextDecoder().decode(Deno.readFileSync(`${this.root}/${this.prefix}${name}`))).join("\n");
  }

  /** The object under `key` in a JSON file, which may have comments. */
  section(name: string, key?: string): Readonly<Record<string, unknown>> {
    const errors: ParseError[] = [];
    const whole = parse(this.text(name), errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (errors.length > 0) this.omit(`what ${this.prefix}${name} declares: it is not valid JSON`);
    const value = errors.length > 0 ? undefined : key ? whole?.[key] : whole;
    return typeof value === "object" && value !== null ? value : {};
  }

  /** Whether `program` is on PATH. If not, that is noted. */
  needs(program: string): boolean {
    return isOnPath(program) || this.omit(`${program}: it is not on PATH`);
  }

  omit(what: string): false {
    if (!this.omissions.includes(what)) this.omissions.push(what);
    return false;
  }
}

function isFile(path: string): boolean {
  try {
    return ifExists(() => Deno.statSync(path).isFile) ?? false;
  } catch {
    // An entry of PATH may be a file, or closed to this user.
    return false;
  }
}

export function isOnPath(program: string): boolean {
  return (Deno.env.get("PATH") ?? "").split(":").some((dir) => dir !== "" && isFile(`${dir}/${program}`));
}
