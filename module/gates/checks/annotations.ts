// GitHub Actions' workflow commands, which show a message beside the line that it is about.
import { resolve } from "../../core/paths.ts";
import { listSome } from "../../core/text.ts";
import type { Result } from "./execute.ts";
import { accounts } from "./report.ts";

/** `src/a.ts:3:7: message` and `src/a.ts(3,7): message`, as most compilers and linters print them. */
const LOCATED = /^(?:\.\/)?([\w@][^\s:()]*\.\w+)(?::(\d+)(?::\d+)?|\((\d+),\d+\)):\s*(.+)$/gm;
/** GitHub shows ten errors a step, and other checks need their share. */
const MOST_LOCATED = 3;

export interface Place {
  readonly title?: string;
  readonly file?: string;
  readonly line?: number;
}

export function annotation(level: "error" | "warning", message: string, place: Place): string {
  const properties = Object.entries(place)
    .map(([key, value]) => `${key}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  return `::${level} ${properties.join(",")}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`;
}

export function checkAnnotations(result: Result): string[] {
  const { job, verdict, output = "", rewritten } = result;
  const title = `Check ${job.check.name}`;
  if (rewritten) return [annotation("error", `It passed only by changing ${listSome(rewritten)}.`, { title })];
  if (verdict.kind === "passed" || verdict.kind === "reused") return [];
  const located = [...output.matchAll(LOCATED)].slice(0, MOST_LOCATED)
    .map(([, file, line, other, message]) =>
      annotation("error", message, {
        title,
        file: resolve(`/${job.check.dir ?? ""}`, file).slice(1),
        line: Number(line ?? other),
      })
    );
  return [annotation("error", accounts([{ ...result, log: undefined }]), { title }), ...located];
}
