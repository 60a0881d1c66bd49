import type { Verb } from "../core/verb.ts";

export interface Listing {
  /** Without one, the verb is left out of the help. */
  readonly summary?: string;
  load(): Promise<{ verb: Verb }>;
}

export const VERBS: Readonly<Record<string, Listing>> = {
  setup: { summary: "Install Harness in your coding agents", load: () => import("./setup.ts") },
  init: { summary: "Write a harness.yaml for this project", load: () => import("./init.ts") },
  trust: { summary: "Put this clone's harness.yaml in force", load: () => import("./trust.ts") },
  doctor: { summary: "Check the install, and trip every gate on purpose", load: () => import("./doctor.ts") },
  status: { summary: "Show the gates, and what a commit and a push would meet", load: () => import("./status.ts") },
  explain: { summary: "Show what a command would run, and which rule decides", load: () => import("./explain.ts") },
  override: { summary: "Let one refused command through", load: () => import("./override.ts") },
  undo: { summary: "Put back the files that a command changed or removed", load: () => import("./undo.ts") },
  check: { summary: "Run the project's checks", load: () => import("./check.ts") },
  review: { summary: "Review this branch, or dismiss a finding", load: () => import("./review.ts") },
  flow: { summary: "List, start or end a workflow", load: () => import("./flow.ts") },
  gate: { summary: "Prepare, pass, pause or reset a workflow's gate", load: () => import("./gate.ts") },
  map: { summary: "Draw the workflows as a Mermaid diagram", load: () => import("./map.ts") },
  log: { summary: "List refusals, passes, skips and overrides", load: () => import("./log.ts") },
  stats: { summary: "Sum up the log", load: () => import("./stats.ts") },
  ci: { summary: "Run the secret scan and the checks on a range of commits", load: () => import("./ci.ts") },
  managed: { summary: "Write the files for a managed rollout", load: () => import("./managed.ts") },
  "git-hook": { load: () => import("./git_hook.ts") },
};
