// The files of the extension that setup writes for Gemini CLI. Its hooks run the shared copy of the plugin.
import manifest from "../../../deno.json" with { type: "json" };
import type { HookEvent } from "../../core/event.ts";
import { commandLine, hooksOf } from "../hook_table.ts";
import { jsonText, textFile, type Tree } from "../shared/tree.ts";
import { gemini } from "./mod.ts";
import { respell } from "./output.ts";

export const EVENT_NAMES: Partial<Record<HookEvent, string>> = {
  SessionStart: "SessionStart",
  UserPromptSubmit: "BeforeAgent",
  PreToolUse: "BeforeTool",
  PostToolUse: "AfterTool",
  Stop: "AfterAgent",
};

interface Handler {
  readonly type: "command";
  readonly name: string;
  readonly command: string;
  readonly env: Readonly<Record<string, string>>;
  /** In milliseconds. */
  readonly timeout: number;
}

export type Hooks = Record<string, { readonly matcher?: string; readonly hooks: readonly Handler[] }[]>;

/**
 * Of hooks with the same name and command, Gemini runs only one, and prefers that in its settings. The command line
 * therefore lies in a variable: a managed rollout then takes the extension's place, whatever their folders and versions.
 */
export function hooksFor(pluginRoot: string): Hooks {
  const hooks: Hooks = {};
  for (const [name, { event, tool, timeout }] of hooksOf(gemini)) {
    const env = { HARNESS_HOOK: commandLine(name, gemini.name, pluginRoot) };
    const command = 'eval "$HARNESS_HOOK"';
    const handler: Handler = { type: "command", name: `harness-${name}`, command, env, timeout: timeout * 1000 };
    (hooks[EVENT_NAMES[event]!] ??= []).push({ matcher: tool && gemini.tools[tool], hooks: [handler] });
  }
  return hooks;
}

const ON_AGENTS = `
In Gemini CLI, start an agent with \`invoke_agent\`. Its \`agent_name\` is the agent's type, with "-" in place of ":".
`;

/** `plugin` holds the files that lie at `pluginRoot`. */
export function extensionFor(pluginRoot: string, plugin: Tree): Tree {
  const tree: Tree = new Map([
    ["gemini-extension.json", textFile(jsonText({ name: "harness", version: manifest.version }))],
    ["hooks/hooks.json", textFile(jsonText({ hooks: hooksFor(pluginRoot) }))],
  ]);
  for (const [path, { bytes }] of plugin) {
    const isAgent = /^agents\/[^/]+\.md$/.test(path);
    if (!isAgent && !/^skills\/[^/]+\/SKILL\.md$/.test(path)) continue;
    const [, head, body] = /^---\n([^]*?)\n---\n([^]*)$/.exec(respell(new TextDecoder().decode(bytes)))!;
    const [name, description] = ["name", "description"].map((key) => new RegExp(`^${key}: (.*)$`, "m").exec(head)![1]);
    // Gemini refuses an agent with a key or a tool that it does not know. All of the plugin's agents only read.
    const tools = isAgent ? "tools: [read_file, grep_search, glob, list_directory]\n" : "";
    const more = !isAgent && /\bagent\b/i.test(body) ? ON_AGENTS : "";
    tree.set(path, textFile(`---\nname: harness-${name}\ndescription: ${description}\n${tools}---\n${body}${more}`));
  }
  return tree;
}
