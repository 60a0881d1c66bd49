// What GitHub says of an open pull request.
import { type Answer, type GhContext, ghJson, textAt } from "./gh.ts";

/** How a command names a pull request. Without a selector it means the current branch's. */
export interface PullRequestName {
  /** A number, a URL or a branch; with `byNodeId`, GraphQL's id. */
  readonly selector?: string;
  readonly byNodeId?: boolean;
  readonly repo?: string;
}

export interface PullRequest {
  readonly url: string;
  readonly branch: string;
  readonly head: string;
  readonly baseBranch: string;
  /** The commit of the base branch; "" when GitHub does not tell. */
  readonly base: string;
}

const FIELDS = "url,headRefName,headRefOid,baseRefName";
const BY_NODE_ID =
  `query PullRequestByNode($id: ID!) { node(id: $id) { ... on PullRequest { ${FIELDS},baseRefOid } } }`;

export async function viewPullRequest(name: PullRequestName, context: GhContext): Promise<Answer<PullRequest>> {
  const { selector, byNodeId, repo } = name;
  // `--repo` would need a selector, and GH_REPO does not.
  const view = (fields: string): ReturnType<typeof ghJson> =>
    ghJson(
      ["pr", "view", "--json", fields, ...selector ? ["--", selector] : []],
      context,
      repo ? { GH_REPO: repo } : {},
    );
  const isNode = byNodeId && selector;
  let answer =
    await (isNode
      ? ghJson(["api", "graphql", "-f", `query=${BY_NODE_ID}`, "-f", `id=${selector}`], context)
      : view(`${FIELDS},baseRefOid`));
  // Older releases, such as Debian 12's, do not know that field.
  if (answer.kind === "could-not-run" && answer.cause.includes("baseRefOid")) answer = await view(FIELDS);
  if (answer.kind === "could-not-run") return answer;

  const { value } = answer;
  const [url, branch, head, baseBranch, base] = `${FIELDS},baseRefOid`.split(",")
    .map((field) => textAt(value, ...isNode ? ["data", "node"] : [], field));
  return { kind: "answer", value: { url, branch, head, baseBranch, base: base || await baseByRest(url, context) } };
}

async function baseByRest(url: string, context: GhContext): Promise<string> {
  const [, host, slug, number] = /^https?:\/\/([^/]+)\/(.+)\/pull\/(\d+)$/.exec(url) ?? [];
  const answer = host && await ghJson(["api", `repos/${slug}/pulls/${number}`, `--hostname=${host}`], context);
  return answer && answer.kind === "answer" ? textAt(answer.value, "base", "sha") : "";
}
