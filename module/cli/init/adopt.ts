// Chooses checks and formatters from the team's steps. A command is taken whole where it can be, and otherwise in parts.
import { excerpt } from "../../core/text.ts";
import { same } from "../../policy/changes.ts";
import { checkForm } from "./check_form.ts";
import { type Command, everything, readStep } from "./command.ts";
import { Formatters } from "./formatters.ts";
import type { Hazard } from "./hazards.ts";
import type { Project } from "./project.ts";
import { joinPatterns, type Step } from "./sources/step.ts";
import { UNKNOWN } from "./sources/workflows.ts";
import { type Kind, kindNamed } from "./tools.ts";
import { covers, isAbove, isTest, testsInside, toolRuns, type Use, usesOf } from "./uses.ts";

/** A command that can be a check. */
export interface Candidate {
  readonly run: string;
  readonly project: Project;
  readonly env: Readonly<Record<string, string>>;
  readonly uses: readonly Use[];
  /** The name of the script or target that it is, or is a part of. */
  readonly task?: string;
}

export interface AdoptedCheck extends Candidate {
  readonly kind: Kind;
  readonly step: Step;
}

/** What scripts are called that make files, and those that mend them. */
const GENERATES = /(?<![a-z])(?:gen|generate|codegen|add|update|sync|bump|write|build)(?![a-z])/i;
const MENDS = /(?<![a-z])(?:fix|format|fmt|sort)(?![a-z])/i;

export class Adoption {
  readonly checks: AdoptedCheck[] = [];
  readonly formatters: Formatters = new Formatters();
  /** What runs with services or secrets. No later step brings its tests back, unless CI also runs them without. */
  readonly #ruledOut: Use[] = [];
  /** The tests that CI runs with an expression. Its later runs of the same tool are special cases. */
  readonly #varied: Use[] = [];

  /** Adopts what it can of the first of `choices` that is fit as it is, or else of the very first. */
  async add(...choices: readonly Step[]): Promise<void> {
    const read = await Promise.all(choices.map(async (step) => ({ step, commands: await readStep(step) })));
    const chosen = read.find(({ commands }) => !commands.flatMap(everything).some(({ hazard }) => hazard)) ?? read[0];
    if (!chosen) return;
    const { step, commands } = chosen;
    const hazards = commands.flatMap(everything).flatMap(({ hazard }) => hazard ?? []);
    const unusable = step.unusable ?? hazards.find(({ kind }) => kind === "ships")?.why;
    const needs = step.needs ?? hazards.find(({ kind }) => kind === "service")?.why;
    if (step.unusable ?? needs) this.#ruledOut.push(...commands.flatMap(usesOf));
    const services = commands.flatMap(everything).filter(({ hazard }) => hazard?.kind === "service");
    this.#ruledOut.push(...services.flatMap(testsInside));
    if (step.standsFor !== undefined) return this.#addManaged(step, commands, hazards[0]);

    for (const command of commands) {
      const runsTool = usesOf(command).some(({ tool }) => tool) && !GENERATES.test(command.task ?? "");
      const isWanted = runsTool || soundsLikeCheck(command, step);
      if (!isWanted) {
        if (step.hook && usesOf(command).length > 0) omit(step, "it seems to write files");
      } else if (unusable) omit(step, unusable);
      else {
        for (const each of toolRuns(command)) this.formatters.add(each, step);
        for (const each of step.files ? everything(command) : []) this.#widen(each, step);
        const reasons: string[] = [];
        const candidates = this.#candidates(command, { step, needs, task: undefined, reasons });
        for (const candidate of candidates) this.#addCheck(candidate, step);
        // When a fixer's check form is not installed, the user should hear both.
        const hazard = everything(command).find(({ hazard }) => hazard?.kind === "rewrites")?.hazard;
        if (candidates.length === 0 && reasons.length > 0 && hazard && !step.isFallback) reasons.unshift(hazard.why);
        for (const why of reasons) if (candidates.length === 0 || !why.startsWith("it installs")) omit(step, why);
      }
    }
  }

  /** A hook that runs through pre-commit, whose command cannot be changed. */
  #addManaged(step: Step, commands: readonly Command[], hazard: Hazard | undefined): void {
    const uses = step.standsFor ? commands.flatMap(usesOf) : [{ id: "pre-commit", scope: step.project }];
    if (uses.every((use) => this.#isAdopted(use))) return;
    if (!hazard && commands.every((each) => usesOf(each)[0]?.tool || soundsLikeCheck(each, step))) {
      return this.#addCheck({ run: step.run, project: step.project, env: step.env ?? {}, uses }, step);
    }
    const fixer = commands.find(({ tool }) => tool?.kind === "format");
    // pre-commit ends with 1 when a hook has changed a file.
    if (fixer) this.formatters.add(fixer, step, `${step.run} || test $? = 1`);
    else omit(step, hazard?.why ?? "it seems to write files");
  }

  /** The checks that `command` yields: itself, its check form, or its parts. */
  #candidates(command: Command, outer: Context): Candidate[] {
    const context = { ...outer, task: command.task ?? outer.task };
    const uses = usesOf(command);
    const fresh = uses.filter((use) => !this.#isAdopted(use));
    if (uses.length > 0 && fresh.length === 0) return [];
    const hazard = everything(command).slice(1).find(({ hazard }) => hazard)?.hazard;
    const isBarred = uses.some((use) => this.#isBarred(use, context));
    const isWhole = !hazard && !isBarred && fresh.length === uses.length && !spreads(command) && !isList(command);
    const form = isWhole ? checkForm(command) : undefined;
    if (typeof form === "object") {
      return [{ ...form, project: command.project, env: command.env, uses, task: context.task }];
    }

    const hasExpression = command.text.includes(UNKNOWN);
    if (hasExpression) this.#varied.push(...uses.filter(isTest));
    // What a script installs in a folder of its own is not there for the rest of it.
    const installsApart = command.calls.some((each) =>
      each.hazard?.kind === "installs" && each.project !== command.project
    );
    if (command.words.length > 0 && command.calls.length > 0 && !hasExpression && !installsApart) {
      if (form) context.reasons.push(form);
      const parts = command.calls.flatMap((each) => this.#candidates(each, context));
      return spreads(command) ? parts.filter((part) => standsAlone(part, context.task)) : joined(parts, context.task);
    }
    const why = form ?? hazard?.why ?? (isBarred ? context.needs : undefined);
    const isFormatter = command.tool?.kind === "format" && command.hazard?.kind === "rewrites" &&
      (context.step.isFallback || this.formatters.all.some((each) => covers(each, uses[0])));
    if (why && !isFormatter) context.reasons.push(why);
    return [];
  }

  #isAdopted(use: Use): boolean {
    return this.checks.some(({ uses }) => uses.some((each) => covers(each, use)));
  }

  /** A known linter needs no service, but a test or an unknown program may. */
  #isBarred(use: Use, { step, needs }: Context): boolean {
    if (use.tool && !isTest(use)) return false;
    const isLike = (other: Use): boolean =>
      (use.tool ? isTest(other) && other.tool!.language === use.tool.language : other.id === use.id) &&
      (isAbove(other.scope, use.scope) || isAbove(use.scope, other.scope));
    return needs !== undefined || (step.inCi ? this.#varied : this.#ruledOut).some(isLike);
  }

  /** A git hook may run one command under several patterns. The check that it became then gets them all. */
  #widen(command: Command, step: Step): void {
    const form = checkForm(command);
    const at = this.checks.findIndex(({ run, project }) => same({ run }, form) && project === command.project);
    const known = this.checks[at]?.step;
    if (!known?.files || !step.files) return;
    this.checks[at] = { ...this.checks[at], step: { ...known, files: joinPatterns(known.files, step.files) } };
  }

  #addCheck(candidate: Candidate, step: Step): void {
    const { uses, task = "", run } = candidate;
    if (uses.every((use) => this.#isAdopted(use))) return;
    const kinds = [...uses.map(({ tool }) => tool?.kind ?? kindNamed(task) ?? kindNamed(run)), task];
    const kind = (["test", "types", "lint", "format"] as const).find((each) => kinds.includes(each)) ??
      (step.hook && "lint");
    const [{ tool, scope }] = uses;
    const isServed = step.isFallback &&
      this.checks.some((check) =>
        check.kind === kind &&
        check.uses.some((use) =>
          (use.tool ? use.tool.language === tool?.language && use.tool.kind === kind : check.task !== undefined) &&
          covers({ ...use, id: uses[0].id }, { ...uses[0], scope })
        )
      );
    if (!kind || isServed) return;
    this.checks.push({
      ...candidate,
      kind,
      step,
      run: kind === "test" && step.build ? `${step.build} && ${run}` : run,
    });
  }
}

/** What a command inherits from those above it. */
interface Context {
  readonly step: Step;
  /** Why no test in it can run here. */
  readonly needs: string | undefined;
  readonly task: string | undefined;
  /** Collects why parts were left out. */
  readonly reasons: string[];
}

function omit({ project, label }: Step, why: string): void {
  project.omit(/^\S+: it is not /.test(why) ? why : `${label}: ${excerpt(why, 160)}`);
}

function spreads(command: Command): boolean {
  return command.words.length > 0 && (command.spreads === true || command.calls.some(spreads));
}

/** Whether a command that runs no known tool is a check all the same, by its name or by its place in a git hook. */
function soundsLikeCheck({ task, words, text }: Command, { hook }: Step): boolean {
  if (hook) return /\bcheck/.test(task ?? text) || !GENERATES.test(task ?? text) && !MENDS.test(task ?? text);
  const file = words.slice(0, 3).find(({ value }) => /\.(?:py|[cm]?[jt]s|rb)$|^\.\//.test(value));
  return kindNamed(task ?? file?.value ?? "") !== undefined;
}

/** Whether a part of the script `task` checks something, rather than preparing for another part. */
function standsAlone(part: Candidate, task: string | undefined): boolean {
  return part.uses.some(({ tool }) => tool) ||
    part.uses.length > 0 && kindNamed(part.task === task ? part.run : part.task ?? "") !== undefined;
}

/** The parts of one script stay together if some of them only prepare for the others. */
function joined(parts: readonly Candidate[], task: string | undefined): Candidate[] {
  const alone = parts.filter((part) => standsAlone(part, task));
  const areAlike = parts.every(({ project, env }) => project === parts[0].project && same(env, parts[0].env));
  if (alone.length === 0 || alone.length === parts.length || !areAlike) return alone;
  const run = parts.map(({ run }) => run).join(" && ");
  return [{ ...parts[0], task, run, uses: parts.flatMap(({ uses }) => uses) }];
}

/** A list of tasks of several kinds, such as `check: lint test`, serves better as one check for each. */
function isList(command: Command): boolean {
  return command.calls.length > 1 && command.calls.every((each) => each.task && usesOf(each).length > 0) &&
    new Set(usesOf(command).map(({ tool }) => tool?.kind)).size > 1;
}
