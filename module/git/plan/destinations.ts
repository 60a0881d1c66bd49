// Works out what a `git push` sends and where. The guard, the secret scan, checks and review all go by this.
import { type Options, parseOptions } from "../../shell/options.ts";
import type { Invocation, Word } from "../../shell/types.ts";
import { knownStart } from "../../shell/word.ts";
import { type Config, isOn, remotesIn, setting } from "../config.ts";
import { branchName, type HeadState, partlyKnown, revision, withPrinted } from "./head.ts";
import type { Ref } from "./refs.ts";

/** A ref on the remote that a push sets or deletes. */
export interface Destination {
  /** Its full name. Where `known` is false, a `*` stands for the part that only running the line would tell. */
  readonly ref: string;
  readonly known: boolean;
  /** `missing` when the source names nothing, which makes git refuse the push. */
  readonly action: "set" | "delete" | "missing";
  readonly source?: Ref & { readonly name?: string };
  /** Whether `--force`, a `+` or a lease lets it drop the remote's commits. */
  readonly forced: boolean;
  /** Set when a wildcard, `--all` or `:` takes it in. */
  readonly matched?: boolean;
}

/** What one remote gets. */
export interface ResolvedPush {
  /** The remote's name, also where the line gives its URL. Otherwise the URL, or the source text of an unknown word. */
  readonly remote: string;
  readonly remoteKnown: boolean;
  /** Where git connects, after `pushurl` and `insteadOf`. None for a name that is no remote. */
  readonly urls: readonly string[];
  readonly destinations: readonly Destination[];
  /** Whether neither the line nor `remote.NAME.push` gives a refspec. */
  readonly byDefault: boolean;
  /** Whether `--force` or a `+` overwrites refs without a lease. */
  readonly overwrites: boolean;
  /** Whether `--mirror` or `--prune` deletes the remote's refs that this clone lacks. */
  readonly prunes: boolean;
}

interface Refspec {
  readonly source: Word;
  readonly destination?: Word;
  readonly plus: boolean;
}

/** All that the destinations on one remote depend on. */
interface Scope {
  readonly state: HeadState;
  readonly config: Config;
  readonly options: Options;
  readonly remote: string;
  /** The remote's `push` setting. */
  readonly configured: readonly Refspec[];
  readonly all: ReadonlyMap<string, Ref>;
}

const OPTIONS = "h|help n|dry-run f|force force-with-lease=? force-if-includes d|delete mirror prune all|branches " +
  "tags follow-tags u|set-upstream o|push-option= repo= receive-pack|exec= recurse-submodules= signed=? no-verify " +
  "porcelain progress";
const HEADS = "refs/heads/";

export function pushOptions({ git }: Invocation): Options {
  return parseOptions(git?.args ?? [], OPTIONS, { negation: true });
}

/** One entry for each remote that the push reaches; none for a dry run. `--set-upstream` is applied to `state`. */
export async function resolvePush(invocation: Invocation, state: HeadState): Promise<ResolvedPush[]> {
  const options = pushOptions(invocation);
  if (options.has("help", "dry-run")) return [];
  const [config, all] = await Promise.all([state.refs.config(invocation), state.refs.all()]);
  const remotes = remotesIn(config);
  const given = options.operands[0] ?? options.value("repo");
  const name = given?.text ?? defaultRemote(state, config);
  const remoteKnown = given?.known !== false;
  const group = remotes.includes(name) ? undefined : config.get(`remotes.${name}`)?.join(" ").match(/\S+/g);

  const pushes: ResolvedPush[] = [];
  for (const spelt of group ?? [name]) {
    const urls = urlsOf(spelt, config);
    // A URL shares a remote's tracking branches, but none of its settings.
    const remote = remoteNamed(spelt, config);
    const configured = (remoteKnown ? [spelt] : remotes).flatMap((each) => config.get(`remote.${each}.push`) ?? [])
      .map((text) => parseRefspec(partlyKnown(text)));
    const mirror = options.has("mirror") || isOn(config, `remote.${spelt}.mirror`);
    const scope = { state, config, options, remote, configured, all };
    const named = await namedRefspecs(scope);
    const implied = named.length === 0;
    const refspecs = implied ? impliedRefspecs(scope, mirror) : named;
    const destinations = await destinationsOf(refspecs, scope);
    const overwrites = options.has("force") || refspecs.some(({ plus }) => plus);
    const prunes = mirror || options.has("prune") && (implied || refspecs.some(isPattern));
    const byDefault = implied && configured.length === 0;
    pushes.push({ remote, remoteKnown, urls, destinations, byDefault, overwrites, prunes });
    for (const { source, ref } of options.has("set-upstream") ? destinations : []) {
      if (!source?.name?.startsWith(HEADS)) continue;
      state.refs.configure(`branch.${branchName(source.name)}.remote`, spelt);
      state.refs.configure(`branch.${branchName(source.name)}.merge`, ref);
    }
  }
  return pushes;
}

/** The name of the remote that a name or a URL stands for. Without one, the text as it is. */
export function remoteNamed(spelt: string, config: Config): string {
  const [remotes, urls] = [remotesIn(config), urlsOf(spelt, config)];
  return remotes.includes(spelt) ? spelt : remotes.find((each) => sharesUrl(each, urls, config)) ?? spelt;
}

function branchSetting(branch: string | undefined, config: Config, key: string): string | undefined {
  return branch && setting(config, `branch.${branchName(branch)}.${key}`);
}

function defaultRemote({ branch }: HeadState, config: Config): string {
  const remotes = remotesIn(config);
  return branchSetting(branch, config, "pushremote") ?? setting(config, "remote.pushdefault") ??
    branchSetting(branch, config, "remote") ?? (remotes.length === 1 ? remotes[0] : "origin");
}

function urlsOf(remote: string, config: Config): string[] {
  const pushUrls = config.get(`remote.${remote}.pushurl`);
  const urls = pushUrls ?? config.get(`remote.${remote}.url`);
  return (urls ?? [remote]).flatMap((url) =>
    (pushUrls ? undefined : rewritten(url, "pushinsteadof", config)) ?? rewritten(url, "insteadof", config) ??
      (urls || /[:/.]/.test(url) ? url : [])
  );
}

/** The URL after the longest matching `url.BASE.<key>`; undefined when none matches. */
function rewritten(url: string, key: string, config: Config): string | undefined {
  const [rule] = [...config].filter(([name]) => name.startsWith("url.") && name.endsWith(`.${key}`))
    .flatMap(([name, starts]) => starts.map((start) => ({ start, base: name.slice("url.".length, -key.length - 1) })))
    .filter(({ start }) => url.startsWith(start)).sort((a, b) => b.start.length - a.start.length);
  return rule && rule.base + url.slice(rule.start.length);
}

function sharesUrl(remote: string, urls: readonly string[], config: Config): boolean {
  const plain = (url: string): string => url.replace(/(?<=:\/\/)[^/@]*@|(?:\.git)?\/?$/g, "");
  return [...urlsOf(remote, config), ...config.get(`remote.${remote}.url`) ?? []]
    .some((own) => urls.some((url) => plain(url) === plain(own)));
}

function parseRefspec(word: Word): Refspec {
  const part = (text: string): Word => word.known ? { text, known: true } : partlyKnown(text);
  const text = word.text.replace(/^\+/, "");
  // A colon inside `${…}` or `$(…)` separates nothing.
  const colon = text.replace(/\$\{[^}]*\}|\$\([^)]*\)/g, (inner) => " ".repeat(inner.length)).lastIndexOf(":");
  const plus = text !== word.text;
  if (colon >= 0) return { plus, source: part(text.slice(0, colon)), destination: part(text.slice(colon + 1)) };
  return { plus, source: plus ? part(text) : word };
}

function refspec(text: string): Refspec {
  return parseRefspec({ text, known: true });
}

/** Whether it is `:`, which sends the branches that both sides have. */
function isMatching({ source, destination }: Refspec): boolean {
  return source.text === "" && destination?.text === "";
}

function isPattern(each: Refspec): boolean {
  return each.source.known && each.source.text.includes("*") || isMatching(each);
}

function pushesUpstream(config: Config): boolean {
  return /^(?:upstream|tracking)$/.test(setting(config, "push.default") ?? "");
}

/** The refspecs on the line. */
async function namedRefspecs(scope: Scope): Promise<Refspec[]> {
  const { options, state } = scope;
  const words = options.operands.slice(1).map((word) => withPrinted(word, state)).filter(({ text }) => text !== "");
  const refspecs = options.has("tags") ? [refspec("refs/tags/*")] : [];
  for (let word; (word = words.shift());) {
    const tag = word.text === "tag" ? words.shift() : undefined;
    const parsed = parseRefspec(tag ? partlyKnown(`refs/tags/${tag.text}`) : word);
    if (options.has("delete")) refspecs.push({ ...refspec(":"), destination: parsed.source });
    else refspecs.push(tag || parsed.plus || parsed.destination ? parsed : await mapped(parsed, scope));
  }
  return refspecs;
}

/** A ref that the line names alone goes where `remote.NAME.push` or `push.default=upstream` sends it. */
async function mapped(bare: Refspec, { state, config, configured }: Scope): Promise<Refspec> {
  const { source } = bare;
  if (!source.known) {
    const mayBeMapped = configured.some(({ destination }) => destination) || pushesUpstream(config);
    return mayBeMapped ? { ...bare, destination: partlyKnown("$") } : bare;
  }
  const name = (await state.refs.find(source.text))?.name;
  if (!name) return bare;
  for (const rule of configured) {
    const star = starOf(rule.source.text, name);
    if (star === undefined || !rule.destination) continue;
    return { ...rule, source, destination: { ...rule.destination, text: withStar(rule.destination.text, star) } };
  }
  const upstream = pushesUpstream(config) && name.startsWith(HEADS) && branchSetting(name, config, "merge");
  return upstream ? { ...bare, destination: partlyKnown(upstream) } : bare;
}

/** What a push that names no refs sends. */
function impliedRefspecs({ state, config, options, configured }: Scope, mirror: boolean): readonly Refspec[] {
  if (options.has("all")) return [refspec("refs/heads/*")];
  if (options.has("delete")) return [];
  // For a mirror, `:` stands for every ref.
  const own = configured.filter((each) => !mirror || !isMatching(each));
  if (mirror && (own.length === 0 || own.length < configured.length)) return [...own, refspec("refs/*")];
  if (own.length > 0) return own;
  const mode = setting(config, "push.default");
  if (mode === "matching") return [refspec(":")];
  if (mode === "nothing" || !state.branch && !state.branchUnknown) return [];
  const upstream = pushesUpstream(config) && branchSetting(state.branch, config, "merge");
  return [parseRefspec(partlyKnown(upstream ? `HEAD:${upstream}` : "HEAD"))];
}

async function destinationsOf(refspecs: readonly Refspec[], scope: Scope): Promise<Destination[]> {
  const excluded = refspecs.flatMap(({ source: { text } }) => text.startsWith("^") ? text.slice(1) : []);
  const positive = refspecs.filter(({ source }) => !source.text.startsWith("^"));
  const destinations: Destination[] = [];
  for (const each of positive) if (!isPattern(each)) destinations.push(await namedDestination(each, scope));
  const named = new Set(destinations.map(({ ref }) => ref));
  const matched = (await matchedDestinations(positive.filter(isPattern), scope)).filter(({ ref }) => !named.has(ref));
  // In a push, git compares a negative refspec with the name on the remote.
  return [...destinations, ...matched].filter(({ ref }) => excluded.every((each) => starOf(each, ref) === undefined));
}

async function namedDestination({ source: from, destination, plus }: Refspec, scope: Scope): Promise<Destination> {
  const { state, state: { refs } } = scope;
  const isHead = from.text === "HEAD" || from.text === "@";
  const found = isHead ? { name: state.branch, commit: state.head } : await refs.find(from.text);
  const source: Destination["source"] = found ?? { commit: from.text ? await revision(state, from) : undefined };
  // Git refuses a name that does not exist, unless something on the line makes it first.
  const mayExist = source.commit || !isHead && found || !from.known || refs.unknown || state.headUnknown;
  const action = from.text === "" ? "delete" : mayExist ? "set" : "missing";

  const own = source.target ?? source.name;
  const word = destination ?? (own ? partlyKnown(own) : isHead && state.branchUnknown ? partlyKnown("$") : from);
  const start = knownStart(word);
  const ref = fullName(word.known ? start : `${start}*`, own, scope);
  return { ref, known: word.known, action, source, forced: plus || isForced(ref, scope.options) };
}

/** Git completes a short name from the remote's refs, for which the clone's stand in, or else from the source. */
function fullName(name: string, source: string | undefined, { all, remote }: Scope): string {
  if (name.startsWith("refs/")) return name;
  if (/^(?:heads|tags)\//.test(name)) return `refs/${name}`;
  const isBranch = all.has(`refs/remotes/${remote}/${name}`) || all.has(HEADS + name);
  const isTag = source?.startsWith("refs/tags/") || all.has(`refs/tags/${name}`) && !source?.startsWith(HEADS);
  return (isTag && !isBranch ? "refs/tags/" : HEADS) + name;
}

/** Each local ref goes by the first wildcard that matches it, or else by `:` if the remote has that branch. */
async function matchedDestinations(patterns: readonly Refspec[], scope: Scope): Promise<Destination[]> {
  const { all, remote, options, state } = scope;
  const matching = patterns.find((each) => isMatching(each) && each.plus) ?? patterns.find(isMatching);
  const set = (ref: string, { plus }: Refspec, source: Destination["source"]): Destination => (
    { ref, known: true, action: "set", source, forced: plus || isForced(ref, options), matched: true }
  );
  if (!await state.refs.isReadable()) {
    return patterns.map((each) => set((each.destination ?? each.source).text || `${HEADS}*`, each, undefined));
  }
  const tracking = `refs/remotes/${remote}/`;
  const isFetched = matching && all.keys().some((name) => name.startsWith(tracking));
  return [...all].flatMap(([name, ref]) => {
    for (const pattern of patterns) {
      const star = starOf(pattern.source.text, name);
      if (star !== undefined) {
        return set(withStar((pattern.destination ?? pattern.source).text, star), pattern, { ...ref, name });
      }
    }
    const isThere = name.startsWith(HEADS) && (!isFetched || all.has(tracking + branchName(name)));
    return matching && isThere ? set(name, matching, { ...ref, name }) : [];
  });
}

/** `--force-with-lease=NAME` forces only the ref that it names. */
function isForced(ref: string, options: Options): boolean {
  return options.has("force") || options.given.some(({ name, value }) => {
    if (name !== "force-with-lease") return false;
    const leased = value?.text.split(":")[0];
    return !leased || /[$`]/.test(leased) || ref.includes("*") || `/${ref}`.endsWith(`/${leased}`);
  });
}

/** What the `*` of a pattern stands for in a name that it matches. */
function starOf(pattern: string, name: string): string | undefined {
  const [start, end] = pattern.split("*");
  if (end === undefined) return name === pattern ? "" : undefined;
  return name.startsWith(start) && name.slice(start.length).endsWith(end)
    ? name.slice(start.length, name.length - end.length)
    : undefined;
}

function withStar(pattern: string, star: string): string {
  return pattern.split("*").join(star);
}
