// Works out whether a call needs a snapshot, and which losses it announces.
import { isOutput } from "../../core/disposable.ts";
import { basename, isWithin, relative } from "../../core/paths.ts";
import type { AboutToRun } from "../../gate.ts";
import { changesNothing, writtenPaths } from "../../shell/effects.ts";
import { withScripts } from "../../shell/place.ts";
import { type Target, targetOf } from "../../shell/target.ts";
import type { Invocation } from "../../shell/types.ts";

export interface Risk {
  /** The programs that it runs. The whole command may hold a secret, and is only stored once it has been masked. */
  readonly summary: string;
  /** Set when it only commits, so that nothing but git's hooks can change a file. */
  readonly onlyCommits?: boolean;
  /** What the guard saw that the call would write or remove. */
  readonly foreseen: readonly Target[];
  /** Set when the line itself has git put files back as they were committed. */
  readonly reverts?: boolean;
  /** Set when the user is asked first, so that it may never run. */
  readonly questioned: boolean;
  /** Set when the host reports the call's end while its programs still run. */
  readonly background?: boolean;
  /** Set when it runs `harness undo`. */
  readonly undoes?: boolean;
}

/** Programs that change no file's content. */
const KEEPS_FILES = /^(?:mkdir|touch|mktemp|\[\[|\(\(|kill|pgrep|lsof|ping|dig)$/;
const GIT_KEEPS_FILES = /^(?:add|branch|config|fetch|init|notes|push|remote|tag)$/;
/** Programs that write only where their arguments say, and whose effect the guard works out. */
const WRITES_NAMED_PATHS = /^(?:rm|rmdir|unlink|rimraf|trash|shred|truncate|cp|mv|ln|chmod|find)$/;
/** The git commands whose effect on uncommitted work the guard works out. */
const GIT_DISCARDS = /^(?:checkout|clean|reset|restore|rm|switch|worktree)$/;

const EVERYTHING: readonly Target[] = [{ base: "/", glob: [], follows: false }];

/** Undefined for a call that is known to leave the files of the work tree at `root` as they are. */
export function riskOf({ call, questioned }: AboutToRun, root: string): Risk | undefined {
  if (call.kind === "edit") {
    return questioned
      ? { summary: `edit ${call.paths.map(basename).join(", ")}`, foreseen: EVERYTHING, questioned }
      : undefined;
  }
  const { invocations, overLimit } = call.line;
  const risky = invocations.filter((each) => mayChange(each, root, questioned));
  if (risky.length === 0 && !overLimit) return undefined;
  const undoes = risky.some(({ program, args }) => program === "harness" && args.some(({ text }) => text === "undo"));
  // The guard also reads the scripts that the line runs, and its question may have been about one of those.
  const seen = questioned ? withScripts(risky) : risky;
  const targets = seen.flatMap(namedTargets);
  const discards = seen.filter(({ git }) =>
    git && (GIT_DISCARDS.test(git.command) || git.args.some(({ text }) => /^--(?:abort|skip)$/.test(text)))
  );
  const isAllKnown = risky.every((each) => discards.includes(each) || WRITES_NAMED_PATHS.test(each.program));
  const isAllForeseen = undoes || questioned && (isAllKnown || discards.length > 0) ||
    risky.every((each) => discards.includes(each));
  return {
    summary: [...new Set(risky.map(({ program, git }) => git ? `git ${git.command}` : program || "?"))].join(", "),
    foreseen: isAllForeseen && !overLimit ? EVERYTHING : targets.filter((target) => target !== undefined),
    onlyCommits: !overLimit &&
      risky.every((each) =>
        each.git?.command === "commit" && each.git.config.size + each.env.size + writtenPaths(each).length === 0
      ),
    reverts: discards.length > 0,
    questioned,
    background: call.background || /[^&|<>]&[ \t]*(?:$|\)|disown\b)/m.test(call.command),
    undoes,
  };
}

function mayChange(invocation: Invocation, root: string, questioned: boolean): boolean {
  const { program, args, git, remote, name } = invocation;
  if (remote === "host" || changesNothing(invocation)) return false;
  const isOwnScript = name?.text.includes("/") === true;
  const hasWord = (pattern: RegExp): boolean => args.some(({ text }) => pattern.test(text));
  const keepsFiles = git
    ? GIT_KEEPS_FILES.test(git.command)
    : program === "harness"
    ? !hasWord(/^(?:undo|init)$/) || hasWord(/^--(?:list|help)$/)
    : program === "gh"
    ? !hasWord(/^(?:checkout|co|clone|download|sync|merge|develop)$/)
    : KEEPS_FILES.test(program) && !isOwnScript;
  const writesOnlyNamed = keepsFiles || WRITES_NAMED_PATHS.test(program) && !isOwnScript ||
    changesNothing({ ...invocation, redirects: [] });
  if (!writesOnlyNamed) return true;
  // The guard follows symlinks and knows what git tracks, so after its question a path's name proves nothing.
  return namedTargets(keepsFiles ? { ...invocation, args: [] } : invocation).some((target) =>
    questioned || target === undefined || isWithin(target.base, root) ||
    isWithin(root, target.base) && (WRITES_NAMED_PATHS.test(program) || !isOutput(relative(root, target.base)))
  );
}

/** Undefined stands for a path that only running the line would tell. */
function namedTargets(invocation: Invocation): (Target | undefined)[] {
  return writtenPaths(invocation).map((word) => targetOf(word, invocation.cwd));
}
