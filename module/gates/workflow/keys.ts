import * as v from "valibot";
import { anyChange, fields, harmless, items, named, type Place, same, unless, without } from "../../policy/changes.ts";
import { fileErrors, type KeysOf } from "../../policy/keys.ts";
import {
  about,
  excludedFiles,
  includedFiles,
  list,
  mapping,
  name,
  projectPath,
  reviewer,
  text,
  wholeNumber,
} from "../../policy/schema.ts";
import type { Policy } from "../../policy/policy.ts";
import { personaErrors, workflowErrors } from "./references.ts";
import { defaultWorkflow, gatesOf } from "./resolve.ts";

declare module "../../policy/policy.ts" {
  interface Policy {
    readonly paths: Record<string, v.InferOutput<typeof pathSet>>;
    readonly personas: Record<string, Persona>;
    readonly workflows: Record<string, Workflow>;
  }
}

export type Persona = v.InferOutput<typeof persona>;
export type Workflow = v.InferOutput<typeof workflow>;
/** One entry of a workflow's `gates`, as harness.yaml gives it. */
export type StepSettings = v.InferOutput<typeof step>;

const pathSet = mapping({
  include: about("The files in the set", includedFiles),
  exclude: about("Files to leave out", v.nullish(excludedFiles, [])),
});

const persona = mapping({
  agent: about("A built-in agent such as harness:planner, or one of the project's own", name),
  model: about("The model that runs it", v.optional(text)),
  context: about("Files that it is given", v.nullish(list(projectPath), [])),
  reviewer: about("Whether a subagent or `codex exec` runs it", reviewer),
});

const step = mapping({
  skill: about("Names the gate, and the skill that describes its work", name),
  agent: about("The persona that runs it in an independent context", v.optional(name)),
  personas: about("The members of a review board", v.optional(list(name, 1))),
  reads: about("An earlier gate whose report it is given", v.optional(name)),
  when: about("Demanded only if the agent changed a file in one of these `paths`", v.optional(list(name))),
  min_lines: about(
    "Demanded only once the agent has added and removed this many lines in its files",
    v.optional(wholeNumber(100_000)),
  ),
  approve: about("With user, its report waits for the user's yes", v.optional(v.picklist(["user"]))),
  expect: about("The contract of its report", v.optional(v.picklist(["plan", "approval", "findings", "text"]))),
  optional: about("Whether it may be skipped, with a reason", v.optional(v.boolean(), false)),
  verify: about("A shell command that must succeed; {artifact} and {session_id} expand, quoted", v.optional(text)),
  output: about("The file that it must write; {date} and {slug} stand for parts of the name", v.optional(projectPath)),
  max_blocks: about("Blocks or rejections before the circuit breaker opens", v.optional(wholeNumber(100), 5)),
});

const workflow = mapping({
  default: about("In force without `harness flow`", v.optional(v.boolean(), false)),
  description: about("Shown in the list of workflows", v.optional(text)),
  permissions: about("read-only refuses all edits but a gate's output", v.optional(v.picklist(["read-only"]))),
  entry: about(
    "What must pass before the first edit",
    v.nullish(
      mapping({
        require_ticket: about("Whether it starts only with a GitHub issue", v.optional(v.boolean(), false)),
        gates: about("Gates before the first edit, in order", v.nullish(v.array(step), [])),
      }),
      {},
    ),
  ),
  gates: about("Demanded in order when the agent stops", v.nullish(v.array(step), [])),
});

const stepChanges = fields<StepSettings>({
  skill: anyChange,
  agent: anyChange,
  personas: anyChange,
  reads: anyChange,
  when: unless((old, next) => !next || !!old && without(old, next).length === 0),
  min_lines: unless((old = 0, next = 0) => next <= old),
  approve: unless((_old, next) => next === "user"),
  expect: anyChange,
  optional: unless((_old, next) => !next),
  verify: (old, next) =>
    old === next ? [] : [...next ? [`runs at a gate: ${next}`] : [], ...old ? [`stops running at a gate: ${old}`] : []],
  output: (old, next, at) =>
    next && next !== old ? [`lets the agent write "${next}" as ${at.path}`] : anyChange(old, next, at),
  max_blocks: anyChange,
});

const stepListChanges = items<StepSettings>({
  nameOf: ({ skill }) => skill,
  changed: stepChanges,
  dropped: ({ skill }, { path }) => `drops "${skill}" from ${path}`,
  // A new step only tightens while it asks the agent for work, and starts no command or agent and opens no file.
  added: (next, at) => {
    const { skill, when, min_lines, optional, expect } = next;
    return stepChanges(v.parse(step, { skill, when, min_lines, optional, expect }), next, at);
  },
});

function stepsChanges(old: StepSettings[], next: StepSettings[], at: Place): string[] {
  const [before, after] = [old, next].map((steps) => steps.map(({ skill }) => skill));
  const keepsOrder = same(before.filter((each) => after.includes(each)), after.filter((each) => before.includes(each)));
  return [...stepListChanges(old, next, at), ...keepsOrder ? [] : [`changes the order of ${at.path}`]];
}

const workflowChanges = fields<Workflow>({
  default: unless((_old, next) => next),
  description: harmless,
  permissions: unless((_old, next) => next === "read-only"),
  entry: fields<Workflow["entry"]>({ require_ticket: unless((_old, next) => next), gates: stepsChanges }),
  gates: stepsChanges,
});

export const KEYS: KeysOf<"paths" | "personas" | "workflows"> = {
  paths: {
    schema: about("Named sets of files, for `when`", v.nullish(v.record(name, pathSet), {})),
    errors: (paths) => Object.entries(paths).flatMap(([name, { include }]) => fileErrors(include, [name, "include"])),
    needsTrust: named((name, old, next, at) =>
      stepsOf(at.oldPolicy.workflows).some(({ when }) => when?.includes(name)) ? anyChange(old, next, at) : []
    ),
    underOrganisation: (organisation, repository) => ({ ...repository, ...organisation }),
  },
  personas: {
    schema: about("Who runs the gates", v.nullish(v.record(name, persona), {})),
    errors: personaErrors,
    needsTrust: named((_name, old, next, at) =>
      old && next
        ? fields<Persona>({ agent: anyChange, model: anyChange, context: anyChange, reviewer: anyChange })(
          old,
          next,
          at,
        )
        : anyChange(old, next, at)
    ),
    underOrganisation(organisation, repository, { workflows }): Record<string, Persona> {
      // A name that the organisation's steps use but do not define is an agent, and a repository must not redefine it.
      const used = stepsOf(workflows).flatMap((step) => step.personas ?? step.agent ?? []);
      return {
        ...Object.fromEntries(Object.entries(repository).filter(([name]) => !used.includes(name))),
        ...organisation,
      };
    },
  },
  workflows: {
    schema: about("Ways of working, as gates in order", v.nullish(v.record(name, workflow), {})),
    errors: workflowErrors,
    refersTo: ["paths", "personas"],
    needsTrust: named((name, old, next, at) => {
      if (!next) return [`drops the workflow "${name}"`];
      const isWayOut = !old && defaultWorkflow(at.oldPolicy) !== undefined;
      return [
        ...isWayOut ? [`offers the workflow "${name}" in place of the default one`] : [],
        ...workflowChanges(old ?? v.parse(workflow, {}), next, at),
      ];
    }),
    underOrganisation(organisation, repository, organisationPolicy): Record<string, Workflow> {
      const hasDefault = defaultWorkflow(organisationPolicy) !== undefined;
      const own = Object.entries(repository).map((
        [name, each],
      ) => [name, { ...each, default: each.default && !hasDefault }]);
      return { ...Object.fromEntries(own), ...organisation };
    },
  },
};

/** Whether a change could pass the workflow `name` with less than `other` asks of it. */
export function isLaxer(policy: Policy, name: string, other: string): boolean {
  const [own, wanted] = [policy.workflows[name], policy.workflows[other]];
  if (own.permissions === "read-only") return false;
  const at = { path: "", oldPolicy: policy } as Place;
  const lacks = (steps: StepSettings[], needed: StepSettings[]): boolean =>
    needed.some((gate) =>
      !gate.optional &&
      steps.every((each) => stepChanges(gate, { ...each, max_blocks: gate.max_blocks }, at).length > 0)
    );
  return wanted.permissions === "read-only" || (wanted.entry.require_ticket && !own.entry.require_ticket) ||
    lacks(own.entry.gates, wanted.entry.gates) || lacks(own.gates, wanted.gates);
}

function stepsOf(workflows: Record<string, Workflow>): StepSettings[] {
  return Object.values(workflows).flatMap(gatesOf);
}
