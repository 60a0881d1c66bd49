// Finds the files that define agents and skills.
import type { RepositoryContext } from "../../gate.ts";
import { readContextFiles } from "../../policy/context_files.ts";
import { readWorkFile } from "../../git/worktree.ts";
import { maskSecrets } from "../../scan/mask.ts";
import { BUILT_IN_AGENTS } from "./resolve.ts";

/** The plugin's skills that describe a gate's work. */
const GATE_SKILLS = ["report", "review-board"];

export interface Instructions {
  /** Absolute. */
  readonly path: string;
  /** Without its front matter. */
  readonly text: string;
  readonly builtIn: boolean;
}

/** `agent` is a `Member`'s. Another plugin's agent (`plugin:name`) has no file that Harness can find. */
export async function locateAgent(agent: string, context: RepositoryContext): Promise<Instructions | undefined> {
  if (BUILT_IN_AGENTS.has(agent)) return fromPlugin(`agents/${agent.slice("harness:".length)}.md`, context);
  return await firstOf([`.claude/agents/${agent}.md`], context);
}

/** The project's skill of this name, or else the user's or the plugin's. A gate need not have one. */
export async function locateSkill(skill: string, context: RepositoryContext): Promise<Instructions | undefined> {
  const places = [".claude", ".agents", ".codex"].map((dir) => `${dir}/skills/${skill}/SKILL.md`);
  const name = skill.replace(/^harness:/, "");
  return await firstOf([...places, `.claude/commands/${skill}.md`], context) ??
    (GATE_SKILLS.includes(name) ? fromPlugin(`skills/${name}/SKILL.md`, context) : undefined);
}

function fromPlugin(name: string, { pluginRoot }: RepositoryContext): Instructions {
  const path = `${pluginRoot}/${name}`;
  return { path, text: bodyOf(Deno.readTextFileSync(path)), builtIn: true };
}

/** The first of these files that the project has, or else the first in the home folder. */
async function firstOf(
  names: readonly string[],
  { repository, home }: RepositoryContext,
): Promise<Instructions | undefined> {
  for (const file of await readContextFiles(repository.root, names)) {
    if (file.kind === "text") {
      return { path: `${repository.root}/${file.path}`, text: bodyOf(file.text), builtIn: false };
    }
    if (!file.problem.endsWith("no such file")) throw new Error(file.problem);
  }
  const texts = await Promise.all(names.map((name) => readWorkFile(home, name)));
  const found = texts.findIndex((text) => text !== undefined);
  return found < 0
    ? undefined
    : { path: `${home}/${names[found]}`, text: bodyOf(maskSecrets(texts[found]!)), builtIn: false };
}

function bodyOf(markdown: string): string {
  return markdown.replaceAll("\r\n", "\n").replace(/^---[ \t]*\n(?:.*\n)*?---[ \t]*(?:\n|$)/, "").trim();
}
