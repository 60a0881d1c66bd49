// Draws the workflows as a Mermaid flowchart.
import type { Policy } from "../../policy/policy.ts";
import { type ResolvedWorkflow, resolveWorkflow, type Step } from "./resolve.ts";
import type { RunStatus } from "./status.ts";

const STYLES = {
  passed: "fill:#d3f9d8,stroke:#2b8a3e,color:#000",
  current: "fill:#fff3bf,stroke:#e67700,stroke-width:3px,color:#000",
  breaker: "fill:#ffe3e3,stroke:#c92a2a,stroke-width:3px,color:#000",
} as const;

interface Node {
  readonly id: string;
  /** Gates are boxes, and the steps between them are rounded. */
  readonly rounded?: boolean;
  readonly lines: readonly string[];
  readonly style?: keyof typeof STYLES;
}

export function diagram(policy: Policy, status: RunStatus): string {
  const charts = Object.entries(policy.workflows).flatMap(([name, workflow], index) => {
    const running = status.workflow === name ? status : undefined;
    const notes = [workflow.default && "default", workflow.permissions, running && "running"].filter(Boolean);
    return [
      `  subgraph w${index}["${escaped(name)}${notes.length > 0 ? ` (${notes.join(", ")})` : ""}"]`,
      "    direction TB",
      ...chart(resolveWorkflow(policy, name), `w${index}`, running).map((line) => `    ${line}`),
      "  end",
    ];
  });
  // Invisible links keep the workflows side by side, in the order of the file.
  const order = Object.keys(policy.workflows).map((_, index) => `w${index}`);
  const styles = Object.entries(STYLES).map(([name, style]) => `  classDef ${name} ${style}`);
  return ["flowchart LR", ...charts, ...order.length > 1 ? [`  ${order.join(" ~~~ ")}`] : [], ...styles].join("\n");
}

function chart(workflow: ResolvedWorkflow, prefix: string, status: RunStatus | undefined): string[] {
  const gateId = (skill: string): string => `${prefix}g${workflow.gates.findIndex((gate) => gate.skill === skill)}`;
  const gates = (entry: boolean): Node[] =>
    workflow.gates.filter((gate) => gate.entry === entry).map((gate) => gateNode(gate, gateId(gate.skill), status));
  const step = (id: string, label: string, isCurrent: boolean): Node => ({
    id: prefix + id,
    rounded: true,
    lines: [isCurrent ? `▶ ${label}` : label],
    style: isCurrent ? "current" : undefined,
  });
  const lacksTicket = status !== undefined && workflow.needsTicket && status.ticket === undefined;
  const between = status !== undefined && status.current === undefined && !lacksTicket;
  const finished = between && status.cause === undefined && status.changed.length > 0;
  const nodes = [
    ...workflow.needsTicket ? [step("ticket", "ticket", lacksTicket)] : [],
    ...gates(true),
    step("work", workflow.readOnly ? "read" : "edit", between && !finished),
    ...gates(false),
    step("end", workflow.readOnly ? "done" : "push", finished),
  ];
  return [
    ...nodes.map(({ id, rounded, lines, style }) => {
      const label = `"${lines.map(escaped).join("<br>")}"`;
      return `${id}${rounded ? `([${label}])` : `[${label}]`}${style ? `:::${style}` : ""}`;
    }),
    nodes.map(({ id }) => id).join(" --> "),
    ...workflow.gates.flatMap(({ skill, reads }) =>
      reads === undefined ? [] : `${gateId(skill)} -. reads .-> ${gateId(reads)}`
    ),
  ];
}

function gateNode(
  { skill, members, when, optional, output }: Step,
  id: string,
  status: RunStatus | undefined,
): Node {
  const state = status?.gates.find((gate) => gate.skill === skill)?.state;
  const style = state === "breaker"
    ? state
    : status?.current === skill
    ? "current"
    : state === "passed" || state === "skipped"
    ? "passed"
    : undefined;
  const mark = { breaker: "✗ ", current: "▶ ", passed: "✓ " };
  const lines = [
    `${style ? mark[style] : ""}${skill}`,
    members.length > 0 && `by ${members.map(({ name }) => name).join(", ")}`,
    when && `when ${when.join(" or ")}`,
    output && `writes ${output}`,
    state === "skipped" ? "skipped" : optional && "optional",
  ];
  return { id, style, lines: lines.filter((line) => typeof line === "string") };
}

/** Mermaid reads labels as HTML and Markdown, and has its own form of entity. */
function escaped(text: string): string {
  return text.replace(/["#&<>`*\\$%\n]/g, (character) => `#${character.charCodeAt(0)};`);
}
