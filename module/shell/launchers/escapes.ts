// Programs whose own command language can run a shell command, as psql's `\!` does.

import { each } from "../options.ts";
import type { Launcher } from "../program.ts";
import type { Launchers } from "./wrappers.ts";

/** `pattern` finds a script, as its first group, in an argument or else in the input. */
function escape(pattern: RegExp, readsInput: boolean = false): Launcher {
  return ({ args, step }) =>
    [...args.map((word) => word.text), readsInput ? step.frame.stdin ?? "" : ""]
      .flatMap((text) => [...text.matchAll(pattern)])
      .map(([, source]) => ({ kind: "script", source, stdin: "", doesOwnWork: true }));
}

export const LAUNCHERS: Launchers = {
  sed: escape(/^(?:[\d$,]*|\/[^/]*\/)e (.+)/g),
  tar: escape(/^--(?:checkpoint-action=exec|to-command)=(.+)/gs),
  ...each("vi vim nvim ex", escape(/^\+?:?(?:silent )?!(.+)/g)),
  sqlite3: escape(/^\.(?:shell|system) (.+)/gm, true),
  psql: escape(/^\\! (.+)/gm, true),
};
