// Reads a command line, with the answers that the analyser needs from git.
import { gitFacts } from "../git/facts/mod.ts";
import { analyse } from "../shell/analyse.ts";
import type { Line, ShellContext } from "../shell/types.ts";
import type { Context } from "../gate.ts";

export interface CommandText extends Pick<ShellContext, "cwd" | "dialect"> {
  readonly command: string;
}

export function readLine({ command, cwd, dialect }: CommandText, context: Context): Promise<Line> {
  return analyse(command, {
    cwd,
    dialect,
    home: context.home,
    tmpdir: context.tmpdir,
    repositoryRoot: async (dir) => (await context.findRepository(dir))?.root,
    isDirectory: async (path) => await gitFacts().kind(path) === "directory",
    async gitAlias(dir, name): Promise<string | undefined> {
      const { tryGit } = await import("../git/run.ts");
      return await tryGit((await context.findRepository(dir))?.root ?? "/", ["config", "--get", `alias.${name}`]);
    },
  });
}
