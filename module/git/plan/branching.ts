// The commands that move refs or change where a push goes.
import { configKey } from "../../shell/git.ts";
import type { Word } from "../../shell/types.ts";
import { literal } from "../../shell/word.ts";
import { git } from "../run.ts";
import { type Checkout, moveHead, revision } from "./checkout.ts";
import { loseContent, optionsOf, type Step } from "./step.ts";
import { textOfFile } from "./written.ts";

const HEAD = literal("HEAD");

/** `git checkout` and `git switch`. */
export async function playSwitch(step: Step): Promise<void> {
  const { checkout, call } = step;
  const creates = call.command === "switch" ? "b|c|C|create|force-create=" : "b|B=";
  const options = optionsOf(step, `${creates} orphan= d|detach f|force|discard-changes p|patch conflict= t|track=?`);
  const [first] = options.operands;
  const created = options.value("b") ?? options.value("orphan");
  if (created) {
    // The name is only a label, so one that is made at run time will do.
    const start = first ? await revision(checkout, first) : checkout.head;
    if (first && start !== checkout.head) loseContent(step);
    checkout.branch = `refs/heads/${created.text}`;
    if (options.has("orphan")) {
      Object.assign(checkout, { head: undefined, base: undefined, headLost: false });
      if (call.command === "switch") loseContent(step);
    } else if (first || start || checkout.headLost) moveHead(checkout, start);
    return;
  }
  const restores = call.command === "checkout" &&
    (options.has("p") || options.operands.length > Math.min(1, options.dashDash ?? 1));
  if (restores && options.dashDash === 0) return;
  if (restores) return loseContent(step);

  const target = first ? await switchTarget(checkout, first) : { commit: checkout.head, branch: checkout.branch };
  if (target.commit !== checkout.head || options.has("f")) loseContent(step);
  const isPath = first?.known && !target.commit && !target.branch && call.command === "checkout";
  if (isPath) return;
  checkout.branch = options.has("detach") ? undefined : target.branch;
  moveHead(checkout, target.commit);
}

async function switchTarget(checkout: Checkout, word: Word): Promise<{ commit?: string; branch?: string }> {
  if (word.text === "-") {
    checkout.refs.lost = true;
    return {};
  }
  const refs = await checkout.refs.all();
  const branch = `refs/heads/${word.text}`;
  if (refs.has(branch)) return { branch, commit: refs.get(branch)!.commit };
  const commit = await revision(checkout, word);
  const tracked = [...refs].find(([name]) => name.replace(/^refs\/remotes\/[^/]+\//, "") === word.text);
  return commit || !tracked ? { commit } : { branch, commit: tracked[1].commit };
}

export async function playBranch(step: Step): Promise<void> {
  const { checkout } = step;
  const options = optionsOf(step, "d|D|delete m|M|move c|C|copy u|set-upstream-to= unset-upstream t|track=?");
  const names = options.operands.map(({ text }) => `refs/heads/${text}`);
  const upstream = options.value("u");
  if (upstream) {
    const [remote, ...rest] = upstream.text.split("/");
    const branch = (names[0] ?? checkout.branch ?? "").slice("refs/heads/".length);
    checkout.refs.configure(`branch.${branch}.remote`, remote);
    checkout.refs.configure(`branch.${branch}.merge`, `refs/heads/${rest.join("/")}`);
  } else if (options.has("delete")) { for (const name of names) checkout.refs.move(name, null); }
  else if (options.has("move", "copy") && names.length > 0) {
    const from = names.length > 1 ? names[0] : checkout.branch ?? "";
    const ref = (await checkout.refs.all()).get(from);
    if (options.has("move")) checkout.refs.move(from, null);
    if (ref) checkout.refs.move(names.at(-1)!, ref);
    if (options.has("move") && from === checkout.branch) checkout.branch = names.at(-1);
  } else if (names.length > 0 && !options.has("unset-upstream")) {
    checkout.refs.move(names[0], { commit: await revision(checkout, options.operands[1] ?? HEAD) });
  }
}

export async function playTag(step: Step): Promise<void> {
  const { checkout } = step;
  const options = optionsOf(step, "d|delete v|verify a|annotate s|sign u|local-user= m|message= F|file= cleanup=");
  const [name, target = HEAD] = options.operands;
  if (!name || options.has("verify")) return;
  if (options.has("delete")) {
    return options.operands.forEach(({ text }) => checkout.refs.move(`refs/tags/${text}`, null));
  }
  const commit = await revision(checkout, target);
  const file = options.value("file");
  const message = file ? [await textOfFile(file, step.invocation, step.line)] : options.values("message");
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
export async function playIntegration(step: Step): Promise<void> {
  const { checkout, call } = step;
  const options = optionsOf(step, "s|strategy= X|strategy-option= depth= m|message= r|rebase=?");
  const [first, second] = options.operands;
  loseContent(step);
  checkout.integrates = true;
  if (call.command === "pull") {
    if (first) checkout.pulled.add(first.text);
    return;
  }
  const plain = options.given.every(({ name }) => /^(?:q|quiet|ff|ff-only|no-ff|no-edit|autostash)$/.test(name));
  const remote = first && /^refs\/remotes\/([^/]+)/.exec((await checkout.refs.find(first.text))?.name ?? "")?.[1];
  if (remote && plain && !second) checkout.pulled.add(remote);
  else if (call.command === "rebase" && second) checkout.refs.lost = true;
  else moveHead(checkout, undefined);
}

export function playConfig(step: Step): void {
  const words = optionsOf(step, "f|file= type=").operands.map(({ text }) => text);
  const [key, value] = words[0] === "set" ? words.slice(1) : words;
  if (value === undefined) return;
  step.checkout.refs.configure(configKey(key), value);
}

export function playRemote(step: Step): void {
  const [verb, name, url] = optionsOf(step, "t|track= m|master=").operands.map(({ text }) => text);
  if (verb === "add" && url) step.checkout.refs.configure(`remote.${name}.url`, url);
}
