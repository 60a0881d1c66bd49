// Judges deletions that are sent straight to an HTTP API, with `gh api`, curl and the like.

import { hasOperands, hasOption, splitArguments } from "../../shell/pattern.ts";
import { CLOUD_DELETE, DROP } from "./command_rules.ts";
import { DELETE_BRANCH, DELETE_REPOSITORY, FORCE, isProtected } from "./git/push_rules.ts";
import { isDryRun } from "./table.ts";
import type { Call, Finding } from "./types.ts";

const CLOUD_API =
  /^https:\/\/(?:api\.(?:cloudflare|digitalocean|heroku|vercel|netlify|stripe|linode|supabase)\.com|api\.hetzner\.cloud|[\w.-]+\.(?:googleapis|amazonaws)\.com|management\.azure\.com)\//;
/** An index of Elasticsearch or OpenSearch, or all of them; not one document. */
const SEARCH_INDEX = /^(?:https?:\/\/)?(?:[^/]*:9200|[^/]*(?:elastic|opensearch)[^/]*)\/[^/]+\/?$/;
/** Endpoints whose deletion loses nothing of value. */
const MINOR =
  /\/(?:comments|reactions|labels|assignees|requested_reviewers|reviews|caches|artifacts|subscription|lock)\b/;

async function judgeForge(endpoint: string, method: string, call: Call): Promise<Finding[]> {
  const branch = /\/git\/refs\/heads\/(.+)/.exec(endpoint)?.[1];
  if (branch !== undefined) {
    const forces = method === "patch" && call.args.some(({ text }) => /^force=true$/.test(text));
    if ((method !== "delete" && !forces) || !await isProtected(branch, call.context)) return [];
    return [{ rule: forces ? FORCE : DELETE_BRANCH }];
  }
  if (method !== "delete" || MINOR.test(endpoint)) return [];
  const isRepository = /^(?:repos\/[^/]+\/[^/]+|repos\/\$[^/]+|(?:orgs|projects|groups)\/[^/]+)\/?$/.test(endpoint);
  return [{ rule: isRepository ? DELETE_REPOSITORY : CLOUD_DELETE }];
}

export async function judge(call: Call): Promise<Finding[]> {
  const split = splitArguments(call.args);
  if (isDryRun(split)) return [];
  const isCli = call.program === "gh" || call.program === "glab";
  if (isCli && hasOperands(split, ["repo|project", "delete"])) {
    return hasOperands(split, ["repo"]) || call.program === "glab" ? [{ rule: DELETE_REPOSITORY }] : [];
  }
  if (isCli && !hasOperands(split, ["api"])) return [];
  const method = ["delete", "patch"].find((name) =>
    hasOption(split, `-X|--method|--request=${name}`) || hasOperands(split, [name])
  );
  const findings: Finding[] = [];
  for (const { text } of method ? call.args : []) {
    const url = text.slice(0, 2000).split("?")[0];
    const endpoint = /^https:\/\/(?:api\.github\.com|gitlab\.com\/api\/v4)\/(.*)/.exec(url)?.[1] ??
      (isCli ? /^\/?((?:repos|orgs|projects|groups|user)\/.*)/.exec(url)?.[1] : undefined);
    if (endpoint !== undefined) findings.push(...await judgeForge(endpoint, method ?? "", call));
    else if (method === "delete" && CLOUD_API.test(url)) findings.push({ rule: CLOUD_DELETE });
    else if (method === "delete" && SEARCH_INDEX.test(url)) findings.push({ rule: DROP });
  }
  return findings;
}
