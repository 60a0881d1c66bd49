// The calls of gh that open a pull request, mark one ready or merge one.
import type { Invocation, Line, Word } from "../../shell/types.ts";
import { literal } from "../../shell/word.ts";
import type { PlannedPullRequest } from "../outgoing.ts";
import type { Checkout } from "./checkout.ts";
import { textOfFile } from "./file_text.ts";
import { type GhCall, parseGh } from "./gh.ts";
import { branchName, withPrinted } from "./head.ts";
import { NO_TRANSFER, transferOf, UNKNOWN_TRANSFER } from "./updates.ts";

type PullRequestCall = GhCall & Pick<PlannedPullRequest, "verb">;

export function pullRequestCall(invocation: Invocation): PullRequestCall | undefined {
  const call = parseGh(invocation);
  if (call?.noun !== "pr" || call.options.has("undo", "disable-auto")) return undefined;
  const { verb } = call;
  return verb === "create" || verb === "ready" || verb === "merge" ? { ...call, verb } : undefined;
}

export async function simulatePullRequest(
  invocation: Invocation,
  checkout: Checkout,
  line: Line,
): Promise<PlannedPullRequest | undefined> {
  const call = pullRequestCall(invocation);
  if (!call) return undefined;
  const { verb, options } = call;
  const { repository, refs } = checkout;
  const given = verb === "create" ? options.value("head") : selectorIn(options.operands[0]);
  // `gh api` puts the current branch in for `{branch}`.
  const named = given?.text === "{branch}" && checkout.branch ? literal(branchName(checkout.branch)) : given;
  const [selector, base] = [named, options.value("base")].map((word) => word && withPrinted(word, checkout));
  const repo = options.value("repo") ?? invocation.env.get("GH_REPO");
  const head = refs.unknown ? undefined : checkout.head;
  // Without `--head`, `gh pr create` offers to push the commits that no remote has.
  const transfer = verb !== "create" || selector
    ? NO_TRANSFER
    : head
    ? await transferOf(repository, [{ ref: "HEAD", tip: head }], { remotes: ["*"] })
    : UNKNOWN_TRANSFER;
  return {
    kind: "pr",
    repository,
    verb,
    selector: selector?.text,
    ...options.has("node-id") && given === options.operands[0] && { byNodeId: true },
    ...verb === "create" && await descriptionOf(call, invocation, line),
    base: base?.text,
    repo: repo?.text,
    head,
    ...transfer,
    ...[selector, base, repo].some((word) => word?.known === false) && { nameUnknown: true },
  };
}

async function descriptionOf({ options }: GhCall, gh: Invocation, line: Line): Promise<{ description?: string }> {
  const file = options.value("body-file");
  const body = file ? await textOfFile(file, gh, line).catch(() => undefined) : options.value("body");
  const description = `${options.value("title")?.text ?? ""}\n\n${body?.text ?? ""}`.trim();
  return description ? { description } : {};
}

/** The output of `gh pr view SELECTOR` names the pull request that its selector does, and `gh pr create`'s the new one. */
function selectorIn(word: Word | undefined): Word | undefined {
  const output = word?.outputs?.find(({ source }) => source === word.text);
  const call = output && parseGh(output.listedBy);
  if (call?.noun !== "pr" || call.options.has("repo")) return word;
  return call.verb === "view" ? call.options.operands[0] : call.verb === "create" ? undefined : word;
}
