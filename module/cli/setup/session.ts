import { dirname } from "../../core/paths.ts";
import { ifExists } from "../../marker/files.ts";
import { type Layout, userLayout } from "./places.ts";
import { type InstallRecord, readRecord, saveRecord } from "./record.ts";
import { backUp, changedLines, readUserFile, writeUserFile } from "./user_file.ts";

export interface Step {
  /** In the imperative, such as "Edit /path". */
  readonly summary: string;
  readonly diff?: readonly string[];
  readonly backup?: string;
}

export interface EditOptions {
  /** Notes the edit in the record. It is saved first, so that no crash leaves an edit that cannot be taken back. */
  readonly remember?: () => void;
  readonly backup?: boolean;
  /** What the edit is for, where that is not plain. */
  readonly purpose?: string;
}

/** One run of setup. Every change goes through it, and in a dry run is only listed. */
export class Session {
  readonly layout: Layout = userLayout();
  readonly record: InstallRecord = readRecord(this.layout);
  readonly steps: Step[] = [];
  /** What the user should know or do next. */
  readonly notes: string[] = [];
  /** Why Harness is not in force. */
  readonly problems: string[] = [];
  readonly #backedUp = new Set<string>();

  constructor(readonly dryRun: boolean) {}

  async step(summary: string, action: () => unknown): Promise<void> {
    if (!this.dryRun) await action();
    this.steps.push({ summary });
  }

  /** Gives a user's file the new `text`, or without one deletes it. */
  async edit(path: string, text: string | undefined, options: EditOptions = {}): Promise<void> {
    const before = readUserFile(path);
    if (text === before) return;
    let backup: string | undefined;
    if (!this.dryRun) {
      options.remember?.();
      if (options.remember) this.save();
      if (options.backup !== false && text !== undefined && !this.#backedUp.has(path)) backup = backUp(path);
      this.#backedUp.add(path);
      writeUserFile(path, text);
    }
    const verb = before === undefined ? "Create" : text === undefined ? "Delete" : "Edit";
    const summary = `${verb} ${path}${options.purpose ? ` ${options.purpose}` : ""}`;
    this.steps.push({ summary, diff: await changedLines(before, text), backup });
  }

  /** Makes `path` a symlink to `target`, unless something else is there. Tells whether the link is ours. */
  async link(path: string, target: string): Promise<boolean> {
    if (ifExists(() => Deno.lstatSync(path))) return linksTo(path, target);
    await this.step(`Link ${path} to ${target}`, () => {
      Deno.mkdirSync(dirname(path), { recursive: true });
      Deno.symlinkSync(target, path);
    });
    return true;
  }

  async unlink(path: string, target: string): Promise<void> {
    if (linksTo(path, target)) await this.step(`Delete ${path}`, () => Deno.removeSync(path));
  }

  save(): void {
    if (!this.dryRun) saveRecord(this.layout, this.record);
  }
}

function linksTo(path: string, target: string): boolean {
  return ifExists(() => Deno.lstatSync(path))?.isSymlink === true && Deno.readLinkSync(path) === target;
}
