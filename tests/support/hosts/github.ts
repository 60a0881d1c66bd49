// A mock GitHub for the real `gh`: issue view, and pr view, diff, create, ready and merge.
//
//   await using github = startGitHub(box, { issues: [{ number: 7, title: "Crash", body: "…" }] });
//   await github.connect(repo);   // origin becomes acme/project; fetches and pushes go to a local bare repository
//   github.pulls                  // what gh created, marked ready or merged
//
// It puts gh on the sandbox's PATH, logged in with a dummy token, and gh reaches it through a socket in the sandbox.

import { type Repo, type Sandbox, writeFiles } from "../sandbox.ts";
import { ghBinary } from "./tools.ts";

export interface Issue {
  number: number;
  title: string;
  body: string;
  /** Any other GraphQL field, such as `labels: { nodes: [{ name: "bug" }] }`. */
  [field: string]: unknown;
}

export interface Pull extends Issue {
  headRefName: string;
  baseRefName?: string;
  headRefOid?: string;
  baseRefOid?: string;
  isDraft?: boolean;
  state?: "OPEN" | "MERGED" | "CLOSED";
  /** What `gh pr diff` prints. With null, the diff is too large for GitHub. */
  diff?: string | null;
}

export interface GitHub extends AsyncDisposable {
  readonly issues: Issue[];
  readonly pulls: Pull[];
  /** The GraphQL operation, or the method and path, of every request. */
  readonly calls: string[];
  /** The `OWNER/NAME` of each GraphQL query that names a repository. */
  readonly repositories: string[];
  /** Gives the path of the bare repository. */
  connect(repo: Repo): Promise<string>;
}

interface Variables {
  id?: string;
  number?: number;
  pr_number?: number;
  headRefName?: string;
  input: Pull & { draft?: boolean; pullRequestId?: string };
}

const OWNER = { id: "owner", login: "acme" };
const SLUG = "acme/project";
const REPOSITORY = {
  id: "repository",
  name: "project",
  owner: OWNER,
  hasIssuesEnabled: true,
  viewerPermission: "WRITE",
  defaultBranchRef: { name: "main" },
};

export function startGitHub(box: Sandbox, seed: { issues?: Issue[]; pulls?: Pull[] } = {}): GitHub {
  const state = {
    issues: [...seed.issues ?? []],
    pulls: [...seed.pulls ?? []],
    calls: [] as string[],
    repositories: [] as string[],
  };
  const socket = `${box.dir}/github.sock`;
  Deno.symlinkSync(ghBinary(), `${box.dir}/bin/gh`);
  writeFiles(`${box.home}/.config/gh`, {
    "config.yml": `version: "1"\nhttp_unix_socket: ${JSON.stringify(socket)}\n`,
    "hosts.yml": "github.com:\n  user: acme\n  oauth_token: dummy\n",
  });
  Object.assign(box.env, { GH_NO_UPDATE_NOTIFIER: "1", GH_TELEMETRY: "false", DO_NOT_TRACK: "1" });

  const server = Deno.serve({ path: socket, onListen() {} }, async (request) => {
    const { pathname } = new URL(request.url);
    if (pathname === "/graphql") {
      const { query, variables } = await request.json();
      const operation = /^\s*(?:query|mutation) (\w+)/m.exec(query)?.[1] ?? "";
      state.calls.push(operation);
      if (variables?.owner) state.repositories.push(`${variables.owner}/${variables.repo ?? variables.name}`);
      return Response.json(answer(state, operation, variables));
    }
    state.calls.push(`${request.method} ${pathname}`);
    const pull = state.pulls.find(({ number }) => pathname === `/repos/${SLUG}/pulls/${number}`);
    if (pull && !request.headers.get("accept")?.includes("diff")) {
      return Response.json({ base: { sha: pull.baseRefOid } });
    }
    if (pull?.diff === null) {
      return Response.json({ message: "Sorry, the diff exceeded the maximum number of lines (20000)" }, {
        status: 406,
      });
    }
    return pull ? new Response(pull.diff ?? "") : Response.json({ message: "Not Found" }, { status: 404 });
  });
  return { ...state, connect, [Symbol.asyncDispose]: () => server.shutdown() };
}

/** gh must see a GitHub URL after git's rewriting, so the transport is replaced instead: "ssh" serves the bare copy. */
async function connect(repo: Repo): Promise<string> {
  const bare = await repo.addRemote();
  const ssh = `${repo.box.dir}/ssh-to-bare`;
  Deno.writeTextFileSync(ssh, `#!/bin/sh\nservice=\${2%% *}\nexec git "\${service#git-}" "${bare}"\n`, { mode: 0o755 });
  await repo.git("config", "core.sshCommand", ssh);
  await repo.git("config", "ssh.variant", "simple");
  await repo.git("remote", "set-url", "origin", `git@github.com:${SLUG}.git`);
  return bare;
}

function answer({ issues, pulls }: Pick<GitHub, "issues" | "pulls">, operation: string, variables: Variables): unknown {
  switch (operation) {
    case "RepositoryInfo":
      return { data: { repository: REPOSITORY } };
    case "RepositoryNetwork":
      return { data: { viewer: { login: OWNER.login }, repo_000: REPOSITORY } };
    case "IssueByNumber": {
      const issue = issues.find(({ number }) => number === variables.number);
      if (!issue) return notFound(`an issue or pull request with the number of ${variables.number}`);
      const url = `https://github.com/${SLUG}/issues/${issue.number}`;
      return { data: { repository: { hasIssuesEnabled: true, issue: { state: "OPEN", url, ...issue } } } };
    }
    case "PullRequestByNumber": {
      const pull = pulls.find(({ number }) => number === variables.pr_number);
      if (!pull) return notFound(`a PullRequest with the number of ${variables.pr_number}`);
      return { data: { repository: { pullRequest: pullNode(pull) } } };
    }
    case "PullRequestByNode": {
      const node = pulls.map(pullNode).find(({ id }) => id === variables.id);
      return node ? { data: { node } } : notFound(`a node with the global id of "${variables.id}"`);
    }
    case "PullRequestForBranch": {
      const nodes = pulls.filter(({ headRefName }) => headRefName === variables.headRefName).map(pullNode);
      return { data: { repository: { pullRequests: { nodes }, defaultBranchRef: REPOSITORY.defaultBranchRef } } };
    }
    case "PullRequestCreate": {
      const { title, body, headRefName, baseRefName, draft } = variables.input;
      const number = Math.max(0, ...[...issues, ...pulls].map(({ number }) => number)) + 1;
      const pull: Pull = { number, title, body, headRefName, baseRefName, isDraft: draft ?? false, state: "OPEN" };
      pulls.push(pull);
      const { id, url } = pullNode(pull);
      return { data: { createPullRequest: { pullRequest: { id, url } } } };
    }
    case "PullRequestReadyForReview":
    case "PullRequestMerge": {
      const pull = pulls.find((pull) => pullNode(pull).id === variables.input.pullRequestId);
      if (!pull) return notFound(`a node with the global id of "${variables.input.pullRequestId}"`);
      Object.assign(pull, operation === "PullRequestMerge" ? { state: "MERGED" } : { isDraft: false });
      return { data: {} };
    }
    default:
      // gh's probes for optional features and project cards accept an empty answer.
      return { data: {} };
  }
}

function pullNode(pull: Pull): Pull & { id: string; url: string } {
  return {
    id: `pull-${pull.number}`,
    url: `https://github.com/${SLUG}/pull/${pull.number}`,
    state: "OPEN",
    baseRefName: "main",
    mergeStateStatus: "CLEAN",
    headRepositoryOwner: OWNER,
    ...pull,
  };
}

function notFound(what: string): unknown {
  return { data: { repository: null }, errors: [{ type: "NOT_FOUND", message: `Could not resolve to ${what}.` }] };
}
