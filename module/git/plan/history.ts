// Simulates the commands that add tags, or take in other commits.
import { literal } from "../../shell/word.ts";
import { git } from "../run.ts";
import { textOfFile } from "./file_text.ts";
import { moveHead, revision } from "./head.ts";
import { markContentUnknown, optionsOf, type Simulation } from "./simulation.ts";

export async function simulateTag(simulation: Simulation): Promise<void> {
  const { checkout, invocation, line } = simulation;
  const spec = "d|delete v|verify|l|list a|annotate s|sign u|local-user= m|message= F|file= cleanup=";
  const options = optionsOf(simulation, spec);
  const [name, target = literal("HEAD")] = options.operands;
  if (!name || options.has("verify")) return;
  if (options.has("delete")) {
    return options.operands.forEach(({ text }) => checkout.refs.move(`refs/tags/${text}`, null));
  }
  const commit = await revision(checkout, target);
  const file = options.value("file");
  const message = file ? [await textOfFile(file, invocation, line)] : options.values("message");
  let tag: string | undefined;
  if (commit && options.has("a", "s", "u", "m", "F")) {
    const header = `object ${commit}\ntype commit\ntag ${name.text.replace(/\s/g, "_")}\ntagger Harness <> 0 +0000`;
    const input = `${[header, ...message.map(({ text }) => text)].join("\n\n")}\n`;
    tag = await git(checkout.repository.gitDir, ["hash-object", "-t", "tag", "-w", "--stdin"], { input });
  }
  checkout.refs.move(`refs/tags/${name.text}`, { commit, tag });
}

/**
 * `git pull`, `merge` and `rebase`. Taking in a remote's commits adds nothing that the remote lacks, so what is outgoing
 * now is judged in place of the result.
 */
export async function simulateIntegration(simulation: Simulation): Promise<void> {
  const { checkout, call } = simulation;
  const options = optionsOf(simulation, "s|strategy= X|strategy-option= depth= m|message= r|rebase=?");
  const [first, second] = options.operands;
  markContentUnknown(simulation);
  checkout.integrates = true;
  if (call.command === "pull") {
    if (first) checkout.pulled.add(first.text);
    return;
  }
  const plain = options.given.every(({ name }) => /^(?:q|quiet|ff|ff-only|no-ff|no-edit|autostash)$/.test(name));
  const remote = first && /^refs\/remotes\/([^/]+)/.exec((await checkout.refs.find(first.text))?.name ?? "")?.[1];
  if (remote && plain && !second) checkout.pulled.add(remote);
  else if (call.command === "rebase" && second) checkout.refs.unknown = true;
  else moveHead(checkout, undefined);
}
