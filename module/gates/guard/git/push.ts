// Pushes that rewrite or delete what a remote has, or that go round a pull request.
import { resolve } from "../../../core/paths.ts";
import { excerpt } from "../../../core/text.ts";
import { isBranching, simulateBranching } from "../../../git/plan/branching.ts";
import { type Destination, type ResolvedPush, resolvePush } from "../../../git/plan/destinations.ts";
import { branchName, type HeadState, readHead } from "../../../git/plan/head.ts";
import { Refs } from "../../../git/plan/refs.ts";
import { placeOf } from "../../../shell/place.ts";
import type { Invocation } from "../../../shell/types.ts";
import { earlier } from "../earlier.ts";
import type { Call, Finding } from "../types.ts";
import { zoneOf } from "../zones.ts";
import {
  DELETE_BRANCH,
  DIRECT,
  FORCE,
  FORCE_PROTECTED,
  isProtected,
  MAYBE_DIRECT,
  MIRROR,
  pushTarget,
  UNKNOWN_DESTINATION,
} from "./push_rules.ts";
import { type GitSite, isScratch, siteOf } from "./site.ts";

export async function judge(call: Call): Promise<Finding[]> {
  const site = siteOf(call);
  if (!site) return [];
  const state = await stateBefore(site);
  const findings: Finding[] = [];
  for (const push of await resolvePush(site, state)) {
    const found = await judgePush(push, site, state);
    if (found.length > 0 && !await isScratchRemote(push, site)) findings.push(...found);
  }
  return findings;
}

/** The branches and settings that the push meets, after what the line runs first. */
async function stateBefore(site: GitSite): Promise<HeadState> {
  const refs = new Refs(site.context.facts, site.place);
  const [state] = await Promise.all([readHead(refs), refs.config(), refs.isReadable()]);
  for (const before of earlier(site)) {
    const isPush = before.git?.command === "push";
    if (!isPush && !isBranching(before) || !await affects(before, site)) continue;
    await (isPush ? resolvePush(before, state) : simulateBranching(before, state));
  }
  return state;
}

/** Whether an earlier invocation works on the HEAD or the settings that the push uses. */
async function affects(before: Invocation, site: GitSite): Promise<boolean> {
  if (before.remote !== site.remote) return false;
  const [dir, own] = [placeOf(before), placeOf(site)];
  if (dir === own || before.git?.args.some(({ text }) => text === "--global")) return true;
  if (!dir || !own || site.remote) return false;
  const [theirs, ours] = await Promise.all([dir, own].map(site.context.facts.repository));
  const shared = /^(?:config|remote)$/.test(before.git?.command ?? "") ? "commonDir" : "gitDir";
  return ours !== undefined && theirs?.[shared] === ours[shared];
}

async function judgePush(push: ResolvedPush, site: GitSite, { refs }: HeadState): Promise<Finding[]> {
  // Without a remote, a bare `git push` sends nothing.
  const hasNoRemote = push.byDefault && push.remoteKnown && push.urls.length === 0 && await refs.isReadable();
  const findings: Finding[] = [];
  const direct: Finding[] = [];
  const refNames = push.destinations.map(({ ref }) => ref);
  const target = push.remoteKnown && push.destinations.every(({ known }) => known)
    ? pushTarget(push.remote, refNames)
    : undefined;
  for (const destination of push.destinations) {
    const destroys = destination.forced || destination.action === "delete";
    // A wildcard takes in branches with nothing new too, so direct.ts judges those once the commits are known.
    const isDirect = site.context.policy.require_pull_request && destination.action === "set" && !destination.matched;
    if (!destroys && !isDirect || hasNoRemote && !destination.matched) continue;
    if (!destination.ref.startsWith("refs/heads/") && !destination.ref.startsWith("refs/*")) continue;
    const name = branchName(destination.ref).replace(/^refs\//, "");
    if (!await isProtected(name, site.context, { place: site.place, remote: push.remote })) continue;
    if (destroys) findings.push({ ...findingFor(destination, name), target });
    const effect = `change the protected branch ${excerpt(name, 60)} without a pull request`;
    if (isDirect) direct.push(destination.known ? { rule: DIRECT, effect, target } : { rule: MAYBE_DIRECT });
  }
  const isCovered = findings.some(({ rule }) => !site.context.policy.off.includes(rule.id));
  if (push.overwrites && !isCovered) findings.push({ rule: FORCE, target });
  if (push.prunes) findings.push({ rule: MIRROR });
  return [...findings, ...direct];
}

function findingFor({ action, known }: Destination, name: string): Finding {
  const verb = action === "delete" ? "delete" : "rewrite";
  if (!known) {
    return { rule: UNKNOWN_DESTINATION, effect: `${verb} a branch on the remote that may be a protected one` };
  }
  const which = name.includes("*") ? "every branch, protected ones too," : `the protected branch ${excerpt(name, 60)}`;
  return { rule: action === "delete" ? DELETE_BRANCH : FORCE_PROTECTED, effect: `${verb} ${which} on the remote` };
}

/** A scratch clone can push to a real server, so it is the remote that must be scratch. */
async function isScratchRemote({ urls }: ResolvedPush, site: GitSite): Promise<boolean> {
  const { place, context } = site;
  if (!place || !await isScratch(site)) return false;
  if (urls.length === 0) {
    return earlier(site).some(({ git }) => git?.command === "init" && git.args.some(({ text }) => text === "--bare"));
  }
  return urls.map((url) => url.replace(/^file:\/\//, ""))
    .every((path) => !/^[^/]*[:$`]/.test(path) && zoneOf(resolve(place.dir, path), context) === "temp");
}
