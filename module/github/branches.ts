// Which branch a change is measured against, from what the clone already knows of its remotes.
import { type Config, remotesIn, setting } from "../git/config.ts";
import { gitFacts } from "../git/facts/mod.ts";
import { tryGit } from "../git/run.ts";
import { ghRepo } from "./gh.ts";

export interface Remote {
  readonly name: string;
  readonly url: string;
}

export interface Branches {
  /** In the order in which gh takes them for the repository that pull requests go to. */
  readonly remotes: readonly Remote[];
  /** The branch that is checked out; "" for none. */
  readonly current: string;
  /** The commit of each ref, by its full name. */
  readonly tips: ReadonlyMap<string, string>;
  /** The branch that each remote's HEAD names. */
  readonly defaults: ReadonlyMap<string, string>;
  readonly config: Config;
}

const USUAL_REMOTES = ["origin", "github", "upstream"];
const USUAL_DEFAULTS = ["main", "master", "trunk", "develop"];

/** `repo` is gh's `--repo` or `GH_REPO`, whose remote then comes first. */
export async function readBranches(dir: string, repo: string = ghRepo()): Promise<Branches> {
  const facts = gitFacts();
  const [refs, config, head, defaults] = await Promise.all([
    facts.refs({ dir }),
    facts.config({ dir }),
    facts.head({ dir }),
    facts.defaultBranches({ dir }),
  ]);
  if (!refs) throw new Error(`Cannot read the refs of "${dir}"`);
  function rank(remote: Remote): number {
    if (repo && isRemoteOf(remote, repo)) return USUAL_REMOTES.length + 1;
    return config.has(`remote.${remote.name}.gh-resolved`) ? USUAL_REMOTES.length : USUAL_REMOTES.indexOf(remote.name);
  }
  const remotes = remotesIn(config).map((name) => ({ name, url: setting(config, `remote.${name}.url`) ?? "" }))
    .sort((a, b) => rank(b) - rank(a));
  const tips = new Map([...refs].map(([name, { commit }]) => [name, commit]));
  return { remotes, current: shortName(head?.branch ?? ""), tips, defaults, config };
}

/** `repo` is `OWNER/NAME`, with or without a host before it. */
export function isRemoteOf({ url }: Remote, repo: string): boolean {
  const slug = (text: string): string =>
    text.toLowerCase().replace(/(?:\.git)?\/*$/, "").split(/[:/]/).slice(-2).join("/");
  return slug(url) === slug(repo);
}

/** The commit of a remote's branch, or without `name` of its default branch, as last fetched. */
export function remoteTip({ remotes, tips, defaults }: Branches, name?: string): string | undefined {
  return remotes.flatMap((remote) =>
    (name ? [name] : [defaults.get(remote.name) ?? [], USUAL_DEFAULTS].flat())
      .flatMap((branch) => tips.get(`refs/remotes/${remote.name}/${branch}`) ?? [])
  )[0];
}

/** Where a pull request from `branch` would go: its `gh-merge-base`, or the default branch. */
export function targetOf(branches: Branches, branch: string): string | undefined {
  return remoteTip(branches, setting(branches.config, `branch.${branch}.gh-merge-base`));
}

/** The local default branch, for a clone that has fetched nothing. */
export function localDefault({ tips, current }: Branches): string | undefined {
  const name = USUAL_DEFAULTS.find((each) => tips.has(`refs/heads/${each}`));
  return name === current ? undefined : tips.get(`refs/heads/${name}`);
}

/** Where `tip` left `target`; undefined when they share nothing. */
export async function forkPoint(dir: string, target: string | undefined, tip: string): Promise<string | undefined> {
  return target && await tryGit(dir, ["merge-base", target, tip]);
}

/** A ref without `refs/heads/` or `refs/tags/`. */
export function shortName(ref: string): string {
  return ref.replace(/^refs\/(?:heads|tags)\//, "");
}
