// `harness gate prep`: prints a gate's bundle, and runs the members that need no launch by the main agent.
import { type RepositoryContext, skillCommand } from "../../gate.ts";
import { reviewerFor } from "../../review/reviewer.ts";
import { gateFile } from "./artifacts.ts";
import { type Bundle, gather, heading, promptFor } from "./bundle.ts";
import { givesVerdict, type Member, type Step } from "./resolve.ts";
import { locateAgent } from "./locate.ts";
import { instruction } from "./messages.ts";
import { askMembers, describeOutcome } from "./reports.ts";
import { tokenOf } from "./run.ts";
import { type Position, stateOf } from "./position.ts";
import type { ActionOf, Reply } from "./syntax.ts";

interface Start {
  readonly next: string;
  /** The subagents that the main agent must start. */
  readonly launch: readonly Member[];
}

export async function prep(
  position: Position,
  gate: Step,
  { pr, brief }: ActionOf<"prep">,
  caller: RepositoryContext,
): Promise<Reply> {
  // The main agent has asked for the gate's agents in order to launch them.
  const context = { ...caller, runAgent: undefined };
  const { run } = position;
  const bundle = await gather(position, gate, pr, context);
  const personas = await Promise.all(gate.members.map(async (member) => {
    const { name, agent, model = null, context: files } = member;
    const reviewer = reviewerFor(member, context).name;
    return {
      persona: { name, agent, model, context: files, reviewer },
      prompt: await promptFor(bundle, member, context),
    };
  }));
  const [sole] = gate.personas ? [] : gate.members;
  const instructions = bundle.skill ?? (sole && await locateAgent(sole.agent, context));
  const { next, launch } = await start(position, bundle, context);
  const texts = {
    ticket_body: bundle.ticket === undefined ? null : bundle.issue?.text ?? null,
    request: bundle.request || null,
    reads_content: bundle.read ?? null,
    revision_feedback: bundle.revision?.feedback ?? null,
    prompt: sole ? personas[0].prompt : null,
  };
  // A host may show only the start of a long output, so what to do comes first.
  const data = {
    next,
    launch: launch.map((member) => ({
      subagent_type: member.agent,
      description: `${gate.skill}: ${member.name}`,
      // The launch comes from the session's folder, which may be another work tree.
      prompt: `${heading(gate, member)}\nWork tree: ${context.repository.root}`,
      run_in_background: false,
    })),
    skill: gate.skill,
    token: tokenOf(run, gate.skill),
    expect: gate.contract ?? null,
    persona: sole ? personas[0].persona : null,
    skill_md_path: instructions?.path ?? null,
    diff_file: bundle.diff?.path ?? null,
    ticket: bundle.ticket ?? null,
    artifact_path: context.store.filePath(gateFile(run, gate, context.session)),
    reads_skill: gate.reads ?? null,
    revision_from: bundle.revision?.from ?? null,
    personas: gate.personas && personas.map(({ persona, prompt }) => brief ? persona : { ...persona, prompt }),
    ...!brief && texts,
  };
  return { data, text: JSON.stringify(data, null, 2) };
}

/** Runs the members that have yet to report, and gives those that only the main agent can launch. */
async function start(
  position: Position,
  bundle: Bundle,
  context: RepositoryContext,
): Promise<Start> {
  const { run } = position;
  const { gate, saw, pr } = bundle;
  if (gate.members.length === 0) {
    return { next: await instruction(position, { kind: "gate", gate }, context), launch: [] };
  }
  if (context.session === "") {
    return { next: `Ask the agent to run ${skillCommand(context, "gate-run")} ${gate.skill}.`, launch: [] };
  }
  // A new plan may be wanted, but a verdict on the same content is never paid for twice.
  if (pr === undefined && givesVerdict(gate) && ["passed", "unapproved"].includes(stateOf(position, gate))) {
    return { next: await describeOutcome({ run: run.id, skill: gate.skill, saw }, context), launch: [] };
  }

  const { work, failure, launch } = await askMembers(run, bundle, context);
  if (failure || launch.length === 0) return { next: failure ?? await describeOutcome(work, context), launch: [] };
  const next = 'Make one Agent call for each entry of "launch", with exactly that input, all in one message. ' +
    "Harness gives each its prompt, takes its report, and tells you the outcome.";
  return { next, launch };
}
