// Reads calls of `gh api`, so that a request meets the same gates as the gh command that it stands for.
import { tryParse } from "../core/json.ts";
import { textOfFile, textOfWord } from "../git/plan/file_text.ts";
import { partlyKnown } from "../git/plan/head.ts";
import { parseOptions } from "../shell/options.ts";
import type { Invocation, Line, Word } from "../shell/types.ts";
import { dropStart, knownStart, literal, unknown } from "../shell/word.ts";

/** A request that changes what people can read, such as a pull request, a gist or a branch, or a GraphQL mutation. */
export interface ApiRequest {
  /** In upper case. */
  readonly method: string;
  /** The path, without host, leading slash or query. */
  readonly endpoint: string;
  /** The commands whose output is part of the path. */
  readonly outputs: Word["outputs"];
  /** The parameters from the query, `-f`, `-F` and `--input`. A nested one has a name such as "input.title". */
  readonly fields: readonly (readonly [name: string, value: Word])[];
}

const OPTIONS = "h|help X|method= f|raw-field= F|field= input= H|header= hostname= q|jq= t|template= p|preview= cache=";
const CONTENT =
  /(?:^|\/)(?:graphql$|(?:pulls|issues|comments|discussions|releases|gists|contents|git\/\w+|merges?|statuses|check-runs|deployments|milestones|labels|variables)\b)/;
const PULLS = /^(?:repos\/(.+)|repositories\/\d+)\/pulls(?:\/([^/]+)(\/merge[\w-]*)?)?$/;
const MUTATIONS: Readonly<Record<string, string>> = {
  createPullRequest: "pr create",
  markPullRequestReadyForReview: "pr ready",
  mergePullRequest: "pr merge",
  enablePullRequestAutoMerge: "pr merge",
  enqueuePullRequest: "pr merge",
  deleteIssue: "issue delete",
  deleteProjectV2: "project delete",
};
const UNKNOWN = unknown("$…");

/** Undefined for any other invocation, and for a request that only reads. */
export async function apiRequestOf(invocation: Invocation, line: Line): Promise<ApiRequest | undefined> {
  if (invocation.program !== "gh" || invocation.args[0]?.text !== "api") return undefined;
  const options = parseOptions(invocation.args.slice(1), OPTIONS, { exact: true });
  const method = options.value("method")?.text.toUpperCase() ?? (options.has("f", "F", "input") ? "POST" : "GET");
  const [path, query] = (options.operands[0]?.text ?? "").split("?");
  const endpoint = path.replace(/^(?:https?:\/\/[^/]+(?:\/api(?:\/v3)?)?)?\/?|\/$/g, "");
  if (options.has("help") || method === "GET" || !CONTENT.test(endpoint)) return undefined;

  const read = (file: Word): Word | Promise<Word> => invocation.remote ? UNKNOWN : textOfFile(file, invocation, line);
  const fields: [string, Word][] = [...new URLSearchParams(query)].map(([name, text]) => [name, partlyKnown(text)]);
  for (const { name: flag, value: pair } of options.given) {
    const at = pair && /^[fF]$/.test(flag) ? knownStart(pair).indexOf("=") : -1;
    if (!pair || at < 0) continue;
    let value = dropStart(pair, at + 1);
    if (flag === "F" && value.text.startsWith("@")) value = await read(dropStart(value, 1));
    else value = await textOfWord(value, line);
    fields.push([pair.text.slice(0, at).replace(/\[([^\]]*)\]/g, ".$1"), value]);
  }
  const input = options.value("input");
  if (input) {
    const body = await read(input);
    // Text that `cat` is to print follows the source of that command.
    const json = tryParse(body.text) ?? tryParse(body.text.slice(body.text.indexOf("\n")));
    if (json === undefined) fields.push([endpoint === "graphql" ? "query" : "input", body]);
    else fields.push(...flatten(json, "", body.known ? literal : partlyKnown));
  }
  return { method, endpoint, outputs: options.operands[0].outputs, fields };
}

function flatten(value: unknown, name: string, toWord: (text: string) => Word): [string, Word][] {
  if (typeof value !== "object" || value === null) {
    return [[name.replace(/^\.(?:variables\.)?/, ""), toWord(`${value}`)]];
  }
  return Object.entries(value).flatMap(([key, inner]) => flatten(inner, `${name}.${key}`, toWord));
}

/** The line with, after each call of `gh api`, the gh commands that would do the same. */
export async function withApiCommands(line: Line): Promise<Line> {
  const invocations: Invocation[] = [];
  for (const invocation of line.invocations) {
    const request = await apiRequestOf(invocation, line);
    const commands = !request ? [] : request.endpoint === "graphql" ? graphqlCommands(request) : restCommands(request);
    const via = [...invocation.via, "gh"];
    invocations.push(invocation, ...commands.map((args) => ({ ...invocation, args, via, redirects: [] })));
  }
  return { ...line, invocations };
}

export function field({ fields }: ApiRequest, name: string): Word | undefined {
  return fields.findLast(([each]) => each === name)?.[1];
}

function words(text: string): Word[] {
  return text.split(" ").map(literal);
}

function creation(head: Word = UNKNOWN, base: Word = UNKNOWN): Word[] {
  return [...words("pr create --head"), head, literal("--base"), base];
}

function restCommands(request: ApiRequest): Word[][] {
  const [isPulls, slug, number, merge] = PULLS.exec(request.endpoint) ?? [];
  if (!isPulls || request.method === "DELETE") return [];
  // gh fills placeholders from the current repository, and so, nearly always, do variables.
  const repo = slug && !/[{:$`]/.test(slug) ? [literal("--repo"), literal(slug)] : [];
  if (!number) return [[...creation(field(request, "head"), field(request, "base")), ...repo]];
  if (!/^\d+$|[$`]/.test(number) || !merge && field(request, "draft")?.text !== "false") return [];
  return [[...words(merge ? "pr merge" : "pr ready"), { ...partlyKnown(number), outputs: request.outputs }, ...repo]];
}

function graphqlCommands(request: ApiRequest): Word[][] {
  const query = field(request, "query") ?? literal("");
  // Names inside strings and comments do not count. Offsets stay as they are.
  const code = query.text.replace(
    /"""[^]*?"""|"(?:[^"\\]|\\.)*"|#.*/g,
    (text) => text[0] === "#" ? " ".repeat(text.length) : `"${" ".repeat(text.length - 2)}"`,
  );
  const calls = /\bmutation\b/.test(code) ? [...code.matchAll(/\b(\w+)\s*\(([^()]*)/dg)] : [];
  return calls.filter(([, name]) => Object.hasOwn(MUTATIONS, name)).map(({ 1: name, 2: given, indices }) => {
    function argument(key: string): Word {
      const found = new RegExp(`(?<![\\w$])${key}\\s*:\\s*(?:\\$(\\w+)|"( *)")`, "d").exec(given);
      if (!found) return field(request, `${/\binput\s*:\s*\$(\w+)/.exec(given)?.[1]}.${key}`) ?? UNKNOWN;
      if (found[1]) return field(request, found[1]) ?? UNKNOWN;
      return partlyKnown(query.text.slice(...found.indices![2]!.map((at) => at + indices![2]![0])));
    }
    const command = MUTATIONS[name];
    if (command === "pr create") return creation(argument("headRefName"), argument("baseRefName"));
    // gh has no `--node-id`. It tells the review that the selector is GraphQL's id for the pull request.
    return [...words(command), ...command.startsWith("pr") ? [argument("pullRequestId"), literal("--node-id")] : []];
  });
}
