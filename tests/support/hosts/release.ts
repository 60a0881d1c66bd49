// A copy of this checkout as a user would get it, to install from, change and delete.

import { readTree, writeTree } from "../../../module/hosts/shared/tree.ts";
import { PLUGIN_ROOT, Repo, type Sandbox } from "../sandbox.ts";

/** A git repository at `$HOME/<name>` that holds the checkout's files as they are now. */
export async function cloneHarness(box: Sandbox, name: string = "clone"): Promise<Repo> {
  const clone = new Repo(box, `${box.home}/${name}`);
  writeTree(
    clone.root,
    readTree(PLUGIN_ROOT, (path) => !/^(?:\.git|tests\/fixtures|\.claude-plugin\/types)$/.test(path)),
  );
  await clone.git("init", "-q");
  await clone.commit({}, "Release");
  return clone;
}

/** Tags the clone, and gives an https URL at which git in the sandbox finds it. */
export async function publish(clone: Repo, tag: string): Promise<string> {
  const url = "https://git.example.com/tools/harness.git";
  await clone.git("tag", tag);
  await clone.git("config", "--global", `url.file://${clone.root}.insteadOf`, url);
  return url;
}
