// The gates, in the order in which an event meets them. The first denial ends the walk, so cheap gates come first, and
// the secret scan comes before anything that shows content to a check or a model.
import type { Context, Gate, GateEvent } from "../gate.ts";
import type { Policy } from "../policy/policy.ts";
import type { Invocation, Word } from "../shell/types.ts";

export const GATES: readonly Gate[] = [
  {
    name: "trust",
    concerns: (event, { policyState }) =>
      policyState.status !== "active" || policyState.loosened && !policyState.told ||
      is(event, "session-start user-command") ||
      "paths" in event && event.paths.some((path) => /\/\.?harness\.ya?ml$/.test(path)),
    load: () => import("./trust/mod.ts"),
  },
  {
    name: "hook-rewrites",
    concerns: on("commit push command-done", ({ policyState, session }) => policyState.source !== null && session),
    load: () => import("./hook_rewrites/mod.ts"),
  },
  {
    name: "guard",
    defaults: { guard: { off: [], rules: [] } },
    concerns: (event, { policy }) =>
      is(event, "command edit permission") || event.kind === "push" && policy.guard.require_pull_request === true,
    load: () => import("./guard/mod.ts"),
  },
  {
    name: "permissions",
    defaults: { permissions: { allow: [], deny: [] } },
    concerns: on(
      "command permission",
      ({ policy }) => policy.permissions.allow.length + policy.permissions.deny.length,
    ),
    load: () => import("./permissions/mod.ts"),
  },
  {
    name: "secrets",
    defaults: { secrets: { allow_paths: [] } },
    concerns: (event) =>
      event.kind === "command"
        ? event.line.invocations.some(({ program, git }) =>
          program === "gh" || /^(?:commit|push)$/.test(git?.command ?? "")
        ) || mayShowSecrets(event.line.invocations)
        : is(event, "read prompt commit commit-message push disclosure command-done"),
    load: () => import("./secrets/mod.ts"),
  },
  {
    name: "checks",
    defaults: { checks: [] },
    concerns: (event, { policy: { checks } }) =>
      event.kind === "stop"
        ? checks.some((check) => check.on.includes("stop"))
        : event.kind === "command-done" || is(event, "prompt commit push harness-command") && checks.length > 0,
    // The review runs beside them, unless it would only send the main agent to launch a reviewer.
    alongside: ({ kind }, { policy: { review }, call, spawnsAgents, runAgent }) =>
      kind === "push" && call !== "" && review !== undefined &&
      (!spawnsAgents || runAgent !== undefined || review.reviewer === "codex"),
    load: () => import("./checks/mod.ts"),
  },
  {
    name: "integrity",
    concerns: on("commit commit-message push command-done", ({ policy }) => policy.checks.length),
    load: () => import("./integrity/mod.ts"),
  },
  {
    name: "format",
    defaults: { format: [] },
    concerns: on("edit-done", ({ policy }) => policy.format.length),
    load: () => import("./format/mod.ts"),
  },
  // These two parts of the guard come after the formatters, since they record what an edit has left in the file.
  {
    name: "protected-paths",
    concerns: (event, { policy }) =>
      Boolean(policy.guard.protected_paths?.length) &&
      is(event, "prompt stop edit edit-done command command-done commit commit-message push"),
    load: () => import("./guard/protected/mod.ts"),
  },
  {
    name: "own-edits",
    concerns: (event) =>
      event.kind === "command" ? event.line.invocations.some(mayEdit) : is(event, "edit edit-done command-done"),
    load: () => import("./guard/own_edits/mod.ts"),
  },
  {
    name: "workflow",
    defaults: { paths: {}, personas: {}, workflows: {} },
    concerns: (event, { policy }) =>
      is(event, "harness-command command-done") || Object.keys(policy.workflows).length > 0,
    load: () => import("./workflow/mod.ts"),
  },
  {
    name: "review",
    concerns: (event, { policy }) =>
      is(event, "harness-command user-command agent-launch agent-launched agent-stop") ||
      is(event, "command commit commit-message push") && policy.review !== undefined,
    load: () => import("./review/mod.ts"),
  },
  {
    name: "context",
    defaults: { context: [] },
    concerns: on("session-start", ({ policy }) => policy.context.length),
    load: () => import("./context/mod.ts"),
  },
  {
    name: "undo",
    defaults: { undo: true },
    concerns: (event, { policy }) =>
      event.kind === "about-to-run"
        ? policy.undo && (event.call.kind === "command" || event.questioned)
        : is(event, "command-done edit-done session-start"),
    load: () => import("./undo/mod.ts"),
  },
];

/** What holds with no harness.yaml. */
export const DEFAULT_POLICY: Policy = Object.assign({ version: 1 }, ...GATES.map((gate) => gate.defaults));

/** Whether a command may be an edit by other means, such as `sed -i` or `cat > file`. */
function mayEdit({ program, args, redirects }: Invocation): boolean {
  if (/^(?:sed|perl)$/.test(program)) return args.some(({ text }) => /^-(?:\w*i|-in-place)/.test(text));
  return program === "tee" ||
    redirects.some(({ mode, target }) => mode !== "read" && !target.text.startsWith("/dev/"));
}

/** A first, rough test of whether a command prints a file of secrets. secrets/read/ has the exact one. */
function mayShowSecrets(invocations: readonly Invocation[]): boolean {
  const hint =
    /\.env|\.dev\.vars|id_|\.(?:ssh|aws|kube|docker|pem|p8|p12|pfx|jks|ppk|tfstate|tfvars)\b|(?:net|npm|pypi)rc|pass|cred|secret|token|key|kubeconfig|hosts\.yml|(?:auth|account|adminsdk|\bsa|-[\da-f]{12})[^/]*\.json/i;
  const mayName = ({ text, glob }: Word): boolean => glob && /(?:^|\/)\.|\*$/.test(text) || hint.test(text.slice(-300));
  return invocations.some(({ program, args, redirects, inside }) =>
    !/^(?:cd|ls|rm|cp|mv|mkdir|touch|echo|source|\.)$/.test(program) && args.some(mayName) ||
    redirects.some(({ mode, target }) => mode === "read" && mayName(target)) || inside && mayShowSecrets(inside)
  );
}

/** Whether the event is of one of the `kinds`, which spaces separate. */
function is(event: GateEvent, kinds: string): boolean {
  return kinds.split(" ").includes(event.kind);
}

/** A test for events of these `kinds`, where the policy has switched the gate on. */
function on(kinds: string, isOn: (context: Context) => unknown = () => true): Gate["concerns"] {
  return (event, context) => is(event, kinds) && Boolean(isOn(context));
}
