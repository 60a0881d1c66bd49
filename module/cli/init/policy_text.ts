// The harness.yaml that `init` writes. It is laid out as formatters would leave it.
import type { Findings, FoundCheck } from "./detect.ts";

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

# Start one with /harness:flow NAME. With \`default: true\`, it is always in force.
workflows:
  implement:
    description: Plan, build, review
    entry: # before the first edit
      gates:
        - skill: plan
          agent: planner
        - skill: plan-review
          agent: plan-reviewer
          reads: plan
    gates: # when the agent stops
      - skill: review-board
        personas: [qa-reviewer, security-reviewer]
  investigate:
    description: Look into a question and write a report
    permissions: read-only
    gates:
      - skill: report
        output: "docs/research/{date}-{slug}.md"
`;

export function policyText({ checks, format }: Findings): string {
  const formatters = format.map(({ files, run }) => `  - files: ${scalar(files)}\n    run: ${scalar(run)}\n`);
  return [
    HEAD,
    ...format.length > 0 ? [`# After each edit. A failure never blocks.\nformat:\n${formatters.join("")}`] : [],
    checks.length === 0
      ? NO_CHECKS
      : "# Each must pass `on` commit, push or stop. With `files`, only when the change touches one.\n" +
        `checks:\n${checks.map(checkText).join("")}`,
    TAIL,
  ].join("\n");
}

function checkText({ name, run, files, on }: FoundCheck): string {
  const patterns = files?.map((pattern) => JSON.stringify(pattern)) ?? [];
  const inline = `    files: [${patterns.join(", ")}]`;
  const listed = inline.length <= 80 ? [inline] : ["    files:", ...patterns.map((pattern) => `      - ${pattern}`)];
  return [`  - name: ${scalar(name)}`, `    run: ${scalar(run)}`, ...files ? listed : [], `    on: [${on}]\n`].join(
    "\n",
  );
}

function scalar(text: string): string {
  return /^[a-z.][\w ./=&{}-]*$/i.test(text) ? text : JSON.stringify(text);
}
