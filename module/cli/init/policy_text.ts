// The harness.yaml that `init` writes. It is laid out as formatters would leave it.
import type { Findings } from "./detect.ts";

const HEAD = `# Rules for coding agents in this repository. The guard and the secret scan are on without any setting.
# A change that adds a command or loosens a rule takes effect after \`harness trust\`.
version: 1
`;

const NO_CHECKS = `# No check was found. Add the commands that must pass:
# checks:
#   - name: test
#     run: make test
#     on: [push] # commit (default), push, stop
`;

const TAIL = `# An independent review before each push and pull request. Remove this key to switch it off.
review:
  block_at: high # critical, high, medium or low

# Start one with /harness:flow NAME, or $harness:flow NAME in Codex.
# With \`default: true\`, it is always in force.
workflows:
  implement:
    description: Plan, build, review
    entry: # before the first edit
      gates:
        - skill: plan
          agent: planner
          min_lines: 20 # lines added and removed; a smaller change needs no plan
        - skill: plan-review
          agent: plan-reviewer
          reads: plan
    gates: # when the agent stops
      - skill: review-board
        personas: [qa-reviewer, security-reviewer]
        min_lines: 5
  investigate:
    description: Look into a question and write a report
    permissions: read-only
    gates:
      - skill: report
        output: "docs/research/{date}-{slug}.md"
`;

export function policyText({ activate, prepare, checks, format }: Findings): string {
  const formatters = format.map(({ files, run }) => item({ files: files.length === 1 ? files[0] : files, run }));
  const entries = checks.map(({ name, run, dir, env, files, on, timeout }) =>
    item({ name, run, dir, env, files, on, timeout })
  );
  return [
    HEAD,
    activate && `# Before each check and formatter.\n${entry("activate", activate, "")}`,
    prepare && `# Once in each work tree.\n${entry("prepare", prepare, "")}`,
    format.length > 0 && `# After each edit. A failure never blocks.\nformat:\n${formatters.join("")}`,
    checks.length === 0
      ? NO_CHECKS
      : "# Each must pass `on` commit, push or stop. With `files`, only when the change touches one.\n" +
        `checks:\n${entries.join("")}`,
    TAIL,
  ].filter(Boolean).join("\n");
}

type Value = string | number | readonly string[] | Readonly<Record<string, string>> | undefined;

function item(values: Readonly<Record<string, Value>>): string {
  return `  - ${Object.entries(values).map(([key, value]) => entry(key, value, "    ")).join("").trimStart()}`;
}

function entry(key: string, value: Value, indent: string): string {
  const start = `${indent}${key}:`;
  const block = (lines: readonly string[]): string => lines.map((line) => `${indent}  ${line}\n`).join("");
  if (value === undefined) return "";
  if (Array.isArray(value)) {
    const items = value.map((each) => key === "on" ? each : quoted(each));
    const inline = `${start} [${items.join(", ")}]`;
    return inline.length <= 80 ? `${inline}\n` : `${start}\n${block(items.map((each) => `- ${each}`))}`;
  }
  if (typeof value === "object") {
    return `${start}\n${block(Object.entries(value).map(([name, text]) => `${scalar(name)}: ${scalar(text)}`))}`;
  }
  if (typeof value === "number") return `${start} ${value}\n`;
  const isBlock = /^[!-~](?:[ -~]*\n)+[ -~]*[!-~]$/.test(value) || /^[!-~][ -~]*"(?:[ -~]*[!-~])?$/.test(value);
  return isBlock ? `${start} |-\n${block(value.split("\n"))}` : `${start} ${scalar(value)}\n`;
}

/** Plain where every version of YAML reads it back as this text. */
function scalar(text: string): string {
  const isPlain = /^(?:[a-z]|\.+[/v])(?:[\w ./=&|{}-]|:(?=\w))*$/i.test(text) &&
    !/ $|^(?:true|false|null|yes|no|on|off|y|n)$/i.test(text);
  return isPlain ? text : quoted(text);
}

function quoted(text: string): string {
  // JSON leaves some characters as they are that YAML does not allow.
  return JSON.stringify(text).replace(
    /[\x7f-\x9f\u2028\u2029\ufeff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
