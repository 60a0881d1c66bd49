// `guard.require_pull_request` for what reaches a branch without a `git push` on the line: a script's push, and `gh api`.
import type { Decision, Objection } from "../../../core/decision.ts";
import { digest, excerpt } from "../../../core/text.ts";
import type { Outgoing } from "../../../git/outgoing.ts";
import { type ApiRequest, apiRequestOf, field } from "../../../github/api.ts";
import type { Line, Word } from "../../../shell/types.ts";
import { literal } from "../../../shell/word.ts";
import type { GuardContext, Rule } from "../types.ts";
import { DIRECT, isProtected, MAYBE_DIRECT, pushTarget } from "./push_rules.ts";

function objection({ verdict, id, next }: Rule, reason: string): Objection {
  return { kind: verdict, rule: id, reason, next };
}

function refusal(what: string, branch: string): Objection {
  return objection(DIRECT, `${what} would change the protected branch ${excerpt(branch, 60)} without a pull request`);
}

export async function judgePushes(outgoing: readonly Outgoing[], context: GuardContext): Promise<Decision[]> {
  for (const { repository, remote, targets } of outgoing.filter((each) => each.kind === "push")) {
    const place = { dir: repository.root };
    // A `*` stands for a name that only running the line would tell, which push.ts has asked about.
    for (const { ref, tip } of targets.filter(({ ref }) => /^refs\/heads\/[^*]+$/.test(ref))) {
      const branch = ref.slice("refs/heads/".length);
      if (!await isProtected(branch, context, { place, remote })) continue;
      const known = (await context.facts.refs(place))?.get(`refs/remotes/${remote}/${branch}`);
      if (known?.commit === tip) continue;
      const target = await digest(DIRECT.id, pushTarget(remote, targets.map(({ ref }) => ref)));
      return [{ ...refusal("this push", branch), targets: [target] }];
    }
  }
  return [];
}

/** Stands for the repository's default branch, on which GitHub commits when a request names none. */
const DEFAULT = literal("HEAD");

/** The branches that a request to GitHub moves. */
function branchesOf(request: ApiRequest): Word[] {
  const { endpoint, method, fields } = request;
  if (endpoint === "graphql") {
    const query = field(request, "query")?.text ?? "";
    if (!/\bmutation\b[^]*\b(?:createCommitOnBranch|updateRefs?|mergeBranch)\s*\(/.test(query)) return [];
    const named = [...query.matchAll(/(?<![\w$])(?:branchName|base|name)\s*:\s*(?:"([^"]*)"|\$(\w+))/g)]
      .flatMap(([, text, variable]) => variable ? field(request, variable) ?? [] : literal(text));
    named.push(...fields.flatMap(([name, value]) => /\.(?:branchName|base|name)$/.test(name) ? value : []));
    return named.length > 0 ? named : [{ text: "", known: false }];
  }
  const [, kind, rest] = /^repos\/.+?\/(contents|git\/refs|merges|merge-upstream)(?:\/(.+))?$/.exec(endpoint) ?? [];
  if (kind === "contents") return [field(request, "branch") ?? DEFAULT];
  if (kind === "git/refs" && rest) {
    const name = method === "DELETE" ? undefined : /^heads\/(.+)/.exec(rest)?.[1];
    return name ? [{ text: name, known: !/[$`]/.test(name) }] : [];
  }
  return kind ? [field(request, kind === "merges" ? "base" : kind === "git/refs" ? "ref" : "branch") ?? []].flat() : [];
}

export async function judgeApiCalls(line: Line, context: GuardContext): Promise<Decision[]> {
  const place = { dir: context.project };
  for (const invocation of line.invocations) {
    const request = await apiRequestOf(invocation, line);
    for (const word of request ? branchesOf(request) : []) {
      let name = word.text.replace(/^refs\/heads\//, "");
      if (word === DEFAULT) name = (await context.facts.defaultBranches(place)).get("origin") ?? "main";
      // gh puts the current branch in for `{branch}`.
      if (name === "{branch}") name = (await context.facts.head(place))?.branch?.replace("refs/heads/", "") ?? "";
      if (!await isProtected(word.known ? name : name.replace(/[$`].*|^$/s, "*"), context)) continue;
      return [
        word.known ? refusal("`gh api`", name) : objection(MAYBE_DIRECT, `\`gh api\` would ${MAYBE_DIRECT.summary}`),
      ];
    }
  }
  return [];
}
