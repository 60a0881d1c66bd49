// Reads a command line, with the answers that the analyser needs from git and gh.
import { type Context, requireHook } from "../gate.ts";
import { gitFacts } from "../git/facts/mod.ts";
import { analyse } from "../shell/analyse.ts";
import type { Line, ShellContext } from "../shell/types.ts";

export interface CommandText extends Pick<ShellContext, "cwd" | "dialect"> {
  readonly command: string;
}

export async function readLine({ command, cwd, dialect }: CommandText, context: Context): Promise<Line> {
  const ghAliases = new Map<string, Promise<Map<string, string>>>();
  const line = await analyse(command, {
    cwd,
    dialect,
    mayBeZsh: true,
    home: context.home,
    tmpdir: context.tmpdir,
    repositoryRoot: async (dir) => (await context.findRepository(dir))?.root,
    isDirectory: async (path) => await gitFacts().kind(path) === "directory",
    readScript: (path) => gitFacts().text(path),
    trackedFiles: (dir) => gitFacts().listed({ dir }, []),
    gitAlias: async (dir, name) => (await import("../git/repository.ts")).readAlias(dir, name),
    ghAliases(env): Promise<Map<string, string>> {
      requireHook(context);
      return ghAliases.getOrInsertComputed(
        JSON.stringify([...env].map(([name, { text }]) => [name, text])),
        async () => (await import("../github/aliases.ts")).readAliases(env, context.deadline),
      );
    },
  });
  const callsApi = line.invocations.some(({ program, args }) => program === "gh" && args[0]?.text === "api");
  return callsApi ? await (await import("../github/api.ts")).withApiCommands(line) : line;
}
