import type { Options } from "../../shell/options.ts";
import type { Word } from "../../shell/types.ts";
import { literal } from "../../shell/word.ts";
import type { PlannedPush } from "../outgoing.ts";
import { git, tryGit } from "../run.ts";
import { type Checkout, revision } from "./checkout.ts";
import type { Ref } from "./refs.ts";
import { optionsOf, type Step } from "./step.ts";
import { knownTo, transferOf, UNKNOWN_TRANSFER } from "./updates.ts";

const OPTIONS = "n|dry-run d|delete all|branches mirror tags follow-tags repo= o|push-option= receive-pack|exec= " +
  "recurse-submodules= force-with-lease=? signed=? u|set-upstream f|force h|help";
const PRINTS_HEAD = /^(?:branch --show-current|rev-parse (?:--abbrev-ref )?HEAD|symbolic-ref (?:-q |--short )*HEAD)$/;

type Config = ReadonlyMap<string, readonly string[]>;
/** A local ref, under the name that it gets on the other side. */
type Source = Ref & { readonly ref: string };

/** Undefined for a dry run or a deletion. */
export async function playPush(step: Step): Promise<PlannedPush | undefined> {
  const { checkout, call } = step;
  const { repository, refs } = checkout;
  const options = optionsOf(step, OPTIONS);
  if (options.has("dry-run", "delete", "help")) return undefined;
  const [config, all] = await Promise.all([refs.config(), refs.all()]);
  for (const [key, value] of call.config) config.set(key, [value]);

  const [given = options.value("repo"), ...words] = options.operands;
  const remote = given ? remoteNamed(given.text, config) : defaultRemote(checkout, config);
  const refspecs = [
    ...words.length > 0 ? spellOutTags(words) : impliedRefspecs(checkout, remote, { options, config }).map(literal),
    ...options.has("tags") ? [literal("refs/tags/*")] : [],
  ];
  const excluded = refspecs.filter(({ text }) => text.startsWith("^")).map(({ text }) => text.slice(1));
  const sources: Source[] = [];
  for (const refspec of refspecs) {
    if (!refspec.text.startsWith("^")) sources.push(...await sourcesOf(refspec, checkout, { remote, excluded }));
  }
  const foreign = [...checkout.pulled].some((each) => !knownTo(remote).remotes!.includes(each));
  const recursion = options.value("recurse-submodules")?.text ?? config.get("push.recursesubmodules")?.at(-1);
  const recurses = recursion ? /^(?:on-demand|only)$/.test(recursion) : isOn(config, "submodule.recurse");
  if (
    sources.length > 0 && (refs.lost || foreign) || sources.some(({ commit }) => commit === undefined) ||
    recurses && !options.has("no-recurse-submodules") && await hasUnpushedSubmodule(checkout)
  ) {
    return { kind: "push", repository, remote, targets: [], ...UNKNOWN_TRANSFER };
  }

  const targets = sources.map(({ ref, commit }) => ({ ref, tip: commit! }));
  const known = given?.known === false ? { remotes: ["*"] } : knownTo(remote);
  const transfer = await transferOf(repository, targets, known);
  const tags = sources.flatMap(({ tag }) => tag ?? []);
  if (options.has("follow-tags") || isOn(config, "push.followtags") && !options.has("no-follow-tags")) {
    const input = targets.map(({ tip }) => `${tip}\n`).join("");
    const reached = new Set((await git(repository.gitDir, ["rev-list", "--stdin"], { input })).split("\n"));
    for (const { tag, commit } of all.values()) if (tag && reached.has(commit!)) tags.push(tag);
  }
  return {
    kind: "push",
    repository,
    remote,
    targets,
    ...transfer,
    tags,
    ...checkout.integrates && transfer.updates!.length > 0 && { afterPull: true },
  };
}

/** `git subtree push` rewrites what it sends. The commits that it comes from and that no remote has stand in for that. */
export async function playSubtreePush(step: Step): Promise<PlannedPush> {
  const { repository, head, refs } = step.checkout;
  const [, remote = "", branch = ""] = optionsOf(step, "P|prefix= b|branch= m|message= onto= annotate=").operands
    .map(({ text }) => text);
  const targets = head && !refs.lost ? [{ ref: `refs/heads/${branch}`, tip: head }] : undefined;
  return {
    kind: "push",
    repository,
    remote,
    targets: targets ?? [],
    ...targets ? await transferOf(repository, targets, { remotes: ["*"] }) : UNKNOWN_TRANSFER,
  };
}

async function hasUnpushedSubmodule({ repository }: Checkout): Promise<boolean> {
  const unpushed = "git rev-list --max-count=1 HEAD --not --remotes";
  return Boolean(await tryGit(repository.root, ["submodule", "--quiet", "foreach", "--recursive", unpushed]));
}

function isOn(config: Config, key: string): boolean {
  return /^(?:true|yes|on|1)$/i.test(config.get(key)?.at(-1) ?? "");
}

function remotesIn(config: Config): string[] {
  return [...config.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
}

/** A URL that a remote has stands for that remote. */
function remoteNamed(text: string, config: Config): string {
  const remotes = remotesIn(config);
  if (remotes.includes(text)) return text;
  const bare = (url: string): string => url.replace(/(?<=:\/\/)[^/@]*@|(?:\.git)?\/?$/g, "");
  return remotes.find((name) => config.get(`remote.${name}.url`)!.some((url) => bare(url) === bare(text))) ?? text;
}

function branchSetting({ branch }: Checkout, config: Config, key: string): string | undefined {
  return branch && config.get(`branch.${branch.slice("refs/heads/".length)}.${key}`)?.at(-1);
}

function defaultRemote(checkout: Checkout, config: Config): string {
  const remotes = remotesIn(config);
  return branchSetting(checkout, config, "pushremote") ?? config.get("remote.pushdefault")?.at(-1) ??
    branchSetting(checkout, config, "remote") ?? (remotes.length === 1 ? remotes[0] : "origin");
}

/** `tag v1` is short for `refs/tags/v1`. */
function spellOutTags(words: readonly Word[]): Word[] {
  return words.map((word, at) => words[at - 1]?.text === "tag" ? { ...word, text: `refs/tags/${word.text}` } : word)
    .filter((word, at) => word.text !== "tag" || at === words.length - 1);
}

function impliedRefspecs(
  checkout: Checkout,
  remote: string,
  { options, config }: { readonly options: Options; readonly config: Config },
): readonly string[] {
  if (options.has("mirror") || isOn(config, `remote.${remote}.mirror`)) return ["refs/*"];
  if (options.has("all")) return ["refs/heads/*"];
  if (options.has("tags")) return [];
  const configured = config.get(`remote.${remote}.push`);
  if (configured) return configured;
  const mode = config.get("push.default")?.at(-1);
  if (mode === "matching") return [":"];
  if (mode === "nothing" || !checkout.branch) return [];
  const upstream = mode === "upstream" || mode === "tracking" ? branchSetting(checkout, config, "merge") : undefined;
  return [upstream ? `HEAD:${upstream}` : "HEAD"];
}

/** The refspec, with HEAD in place of a substitution or variable that holds the current branch. */
function withHead({ text, listedBy }: Word): string {
  const call = listedBy?.git;
  if (!call || !PRINTS_HEAD.test([call.command, ...call.args.map((word) => word.text)].join(" "))) return text;
  return text.replace(/\$\([^()]*\)|`[^`]*`|\$\{\w+\}|\$\w+/, "HEAD");
}

async function sourcesOf(
  refspec: Word,
  checkout: Checkout,
  { remote, excluded }: { readonly remote: string; readonly excluded: readonly string[] },
): Promise<Source[]> {
  const text = withHead(refspec).replace(/^\+/, "");
  const [from, to] = text.split(":");
  if (text === ":" || refspec.known && from.includes("*")) {
    const all = await checkout.refs.all();
    return [...all].flatMap(([name, ref]) => {
      if (excluded.some((pattern) => starOf(pattern, name) !== undefined)) return [];
      const tracking = name.replace(/^refs\/heads\//, `refs/remotes/${remote}/`);
      if (text === ":") return tracking !== name && all.has(tracking) ? { ...ref, ref: name } : [];
      const star = starOf(from, name);
      return star === undefined ? [] : { ...ref, ref: (to ?? from).split("*").join(star) };
    });
  }
  if (from === "") return [];

  const isHead = from === "HEAD" || from === "@";
  const found = isHead ? { name: checkout.branch ?? "HEAD", commit: checkout.head } : await checkout.refs.find(from);
  if (isHead && !checkout.head && !checkout.headLost) return [];
  const commit = found ? found.commit : await revision(checkout, { ...refspec, text: from });
  // Git refuses a name that does not exist, unless something on the line makes it first.
  if (!found && !commit && refspec.known && !checkout.refs.lost && !checkout.headLost) return [];
  const folder = found?.name.startsWith("refs/tags/") ? "refs/tags/" : "refs/heads/";
  const ref = to ? (to.startsWith("refs/") ? to : folder + to) : found?.name ?? folder + from;
  return [{ ...found, ref, commit }];
}

/** What the `*` of a pattern stands for in a name that it matches. */
function starOf(pattern: string, name: string): string | undefined {
  const [start, end] = pattern.split("*");
  if (end === undefined) return name === pattern ? "" : undefined;
  return name.startsWith(start) && name.endsWith(end) ? name.slice(start.length, name.length - end.length) : undefined;
}
