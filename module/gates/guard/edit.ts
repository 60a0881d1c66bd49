// Protects the files that could switch the gates off: the policy, the store, the plugin and the hooks' settings.

import { combine, type Decision } from "../../core/decision.ts";
import { basename, dirname, isWithin } from "../../core/paths.ts";
import { excerpt } from "../../core/text.ts";
import type { GuardPlaces, Rule } from "./types.ts";
import { zoneOf } from "./zones.ts";

const ASK = "Tell the user what you want to change, and why.";

export const EDIT_RULES = {
  policy: { id: "harness.policy", verdict: "confirm", summary: "change the project's policy file", next: ASK },
  markers: {
    id: "harness.markers",
    verdict: "confirm",
    summary: "change the records of which gates have passed",
    next: "Only Harness writes them. Pass the gate instead.",
  },
  plugin: { id: "harness.plugin", verdict: "confirm", summary: "change the installed plugin or its data", next: ASK },
  gitHooks: { id: "harness.git-hooks", verdict: "confirm", summary: "change git's own hooks", next: ASK },
  settings: { id: "harness.settings", verdict: "confirm", summary: "change a host's hook settings", next: ASK },
} as const satisfies Record<string, Rule>;

const SETTINGS = [
  /\/\.claude\/(?:settings(?:\.local)?\.json|plugins\/installed_plugins\.json)$/,
  /\/\.codex\/(?:hooks\.json|(?:managed_)?config\.toml)$/,
  /\/\.copilot\/(?:(?:settings|config)\.json$|hooks\/)|\/\.github\/(?:copilot\/settings(?:\.local)?|hooks\/[^/]+)\.json$/,
  /\/\.gemini\/(?:settings\.json$|extensions\/(?:harness(?:\/|$)|extension-enablement\.json$))/,
  /^(?:\/private)?\/etc\/(?:claude-code|codex|github-copilot|gemini-cli)(?:\/|$)/,
  /^\/library\/application support\/(?:claudecode|githubcopilot|geminicli)(?:\/|$)/,
];
const HOST_FILE = /^(?:settings(?:\.local)?\.json|hooks\.json|(?:managed_)?config\.toml)$/;

/** The rule that protects `path`, if any. Case is ignored, as it is on macOS. */
export function protectionOf(path: string, context: GuardPlaces): Rule | undefined {
  const { project, commonDir, pluginRoot, dataDir, hostDirs } = context;
  const lower = path.toLowerCase();
  const isIn = (dir: string | undefined): boolean => dir !== undefined && isWithin(dir.toLowerCase(), lower);
  if (isIn(commonDir && `${commonDir}/harness`)) return EDIT_RULES.markers;
  if (isIn(commonDir && `${commonDir}/hooks`)) return lower.endsWith(".sample") ? undefined : EDIT_RULES.gitHooks;
  if (lower === `${project.toLowerCase()}/harness.yaml`) return EDIT_RULES.policy;
  // Whoever runs the plugin from the checkout that they work in means to edit it.
  if (isIn(dataDir) || (isIn(pluginRoot) && pluginRoot !== project)) return EDIT_RULES.plugin;
  if (hostDirs?.includes(dirname(path)) && HOST_FILE.test(basename(lower))) return EDIT_RULES.settings;

  const zone = zoneOf(path, context);
  if (zone === "temp" && dirname(dirname(path)) !== project) return undefined;
  if (SETTINGS.some((pattern) => pattern.test(lower))) return EDIT_RULES.settings;
  if (/\/\.git\/harness(?:\/|$)/.test(lower)) return EDIT_RULES.markers;
  if (/\/\.git\/(?:modules\/.+\/)?hooks(?:\/|$)/.test(lower)) return EDIT_RULES.gitHooks;
  return zone === "outside" && basename(lower) === "harness.yaml" ? EDIT_RULES.policy : undefined;
}

/** The guard's decision on an edit of these absolute, normalised paths. */
export function guardEdit(paths: readonly string[], context: GuardPlaces): Decision {
  const byRule = new Map(paths.map((path) => [protectionOf(path, context), path]));
  return combine([...byRule].flatMap(([rule, path]) => {
    if (!rule) return [];
    const reason = `editing ${excerpt(path, 200)} would ${rule.summary}`;
    return { kind: rule.verdict, rule: rule.id, reason, next: rule.next };
  }));
}
