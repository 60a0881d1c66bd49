// Every way to reach a pull request through gh meets the same gates. The real gh answers, from a mock GitHub.
import assert from "assert";
import { adopt, Agent } from "./support/hooks.ts";
import { startGitHub } from "./support/hosts/github.ts";
import { ghBinary } from "./support/hosts/tools.ts";
import { CLEAN, project, reviewFor, source } from "./support/review.ts";
import { Sandbox } from "./support/sandbox.ts";

const TOKEN = ["ghp", "x7Kq2Lm9Zr4Tv8Wb1Nc6Yd3Hf5Jg0PsAeUiO"].join("_");
const PULLS = "repos/acme/project/pulls";
const MERGE = "mutation($id: ID!) { mergePullRequest(input: {pullRequestId: $id}) { clientMutationId } }";

/** HARNESS_TEST_GH names another release of gh to try. */
function findGh() {
  try {
    return Deno.env.get("HARNESS_TEST_GH") ?? ghBinary();
  } catch {
    return undefined;
  }
}
const GH = findGh();
const test = (name: string, fn: () => Promise<void>) => Deno.test(name, { ignore: !GH }, fn);

/** The pushed branch "topic" is pull request 1, and nobody has reviewed it. */
async function openPull(box: Sandbox) {
  const github = startGitHub(box, { issues: [{ number: 7, title: "Crash", body: "On start" }] });
  Deno.removeSync(`${box.dir}/bin/gh`);
  Deno.writeTextFileSync(`${box.dir}/bin/gh`, `#!/bin/sh\necho "$*" >>"${box.dir}/gh.log"\nexec "${GH}" "$@"\n`, {
    mode: 0o755,
  });
  const repo = await project(box, { review: "{ on: [pr, merge] }", connect: github.connect });
  const baseRefOid = await repo.git("rev-parse", "main");
  const headRefOid = await repo.commit({ "src/a.ts": source("a") });
  await repo.git("push", "-qu", "origin", "topic");
  github.pulls.push({ number: 1, title: "A", body: "", headRefName: "topic", headRefOid, baseRefOid });
  return { github, repo, agent: new Agent(repo), [Symbol.asyncDispose]: github[Symbol.asyncDispose] };
}

test("a pull request through `gh api` or an alias needs the review that `gh pr` needs", async () => {
  using box = new Sandbox();
  await using pull = await openPull(box);
  const { repo, agent } = pull;
  await box.run(["gh", "alias", "set", "land", "pr merge $1 --squash"]);
  await box.run(["gh", "alias", "set", "--shell", "ship", 'echo shipping\ngh land "$1"']);
  Deno.writeTextFileSync(`${box.home}/pr.json`, JSON.stringify({ title: "A", head: "topic", base: "main" }));
  Deno.writeTextFileSync(`${box.home}/merge.graphql`, MERGE);
  const commands = [
    `gh api ${PULLS} -f title=A -f head=topic -f base=main`,
    "gh api --method post /repos/{owner}/{repo}/pulls -F head={branch} -F base=main",
    `gh api ${PULLS} -f head="$(git branch --show-current)" -f base=main`,
    `gh api https://api.github.com/${PULLS} --input ../pr.json`,
    `cat ../pr.json | gh api ${PULLS} --input -`,
    `gh api -XPUT ${PULLS}/1/merge`,
    `gh api graphql -f id=pull-1 -f query='${MERGE}'`,
    "gh api graphql -f id=pull-1 -F query=@../merge.graphql",
    `gh api graphql -f id="$(gh pr view --json id -q .id)" -f query="$(cat ../merge.graphql)"`,
    `gh api graphql -f query='mutation { markPullRequestReadyForReview(input: {pullRequestId: "pull-1"}) { clientMutationId } }'`,
    `gh api graphql --input - <<'EOF'\n${
      JSON.stringify({
        query: "mutation($in: CreatePullRequestInput!) { createPullRequest(input: $in) { clientMutationId } }",
        variables: { in: { headRefName: "topic", baseRefName: "main" } },
      })
    }\nEOF`,
    `N=$(gh pr view --json number -q .number); gh api -X PUT "${PULLS}/$N/merge"`,
    "gh land 1",
    "gh ship 1",
    "gh alias set go 'pr ready' && gh go",
    "GH_REPO=acme/project gh pr merge",
  ];
  for (const command of commands) assert.match((await agent.bash(command)).text, /nobody has reviewed/, command);
  assert.match((await agent.bash(`gh api -X PUT "${PULLS}/$N/merge"`)).text, /not known until/);
  for (
    const command of [
      `gh api ${PULLS}`,
      `gh api -X GET ${PULLS} -f head=topic`,
      `gh api ${PULLS}/1/merge`,
      `gh api -X PATCH ${PULLS}/1 -f title=B`,
      `gh api ${PULLS}/1/comments -f body=Thanks`,
      `gh api graphql -f query='mutation { addComment(input: {body: "no mergePullRequest(x) yet"}) { clientMutationId } }'`,
      "gh co 1",
      "gh some-extension run",
    ]
  ) assert.equal((await agent.bash(command)).stdout, "", command);

  await reviewFor(agent, CLEAN, "gh land 1");
  for (const command of commands) assert.equal((await agent.bash(command)).verdict, "pass", command);
  assert.equal(await repo.git("status", "--porcelain"), "");
});

test("text that is posted through `gh api` or an alias is scanned, and the guard's rules hold", async () => {
  using box = new Sandbox();
  await using pull = await openPull(box);
  const { repo, agent } = pull;
  await adopt(repo, "guard:\n  rules:\n    - { id: merge, command: gh pr merge, verdict: deny }\n");
  await box.run(["gh", "alias", "set", "say", "issue comment"]);
  await box.run(["gh", "alias", "set", "nuke", "repo delete --yes"]);
  repo.write({ "body.md": TOKEN, "body.json": JSON.stringify({ body: `see\n${TOKEN}` }) });
  const comments = "repos/acme/project/issues/7/comments";
  for (
    const command of [
      `gh api ${comments} -f body=${TOKEN}`,
      `gh api ${comments} -F body=@body.md`,
      `gh api ${comments} -f body="$(cat body.md)"`,
      `gh api ${comments} --input body.json`,
      `gh api graphql -f query='mutation { addComment(input: {body: "${TOKEN}"}) { clientMutationId } }'`,
      "gh say 7 -F - < body.md",
    ]
  ) assert.match((await agent.bash(command)).text, /secrets\.text/, command);
  assert.equal((await agent.bash(`gh api -H "Authorization: token ${TOKEN}" ${comments} -f body=Hi`)).stdout, "");
  assert.match((await agent.bash("gh nuke acme/project")).text, /git-push\.delete-repository/);
  assert.match((await agent.bash(`gh api -X PUT ${PULLS}/1/merge`)).text, /does not allow `gh pr merge`/);
});

test("gh's own commands start no lookup of aliases", async () => {
  using box = new Sandbox();
  await using pull = await openPull(box);
  await pull.agent.bash("gh pr view 1; gh issue list; gh run watch 3; gh api user; gh --version; gh auth status");
  assert.throws(() => Deno.statSync(`${box.dir}/gh.log`), Deno.errors.NotFound);
});

test("a gh that does not know baseRefOid still finds a base that the clone has not fetched", async () => {
  using box = new Sandbox();
  await using pull = await openPull(box);
  const refuses = `case "$*" in *--json*baseRefOid*) echo 'Unknown JSON field: "baseRefOid"' >&2; exit 1 ;; esac`;
  Deno.writeTextFileSync(`${box.dir}/bin/gh`, `#!/bin/sh\n${refuses}\nexec "${GH}" "$@"\n`);
  pull.github.pulls[0].baseRefName = "release";
  assert.match(await reviewFor(pull.agent, CLEAN, "gh pr merge 1"), /src\/a\.ts/);
});

test("GH_REPO chooses the repository of a pull request and of a ticket", async () => {
  using box = new Sandbox();
  await using pull = await openPull(box);
  const { repo, github, agent } = pull;
  // This remote's main already has the branch, so a pull request to it holds nothing.
  await repo.git("remote", "add", "mirror", "git@github.com:acme/mirror.git");
  await repo.git("update-ref", "refs/remotes/mirror/main", "topic");
  assert.match((await agent.bash("gh pr create --fill")).text, /nobody has reviewed/);
  assert.equal((await agent.bash("GH_REPO=acme/mirror gh pr create --fill")).stdout, "");
  assert.equal((await new Agent(repo, { env: { GH_REPO: "acme/mirror" } }).bash("gh pr create --fill")).stdout, "");

  await adopt(repo, "workflows:\n  fix:\n    entry: { require_ticket: true }\n");
  github.repositories.length = 0;
  const { before } = await agent.run("GH_REPO=acme/tracker harness flow fix 7");
  assert.deepEqual(github.repositories, ["acme/tracker"], before.text);
});
