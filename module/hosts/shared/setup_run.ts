import { dirname } from "../../core/paths.ts";
import { messageOf } from "../../core/text.ts";
import { ifExists } from "../../marker/files.ts";
import { type Layout, userLayout } from "./places.ts";
import { type InstallRecord, readRecord, recordFile, recordText } from "./record.ts";
import { restorePoint } from "./restore.ts";
import { backupPath, changedLines, followLinks, readUserFile, writeUserFile } from "./user_file.ts";

export interface SetupOptions {
  readonly dryRun: boolean;
  /** Whether to record the user's approval of the hooks, in a host that asks for one. */
  readonly approveHooks: boolean;
  /** Whether the shell's profile may be edited. */
  readonly editProfile: boolean;
}

export interface Step {
  /** In the imperative, such as "Edit /path". */
  readonly summary: string;
  readonly diff?: readonly string[];
  readonly backup?: string;
}

interface EditOptions {
  /** Adds the edit to the record. The record is saved first, so that no crash leaves an edit that cannot be removed. */
  readonly remember?: () => void;
  readonly backup?: boolean;
  /** What the edit is for, where that is not plain. */
  readonly purpose?: string;
}

/** One run of setup. Every change goes through it, so that it can be listed, skipped in a dry run, and rolled back. */
export class SetupRun {
  readonly layout: Layout = userLayout();
  readonly record: InstallRecord = readRecord(this.layout);
  steps: Step[] = [];
  /** What the user should know or do next. */
  notes: string[] = [];
  /** Why Harness is not in force. */
  readonly problems: string[] = [];
  rolledBack = false;
  readonly #restorePoints = new Map<string, () => void>();

  constructor(readonly options: SetupOptions) {}

  /** `paths` are all the files and folders that `action` may change. */
  async step(summary: string, paths: readonly string[], action: () => unknown): Promise<void> {
    this.willChange(...paths);
    if (!this.options.dryRun) await action();
    this.steps.push({ summary });
  }

  /** Gives a user's file the new `text`, or without one deletes it. */
  async edit(path: string, text: string | undefined, options: EditOptions = {}): Promise<void> {
    const before = readUserFile(path);
    if (text === before) return;
    let backup: string | undefined;
    if (!this.options.dryRun) {
      options.remember?.();
      if (options.remember) this.save();
      const isFirstEdit = !this.#restorePoints.has(followLinks(path));
      this.willChange(followLinks(path));
      if (options.backup !== false && before !== undefined && text !== undefined && isFirstEdit) {
        this.willChange(backup = backupPath(path));
        if (readUserFile(backup) === undefined) Deno.copyFileSync(path, backup);
      }
      writeUserFile(path, text);
    }
    const verb = before === undefined ? "Create" : text === undefined ? "Delete" : "Edit";
    const summary = `${verb} ${path}${options.purpose ? ` ${options.purpose}` : ""}`;
    this.steps.push({ summary, diff: await changedLines(before, text), backup });
  }

  /** Makes `path` a symlink to `target`, unless something else is there. Returns whether it is that link now. */
  async link(path: string, target: string): Promise<boolean> {
    if (ifExists(() => Deno.lstatSync(path))) return linkTarget(path) === target;
    await this.step(`Link ${path} to ${target}`, [path], () => {
      Deno.mkdirSync(dirname(path), { recursive: true });
      Deno.symlinkSync(target, path);
    });
    return true;
  }

  /** Deletes `path` if it is a symlink to `target`. */
  async unlink(path: string, target: string): Promise<void> {
    if (linkTarget(path) === target) await this.step(`Delete ${path}`, [path], () => Deno.removeSync(path));
  }

  save(): void {
    if (this.options.dryRun) return;
    this.willChange(recordFile(this.layout));
    writeUserFile(recordFile(this.layout), recordText(this.record), 0o600);
  }

  /** Remembers what is at these paths now, for `rollBack`. */
  willChange(...paths: readonly string[]): void {
    if (this.options.dryRun) return;
    for (const path of paths) if (!this.#restorePoints.has(path)) this.#restorePoints.set(path, restorePoint(path));
  }

  /** Puts back all that this run has changed. What cannot be put back is added to the problems. */
  rollBack(): void {
    const failures = [...this.#restorePoints].toReversed().flatMap(([path, restore]) => {
      try {
        restore();
        return [];
      } catch (error) {
        return `Cannot put "${path}" back as it was: ${messageOf(error)}`;
      }
    });
    this.problems.push(...failures);
    this.rolledBack = failures.length === 0 && this.steps.length > 0;
    if (this.rolledBack) [this.steps, this.notes] = [[], []];
  }
}

export function linkTarget(path: string): string | undefined {
  return ifExists(() => Deno.lstatSync(path))?.isSymlink ? Deno.readLinkSync(path) : undefined;
}
