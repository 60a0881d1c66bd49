// Shows a check, through git, the content that it is about: staged, on top of the commit that it follows.
import { shellQuote } from "../../core/text.ts";
import { namesIn } from "../../marker/files.ts";
import type { Store } from "../../marker/store.ts";

/** What git shows in the work tree or checkout at `root`. */
export interface GitView {
  readonly root: string;
  /** What the index holds. */
  readonly tree: string;
  /** A commit, or "" before the first one. */
  readonly head: string;
  /** The branch's full name, or "HEAD" for the current one. */
  readonly branch: string;
}

export interface GitWrapper extends Disposable {
  /** A script that puts the wrapper on PATH. */
  readonly setup: string;
  /** Whether the check has called git on its repository, and whether the wrapper could answer. */
  state(): "unused" | "used" | "failed";
}

export function wrapGit(view: GitView, store: Store): GitWrapper {
  const scratch = store.scratch();
  const variables = Object.entries({ ...view, dir: scratch.path, scripts: import.meta.dirname! })
    .map(([name, value]) => `${name}=${shellQuote(value)}`);
  const wrapper = `#!/bin/sh\n${variables.join(" ")}\n. "$scripts/git_wrapper.sh"\n`;
  Deno.writeTextFileSync(`${scratch.path}/git`, wrapper, { mode: 0o700 });
  const dir = shellQuote(scratch.path);
  // PATH has no way to hold a colon, so there the private git dir is named for every git that the check runs.
  const use = scratch.path.includes(":")
    ? `${dir}/git rev-parse && export GIT_DIR=${dir}/ready GIT_WORK_TREE=${shellQuote(view.root)}`
    : `PATH=${dir}:$PATH`;
  return {
    setup: `command -v git >${dir}/real; ${use}`,
    state() {
      const names = namesIn(scratch.path);
      return names.includes("failed") ? "failed" : names.includes("ready") ? "used" : "unused";
    },
    [Symbol.dispose]: scratch[Symbol.dispose],
  };
}
