import { resolve } from "../../../core/paths.ts";
import { type Options, parseOptions } from "../../../shell/options.ts";
import { excerpt } from "../../../core/text.ts";
import { earlier } from "../earlier.ts";
import type { Call, Finding } from "../types.ts";
import { zoneOf } from "../zones.ts";
import { DELETE_BRANCH, FORCE, FORCE_PROTECTED, isProtected, MIRROR } from "./push_rules.ts";
import { type GitSite, isScratch, setting, siteOf, switchedTo } from "./site.ts";

const SPEC = "h|help f|force force-with-lease=? force-if-includes n|dry-run d|delete mirror prune all|branches tags " +
  "follow-tags u|set-upstream o|push-option= repo= receive-pack|exec= recurse-submodules= signed=? no-verify porcelain progress";

/** The branch that is checked out by the time of the push, as far as the line shows. */
async function currentBranch(site: GitSite): Promise<string | undefined> {
  const { place, context } = site;
  const switched = switchedTo(site);
  if (switched) return switched.text;
  return (place && await context.facts.refName(place, "HEAD"))?.replace(/^refs\/heads\//, "");
}

/** What a push that names no refs is configured to send. */
async function configuredRefspecs(
  site: GitSite,
  remote: string,
  branch: string | undefined,
): Promise<readonly string[]> {
  const [refspecs, mode, upstream, urls] = await Promise.all(
    [`remote.${remote}.push`, "push.default", `branch.${branch}.merge`, `remote.${remote}.url`].map((key) =>
      setting(site, key)
    ),
  );
  if (refspecs.length > 0) return refspecs;
  if (mode.at(-1) === "matching") return ["*"];
  if (/^(?:upstream|tracking)$/.test(mode.at(-1) ?? "")) return upstream.map((ref) => `HEAD:${ref}`);
  return urls.length > 0 || /[:/]/.test(remote) ? ["HEAD"] : [];
}

async function remoteOf(site: GitSite, options: Options, branch: string | undefined): Promise<string> {
  const named = options.operands[0] ?? options.value("repo");
  if (named) return named.text;
  const keys = [`branch.${branch}.pushremote`, "remote.pushdefault", `branch.${branch}.remote`];
  return (await Promise.all(keys.map((key) => setting(site, key)))).flat()[0] ?? "origin";
}

/** A scratch clone can push to a real server, so it is the remote that must be scratch. */
async function isScratchRemote(site: GitSite, remote: string): Promise<boolean> {
  if (!site.place || !await isScratch(site)) return false;
  const url = ((await setting(site, `remote.${remote}.url`)).at(-1) ?? remote).replace(/^file:\/\//, "");
  if (/^[./]/.test(url)) return zoneOf(resolve(site.place.dir, url), site.context) === "temp";
  return url === remote &&
    earlier(site).some(({ git }) => git?.command === "init" && git.args.some(({ text }) => text === "--bare"));
}

export async function judge(call: Call): Promise<Finding[]> {
  const site = siteOf(call);
  if (!site) return [];
  const options = parseOptions(site.git.args, SPEC, { negation: true });
  if (options.has("help", "dry-run")) return [];
  const named = options.operands.slice(1).map(({ text }) => text);
  const isForced = options.has("force", "force-with-lease");
  const isPlain = !isForced && !options.has("delete", "mirror", "prune") && !named.some((text) => /^[+:]/.test(text));
  if (isPlain && named.length > 0) return [];

  const branch = await currentBranch(site);
  const remote = await remoteOf(site, options, branch);
  let refspecs: readonly string[] = options.has("all") ? ["*"] : named;
  if (refspecs.length === 0 && !options.has("tags")) refspecs = await configuredRefspecs(site, remote, branch);

  const findings: Finding[] = [];
  for (const refspec of refspecs) {
    const [source, destination = source] = refspec.replace(/^\+/, "").split(":");
    const deletes = options.has("delete") || (source === "" && destination !== "");
    const forces = isForced || refspec.startsWith("+");
    if (!deletes && !forces) continue;
    // `$(git branch --show-current)` is the usual way to spell the current branch.
    const isCurrent = /^(?:HEAD|@)$|--show-current|--abbrev-ref/.test(destination);
    const name = isCurrent ? branch : destination.replace(/^(?:refs\/)?heads\//, "") || "*";
    if (name && await isProtected(name, site.context, site.place && { place: site.place, remote })) {
      const which = name.includes("*")
        ? "every branch, protected ones too,"
        : `the protected branch ${excerpt(name, 60)}`;
      findings.push({
        rule: deletes ? DELETE_BRANCH : FORCE_PROTECTED,
        effect: `${deletes ? "delete" : "rewrite"} ${which} on the remote`,
      });
    }
  }
  const isCovered = findings.some(({ rule }) => !site.context.policy.off.includes(rule.id));
  if (!isCovered && (options.has("force") || refspecs.some((refspec) => refspec.startsWith("+")))) {
    findings.push({ rule: FORCE });
  }
  const prunes = options.has("prune") && (named.length === 0 || named.some((refspec) => refspec.includes("*")));
  if (
    options.has("mirror") || prunes ||
    (named.length === 0 && (await setting(site, `remote.${remote}.mirror`)).at(-1) === "true")
  ) {
    findings.push({ rule: MIRROR });
  }
  return findings.length > 0 && await isScratchRemote(site, remote) ? [] : findings;
}
