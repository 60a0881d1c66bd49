// What the shell module and the guard need to know of a context.
import { gitFacts } from "../git/facts.ts";
import type { GuardContext } from "../guard/types.ts";
import { analyse } from "../shell/analyse.ts";
import type { Line, ShellContext } from "../shell/types.ts";
import type { Context } from "./context.ts";
import { guardPlaces } from "./guard_places.ts";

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

export function guardContext(context: Context, project: string): GuardContext {
  return { ...guardPlaces(context, project), policy: context.policy.guard, facts: gitFacts() };
}
