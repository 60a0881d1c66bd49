// Simulates the commands that change the current branch, the branches or the settings that direct a push.
import { configKey } from "../../shell/git.ts";
import { type Options, parseOptions } from "../../shell/options.ts";
import type { GitCall, Invocation, Word } from "../../shell/types.ts";
import { literal } from "../../shell/word.ts";
import { setting } from "../config.ts";
import { branchName, type HeadState, moveHead, revision, withPrinted } from "./head.ts";

/** What a command does to the files, where that matters to a later commit. */
type Effect = "changes-files" | undefined;
type Simulator = (call: GitCall, state: HeadState) => Promise<Effect | void>;

interface SwitchTarget {
  readonly commit?: string;
  readonly branch?: string;
  readonly branchUnknown?: boolean;
}

const SIMULATORS: ReadonlyMap<string, Simulator> = new Map(Object.entries({
  checkout: simulateSwitch,
  switch: simulateSwitch,
  branch: simulateBranch,
  rebase: simulateRebase,
  config: simulateConfig,
  remote: simulateRemote,
}));
const PRINTS_BRANCH =
  /^(?:branch --show-current|rev-parse --abbrev-ref (?:HEAD|@)|symbolic-ref (?:(?:-q|--quiet|--short) )*HEAD(?: --short)?)$/;
const PRINTS_COMMIT = /^rev-parse (?:--short |--verify )?(?:HEAD|@)$/;
const TRACKING = "t|track=? no-track";

/** Whether `simulateBranching` has anything to do for the invocation. */
export function isBranching(invocation: Invocation): boolean {
  return SIMULATORS.has(invocation.git?.command ?? "") || switchesBlindly(invocation) || printsHead(invocation);
}

export function printsHead(invocation: Invocation): boolean {
  return [PRINTS_BRANCH, PRINTS_COMMIT].some((pattern) => pattern.test(gitWords(invocation)));
}

function gitWords({ git }: Invocation): string {
  return git ? [git.command, ...git.args.slice(0, 5).map(({ text }) => text)].join(" ") : "";
}

/** Applies the invocation to `state`. */
export async function simulateBranching(invocation: Invocation, state: HeadState): Promise<Effect> {
  const { git } = invocation;
  if (printsHead(invocation)) {
    const detached = git?.command === "rev-parse" ? "HEAD" : "";
    const branch = state.branchUnknown ? undefined : branchName(state.branch ?? detached);
    const output = PRINTS_COMMIT.test(gitWords(invocation)) ? state.head : branch;
    if (output !== undefined) state.printed.set(invocation, output);
  }
  if (switchesBlindly(invocation)) switchTo(state, { branchUnknown: true });
  return git && await SIMULATORS.get(git.command)?.(git, state) || undefined;
}

/** Whether the invocation changes the current branch in a way that is not simulated. */
function switchesBlindly({ git, program, args }: Invocation): boolean {
  const words = (git?.args ?? args).map(({ text }) => text).filter((text) => !text.startsWith("-"));
  return /^(?:gh pr checkout|stash branch|symbolic-ref HEAD \S)/.test([git?.command ?? program, ...words].join(" "));
}

function optionsOf({ args }: GitCall, spec: string): Options {
  return parseOptions(args, spec, { negation: true });
}

function switchTo(state: HeadState, { branch, branchUnknown = false, commit }: SwitchTarget): void {
  state.previous = { branch: state.branch, branchUnknown: state.branchUnknown };
  Object.assign(state, { branch, branchUnknown });
  moveHead(state, commit);
}

/** `git checkout` and `git switch`. */
async function simulateSwitch(call: GitCall, state: HeadState): Promise<Effect> {
  const isSwitch = call.command === "switch";
  const creates = isSwitch ? "b|c|create= B|C|force-create=" : "b= B=";
  const options = optionsOf(call, `${creates} orphan= d|detach f|force|discard-changes p|patch conflict= ${TRACKING}`);
  const first = options.operands.at(0) && withPrinted(options.operands[0], state);
  const { head } = state;
  const created = options.value("b") ?? options.value("B") ?? options.value("orphan") ??
    (first && options.has("track")
      ? { ...first, text: first.text.replace(/^(?:(?:refs\/)?remotes\/)?[^/]*\//, "") }
      : undefined);
  if (created) {
    const commit = first ? await revision(state, first) : head;
    const isUnborn = options.has("orphan") || !first && !head && !state.headUnknown;
    await setUpTracking(created.text, first, { options, state });
    // A name that is made at run time will do as a label, unless it may be that of an existing branch.
    const branchUnknown = !created.known && !created.prefix && !options.has("b", "orphan");
    switchTo(state, branchUnknown ? { branchUnknown, commit } : { branch: `refs/heads/${created.text}`, commit });
    if (isUnborn) {
      Object.assign(state, { head: undefined, base: undefined, headUnknown: false });
      if (state.branch) state.refs.move(state.branch, null);
    }
    return commit !== head || isSwitch && options.has("orphan") ? "changes-files" : undefined;
  }
  const restores = !isSwitch && (options.has("p") || options.operands.length > Math.min(1, options.dashDash ?? 1));
  if (restores) return options.dashDash === 0 ? undefined : "changes-files";

  const target = first ? await switchTarget(first, state, isSwitch ? undefined : call.dir) : { commit: head };
  if (target && (first && first.text !== "HEAD" || options.has("detach"))) {
    switchTo(state, options.has("detach") ? { commit: target.commit } : target);
  }
  return !target || target.commit !== head || options.has("f") ? "changes-files" : undefined;
}

/** Undefined when the word is a path in `dir`. */
async function switchTarget(word: Word, state: HeadState, dir?: string): Promise<SwitchTarget | undefined> {
  const { refs, refs: { facts, place } } = state;
  if (!word.known) return word.prefix ? { branch: `refs/heads/${word.text}` } : { branchUnknown: true };
  const all = await refs.all();
  if (/^(?:-|@\{-1\})$/.test(word.text)) {
    const branch = state.previous ? state.previous.branch : place && await facts.refName(place, "@{-1}");
    return branch ? { branch, commit: all.get(branch)?.commit } : { branchUnknown: true };
  }
  const branch = `refs/heads/${word.text}`;
  if (all.has(branch)) return { branch, commit: all.get(branch)!.commit };
  const commit = await revision(state, word);
  if (commit) return { commit };
  const tracked = [...all].find(([name]) => /^refs\/remotes\/[^/]+\/(.*)/.exec(name)?.[1] === word.text);
  if (tracked) await setUpstream(word.text, tracked[0], state);
  else if (place && dir && await facts.tracks({ ...place, dir }, [word.text])) return undefined;
  // A branch that the clone lacks may come with an earlier fetch.
  return { branch, commit: tracked?.[1].commit };
}

/** Gives a new branch the upstream that git would give it. */
async function setUpTracking(
  name: string,
  start: Word | undefined,
  { options, state }: { readonly options: Options; readonly state: HeadState },
): Promise<void> {
  const config = await state.refs.config();
  const mode = options.has("track")
    ? options.value("track")?.text ?? "always"
    : setting(config, "branch.autosetupmerge");
  const from = start && start.text !== "HEAD" ? (await state.refs.find(start.text))?.name : state.branch;
  if (!from || options.has("no-track") || /^(?:false|no|off|0)$/.test(mode ?? "")) return;
  if (mode === "inherit") {
    for (const key of ["remote", "merge"]) {
      state.refs.configure(`branch.${name}.${key}`, ...config.get(`branch.${branchName(from)}.${key}`) ?? []);
    }
  } else if (mode === "always" || mode === "direct" || from.startsWith("refs/remotes/")) {
    if (mode !== "simple" || from.endsWith(`/${name}`)) await setUpstream(name, from, state);
  }
}

async function setUpstream(name: string, upstream: string, { refs }: HeadState): Promise<void> {
  const found = await refs.find(upstream);
  const full = found?.target ?? found?.name ?? `refs/remotes/${upstream}`;
  const [, remote = ".", branch = branchName(full)] = /^refs\/remotes\/([^/]+)\/(.+)/.exec(full) ?? [];
  refs.configure(`branch.${name}.remote`, remote);
  refs.configure(`branch.${name}.merge`, `refs/heads/${branch}`);
}

async function simulateBranch(call: GitCall, state: HeadState): Promise<void> {
  const { refs } = state;
  const lists = "l|list|a|all|r|remotes|contains|no-contains|merged|no-merged|points-at sort= format=";
  const spec = `d|D|delete m|M|move c|C|copy u|set-upstream-to= unset-upstream ${TRACKING} ${lists}`;
  const options = optionsOf(call, spec);
  const names = options.operands.map((word) => withPrinted(word, state).text);
  const current = branchName(state.branch ?? "");
  const upstream = options.value("u");
  if (upstream) await setUpstream(names[0] ?? current, upstream.text, state);
  else if (options.has("unset-upstream")) {
    for (const key of ["remote", "merge"]) refs.configure(`branch.${names[0] ?? current}.${key}`);
  } else if (names.length === 0 || options.has("list")) return;
  else if (options.has("delete")) {
    for (const name of names) {
      refs.move(`refs/heads/${name}`, null);
      await refs.moveSection(`branch.${name}`);
    }
  } else if (options.has("move", "copy")) {
    const [from, to] = names.length > 1 ? names : [current, names[0]];
    const ref = await refs.find(`refs/heads/${from}`);
    if (options.has("move") && from !== to) {
      refs.move(`refs/heads/${from}`, null);
      await refs.moveSection(`branch.${from}`, `branch.${to}`);
    }
    if (ref) refs.move(`refs/heads/${to}`, { commit: ref.commit });
    if (options.has("move") && from === current) {
      Object.assign(state, { branch: `refs/heads/${to}`, branchUnknown: false });
    }
  } else {
    refs.move(`refs/heads/${names[0]}`, { commit: await revision(state, options.operands[1] ?? literal("HEAD")) });
    await setUpTracking(names[0], options.operands[1], { options, state });
  }
}

/** Only the branch on which a rebase ends: the one that it names, or the one on which it was started. */
async function simulateRebase(call: GitCall, state: HeadState): Promise<void> {
  const options = optionsOf(call, "onto= s|strategy= X|strategy-option= x|exec= root continue skip abort");
  const named = options.operands.at(options.has("root") ? 0 : 1);
  const { facts, place } = state.refs;
  if (named) switchTo(state, await switchTarget(withPrinted(named, state), state) ?? {});
  else if (options.has("continue", "skip", "abort") && !state.branch && place) {
    const branch = await facts.rebasedBranch(place);
    if (branch) switchTo(state, { branch });
  }
}

async function simulateConfig(call: GitCall, { refs }: HeadState): Promise<void> {
  const options = optionsOf(call, "f|file= type= value= comment= add|append unset|unset-all get|get-all|get-regexp");
  const words = options.operands.map(({ text }) => text);
  const verbs = ["get", "set", "unset", "remove-section", "rename-section"];
  const verb = verbs.includes(words[0]) ? words.shift() : verbs.find((name) => options.has(name));
  if (words.length === 0 || verb === "get" || options.value("file")?.text.endsWith("config") === false) return;
  const [key, value] = [configKey(words[0]), words[1]];
  if (verb?.endsWith("-section")) await refs.moveSection(words[0], value);
  else if (verb === "unset") refs.configure(key);
  else if (value !== undefined) {
    refs.configure(key, ...options.has("add") && (await refs.config()).get(key) || [], value);
  }
}

async function simulateRemote(call: GitCall, { refs }: HeadState): Promise<void> {
  const options = optionsOf(call, "t|track= m|master= mirror=? push add delete");
  const [verb, name, value] = options.operands.map(({ text }) => text);
  const config = await refs.config();
  if (verb === "add" && options.has("mirror") && options.value("mirror")?.text !== "fetch") {
    refs.configure(`remote.${name}.mirror`, "true");
  }
  if ((verb === "add" || verb === "set-url") && value && !options.has("delete")) {
    const key = `remote.${name}.${options.has("push") ? "pushurl" : "url"}`;
    refs.configure(key, ...options.has("add") && config.get(key) || [], value);
  } else if (/^(?:rename|remove|rm)$/.test(verb)) {
    await refs.moveSection(`remote.${name}`, value && `remote.${value}`);
    for (const [ref, tip] of await refs.all()) {
      if (!ref.startsWith(`refs/remotes/${name}/`)) continue;
      refs.move(ref, null);
      if (value) refs.move(`refs/remotes/${value}${ref.slice(`refs/remotes/${name}`.length)}`, tip);
    }
    for (const [key, values] of config) {
      if (!/^branch\..+\.(?:push)?remote$|^remote\.pushdefault$/.test(key) || values.at(-1) !== name) continue;
      refs.configure(key, ...value ? [value] : []);
    }
  }
}
