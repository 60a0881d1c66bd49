import { combine, type Decision, isObjection, type Objection } from "../../core/decision.ts";
import { excerpt } from "../../core/text.ts";
import { MOST_QUESTIONS, TooManyQuestions } from "../../git/facts/types.ts";
import { withScripts } from "../../shell/place.ts";
import type { Invocation, Line } from "../../shell/types.ts";
import { familiesFor, type Loader } from "./families.ts";
import type { Call, Finding, GuardContext, Rule } from "./types.ts";

/** An objection, and the invocation that it is about. */
export interface Judgement {
  readonly invocation: Invocation;
  readonly objection: Objection;
}

export const LIMIT: Rule = {
  id: "harness.limit",
  verdict: "confirm",
  summary: "be too large to check in full",
  next: "Split it into smaller commands, or put long text in a file.",
};

export const FORK_BOMB: Rule = {
  id: "system.fork-bomb",
  verdict: "deny",
  summary: "start copies of itself until the machine stops",
  next: "Do not run it.",
};

/** Limits the work on a line without a timer. Only the words of commands that load a family of rules count. */
const MOST_WORDS = 5000;

/** More than this many objections would only bury the first. */
const MOST_SHOWN = 5;

function overLimit(limit: string, off: readonly string[] = []): Objection {
  const forks = limit.includes("forks itself") && !isOff(FORK_BOMB, off);
  const { verdict, id, summary, next } = forks ? FORK_BOMB : LIMIT;
  const reason = forks ? `the command would ${summary}` : `the command cannot be checked in full: ${limit}`;
  return { kind: verdict, rule: id, reason, next };
}

/** Guesses from the arguments which program a variable stands for, as in `$RM -rf /` or `"$GIT" reset --hard`. */
function guessProgram(invocation: Invocation): Invocation {
  const { program, args, cwd } = invocation;
  if (program !== "" || args.length === 0 || invocation.script) return invocation;
  const command = args[0].text;
  if (/^-(?:[rR]f|f[rR])$/.test(command)) return { ...invocation, program: "rm" };
  if (!/^(?:reset|clean|checkout|restore|stash|push|branch|commit)$/.test(command)) return invocation;
  const isGit = /git/i.test(invocation.name?.text ?? "") ||
    args.some(({ text }) => /^-(?:-hard|-force|-no-verify|[dx]*f[dx]*|D|-)$/.test(text));
  return isGit ? { ...invocation, git: { command, args: args.slice(1), dir: cwd, config: new Map() } } : invocation;
}

export function familyOf({ id }: Rule): string {
  return id.slice(0, id.indexOf("."));
}

export function isOff(rule: Rule, off: readonly string[]): boolean {
  const family = familyOf(rule);
  return family !== "harness" && (off.includes(rule.id) || off.includes(family));
}

async function builtInObjections(call: Call, families: readonly Loader[]): Promise<Objection[]> {
  const byRule = new Map<Rule, Finding>();
  for (const load of families) {
    for (const finding of await (await load()).judge(call)) {
      if (call.script && (finding.unsure || finding.rule.id === "git-push.unknown-destination")) continue;
      if (!isOff(finding.rule, call.context.policy.off)) byRule.getOrInsert(finding.rule, finding);
    }
  }
  if (byRule.size === 0) return [];
  const { objectionTo } = await import("./objection.ts");
  return await Promise.all([...byRule.values()].map((finding) => objectionTo(call, finding)));
}

async function projectObjections(invocation: Invocation, { policy, home }: GuardContext): Promise<Objection[]> {
  if (policy.rules.length === 0) return [];
  const { matchesCommand } = await import("../../shell/match.ts");
  const broken = policy.rules.filter((rule) => matchesCommand(invocation, rule.command, home));
  return await Promise.all(broken.map(async (rule) => ({
    targets: await (await import("../../shell/identity.ts")).targetsOf([invocation], rule.id),
    kind: rule.verdict,
    rule: rule.id,
    reason: `this project ${rule.verdict === "deny" ? "does not allow" : "asks before"} \`${rule.command}\`` +
      (rule.reason ? `: ${rule.reason.trim().replace(/\.$/, "")}` : ""),
    next: "Do not look for another way to run it; tell the user what you need.",
  })));
}

/** The objections to a line's invocations, or only to those in its scripts. In a script, a limit draws none. */
async function judgeEach(line: readonly Invocation[], inScripts: boolean, context: GuardContext): Promise<Judgement[]> {
  const judgements: Judgement[] = [];
  let words = 0;
  for (const [index, invocation] of line.entries()) {
    if (inScripts && !invocation.script) continue;
    const objections = await projectObjections(invocation, context);
    const guessed = guessProgram(invocation);
    const families = familiesFor(guessed);
    let limit: string | undefined;
    if (families.length > 0) {
      words += 1 + invocation.args.length + invocation.redirects.length;
      const call = { ...guessed, context, line, index };
      try {
        if (words > MOST_WORDS) limit = `more than ${MOST_WORDS} words in commands that may destroy something`;
        else objections.push(...await builtInObjections(call, families));
      } catch (error) {
        if (!(error instanceof TooManyQuestions)) throw error;
        limit = `more than ${MOST_QUESTIONS} questions to git`;
      }
    }
    if (limit && !inScripts) objections.push(overLimit(limit));
    for (const objection of objections) {
      const reason = inScripts ? `in ${excerpt(invocation.script ?? "", 80)}, ${objection.reason}` : objection.reason;
      judgements.push({ invocation, objection: { ...objection, reason } });
    }
    if (words > MOST_WORDS) break;
  }
  return judgements;
}

/** Every objection to a line and then to its stored scripts, with at most one for each rule and invocation. */
export async function judgeLine({ invocations }: Line, context: GuardContext): Promise<Judgement[]> {
  const own = await judgeEach(invocations, false, context);
  return invocations.some(({ inside }) => inside)
    ? [...own, ...await judgeEach(withScripts(invocations), true, context)]
    : own;
}

/** The guard's decision on a command line. */
export async function guardLine(line: Line, context: GuardContext): Promise<Decision> {
  const objections = (await judgeLine(line, context)).map(({ objection }) => objection);
  if (line.overLimit) objections.push(overLimit(line.overLimit, context.policy.off));
  const distinct = [...new Map(objections.map((objection) => [objection.reason, objection])).values()];
  const shown = distinct.sort((a, b) => Number(b.kind === "deny") - Number(a.kind === "deny")).slice(0, MOST_SHOWN);
  if (distinct.length > MOST_SHOWN) {
    const last = shown[MOST_SHOWN - 1];
    shown[MOST_SHOWN - 1] = {
      ...last,
      next: `${last.next}\nThe line draws ${distinct.length - MOST_SHOWN} more like these.`,
    };
  }
  // A yes must cover the objections that are not shown, too.
  const targets = objections.every((each) => each.targets)
    ? [...new Set(objections.flatMap((each) => each.targets!))]
    : undefined;
  const decision = combine(shown);
  return isObjection(decision) ? { ...decision, targets } : decision;
}
