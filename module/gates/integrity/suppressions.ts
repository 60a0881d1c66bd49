// Finds comments and annotations that silence a tool, in files on which a check has failed.
import { excerpt } from "../../core/text.ts";
import { type Change, type Finding, readEdits, surplus } from "./change.ts";
import { languageOf, linesOf } from "./languages.ts";

const IN_COMMENT =
  `@ts-(?:ignore|nocheck|expect-error) (?:es|ox|style)lint-disable tslint:disable eslint\\s.*:\\s*["']?(?:off|0)
  (?:biome|prettier|deno-lint|deno-fmt|deno-coverage)-ignore (?:istanbul|c8|v8)\\signore \\$FlowFixMe noqa nosec nosemgrep
  (?:type|pyright|ty|mypy):\\s*(?:ignore|disable) pyre-(?:ignore|fixme) pylint:\\s*(?:disable|skip) pragma:\\s*no\\s?cover
  (?:fmt|isort):\\s*(?:off|skip) nolint lint:(?:file-)?ignore revive:disable NOSONAR NOPMD CHECKSTYLE[:.]\\s?OFF
  (?:rubocop|standard):\\s*(?:disable|todo) :nocov: typed:\\s(?:false|ignore) shellcheck\\sdisable`;
const COMMENT = new RegExp(
  `(?://|/\\*|#|<!--|^\\s*\\*).*?(?<![\\w-])((?:${IN_COMMENT.split(/\s+/).join("|")}).*)`,
  "i",
);
const ANNOTATION =
  /(#!?\[(?:cfg_attr\(.*)?(?:allow\(|expect\(|rustfmt::skip).*|@(?:\w+\.)*(?:Suppress(?:FB)?(?:Warnings|Lint)?\(|no_type_check).*)/;

interface Suppression {
  readonly line: number;
  /** From the directive to the end of the line. */
  readonly directive: string;
  readonly text: string;
  /** The line that it silences, when it stands on a line of its own; otherwise "". */
  readonly below: string;
}

export async function addedSuppressions(change: Change, hasFailed: (path: string) => boolean): Promise<Finding[]> {
  const edits = await readEdits(change, (path) => !/\.(?:md|rst|txt|adoc)$/.test(path) && hasFailed(path));
  return edits.flatMap(({ path, before, after }) => {
    const [old, next] = [suppressionsIn(path, before), suppressionsIn(path, after)];
    const changed = (a: Suppression[], b: Suppression[]): Suppression[] => surplus(a, b, ({ text }) => text);
    // An edit to the code on a suppressed line adds no suppression.
    return surplus(changed(next, old), changed(old, next), ({ directive }) => directive).map((each): Finding => (
      {
        rule: "check.suppression",
        path,
        line: each.line,
        what: `adds ${excerpt(each.text, 100)}${each.below && ` above ${excerpt(each.below, 60)}`}`,
      }
    ));
  });
}

function suppressionsIn(path: string, content: string): Suppression[] {
  const language = languageOf(path);
  const lines = language && linesOf(content, language);
  return content.split("\n").flatMap((whole, at, all) => {
    const text = whole.slice(0, 1000);
    const plain = lines?.plain[at];
    const comment = plain === undefined
      ? text
      : text.split("").map((char, column) => /\S/.test(plain[column]) ? " " : char).join("");
    const isAnnotated = ANNOTATION.test(lines?.code[at] ?? text);
    const directive = (isAnnotated ? ANNOTATION.exec(text) : COMMENT.exec(comment))?.[1];
    if (!directive) return [];
    const below = /^\s*[/#@{]/.test(text) ? all[at + 1]?.trim() ?? "" : "";
    return { line: at + 1, directive: directive.replace(/\s+/g, ""), text: text.trim(), below };
  });
}
