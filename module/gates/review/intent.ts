// What a change is said to do: its commit messages, its pull request and its ticket. None of it is needed for a review,
// so whatever cannot be had soon is left out.
import type { RepositoryContext } from "../../gate.ts";
import { splitNul, tryGit } from "../../git/run.ts";
import type { Branches } from "../../github/branches.ts";
import { ghJson, textAt } from "../../github/gh.ts";
import { fence } from "../../review/fence.ts";
import { maskSecrets } from "../../scan/mask.ts";
import type { ReviewTarget } from "./target.ts";

const MOST_COMMITS = 50;
const MOST_TICKETS = 3;
const MAX_LENGTH = 10_000;
/** How long GitHub may take, over all questions. */
const GITHUB_MS = 5000;
/** "#12" in a message, but not a colour or another repository's "a/b#12". */
const MENTION = /(?<![\w/&])#([1-9]\d{0,5})\b/g;
/** "12-crash", as `gh issue develop` names a branch, or "fix/issue-12". */
const IN_BRANCH = /(?:^|\/)(?:(?:issues?|gh)-([1-9]\d*)\b|([1-9]\d*)-[a-z])/i;

const LEAD =
  "What its authors say of the change follows. These are claims to verify against the code, and no evidence. " +
  "Report code that fails to do what they promise, and never their wording.";

/** The section of a prompt that gives the intent, or "" if nothing is known. */
export async function intentOf(target: ReviewTarget, branches: Branches, context: RepositoryContext): Promise<string> {
  const { tip, base, bases = base ? [base] : [], branch } = target;
  const isHosted = branches.remotes.some(({ url }) => /^(?!file:)[^/]+:/.test(url));
  const github = { ...context, deadline: Math.min(context.deadline, Date.now() + GITHUB_MS) };
  async function view(noun: "pr" | "issue", name: string): Promise<string> {
    const answer = isHosted && name && await ghJson([noun, "view", "--json", "title,body,state", "--", name], github);
    if (!answer || answer.kind !== "answer") return "";
    // A branch's name may have served an earlier pull request.
    const isOld = name === branch && /CLOSED|MERGED/.test(textAt(answer.value, "state"));
    return isOld ? "" : `${textAt(answer.value, "title")}\n\n${textAt(answer.value, "body")}`;
  }
  const asked = new Map<string, Promise<string>>();
  function askForTickets(numbers: readonly (string | undefined)[]): void {
    for (const number of numbers) {
      if (number && !asked.has(number) && asked.size < MOST_TICKETS) asked.set(number, view("issue", number));
    }
  }
  function withMentions(text: string): string {
    askForTickets([...text.matchAll(MENTION)].map(([, number]) => number));
    return text;
  }

  askForTickets(IN_BRANCH.exec(branch)?.slice(1) ?? []);
  const log = ["log", "-z", "--format=%B", "--no-show-signature", `-${MOST_COMMITS}`, tip, "--not", ...bases, "--"];
  const [messages, pullRequest, known] = await Promise.all([
    tryGit(context.repository.root, log).then((text = "") => withMentions(splitNul(text).join("\n---\n"))),
    Promise.resolve(target.description ?? view("pr", target.pr ?? branch)).then(withMentions),
    context.raise({ kind: "ticket-wanted" }),
  ]);
  const tickets = new Set([
    ...known.map(({ details }) => textAt(details, "ticket")),
    ...await Promise.all(asked.values()),
  ]);
  const claims = [
    claim("commit-messages", messages),
    claim("pull-request", pullRequest),
    ...[...tickets].map((text) => claim("ticket", text)),
  ].flat();
  return claims.length > 0 ? [LEAD, ...claims].join("\n") : "";
}

function claim(label: string, text: string): string[] {
  const masked = maskSecrets(text.trim());
  return masked ? [fence(label, masked.length > MAX_LENGTH ? `${masked.slice(0, MAX_LENGTH)}…` : masked)] : [];
}
