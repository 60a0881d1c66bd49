// Settings that a team commits, so that each member's host offers the plugin. They hold no path of this machine.
import { UsageError } from "../../core/verb.ts";
import { findRepository } from "../../git/repository.ts";
import type { Host } from "../../core/event.ts";
import { enablingWishes } from "./claude.ts";
import { enablingEdits } from "./codex.ts";
import { configFile, editConfig } from "./codex_config.ts";
import { originOfSource } from "./install.ts";
import { firstLooseLine } from "./json_text.ts";
import { hostPlace } from "./places.ts";
import type { Session } from "./session.ts";
import { grant } from "./settings.ts";
import { readUserFile } from "./user_file.ts";

export interface ProjectOptions {
  readonly host?: Host;
  /** The git URL of Harness. Default: where the installed clone came from. */
  readonly source?: string;
  readonly ref?: string;
}

const SHARED_URL = /^(?:https:\/\/[^\s/@]+\/|ssh:\/\/(?:[\w.-]+@)?[^\s/@]+\/|[\w.-]+@[\w.-]+:)\S+$/;

export async function setUpProject(session: Session, cwd: string, options: ProjectOptions): Promise<void> {
  const { host, ref } = options;
  const root = (await findRepository(cwd))?.root;
  if (!root) throw new UsageError(`Cannot write project settings: "${cwd}" is not in a git repository`);
  const url = options.source ?? await originOfSource() ?? session.record.origin ?? "";
  if (!SHARED_URL.test(url)) {
    throw new UsageError(
      "Project settings need an address of Harness that the whole team can fetch. " +
        "Give `--source` an https or ssh git URL that holds no password.",
    );
  }

  const edits: [path: string, text: string | undefined][] = [];
  if (host !== "codex") {
    const file = `${root}/.claude/settings.json`;
    const { text } = grant(readUserFile(file), enablingWishes({ source: "git", url, ref }), file);
    const line = firstLooseLine(text);
    if (line) session.problems.push(`${file}:${line}: Claude Code ignores a file with a comment or a trailing comma.`);
    edits.push([file, text]);
  }
  const codex = { ...hostPlace("codex"), dir: `${root}/.codex` };
  if (host !== "claude" && codex.program) {
    const marketplace = { source_type: "git", source: url, ...ref && { ref } };
    edits.push([configFile(codex), (await editConfig(codex, (config) => enablingEdits(config, marketplace))).text]);
    if (!ref) session.notes.push("Without `--ref`, Codex upgrades by itself and then needs its hooks approved again.");
  } else if (host !== "claude") {
    (host ? session.problems : session.notes).push(
      `Cannot find "codex" on PATH, so ${configFile(codex)} is unchanged.`,
    );
  }
  // Git keeps the earlier text, and a backup would litter the work tree.
  for (const [path, text] of edits) await session.edit(path, text, { backup: false });
}
