// Which branch a change is measured against, from what the clone already knows of its remotes.
import { git, tryGit } from "../git/run.ts";

export interface Remote {
  readonly name: string;
  readonly url: string;
}

export interface Branches {
  /** In the order in which gh takes them for the repository that pull requests go to. */
  readonly remotes: readonly Remote[];
  /** The branch that is checked out; "" for none. */
  readonly current: string;
  /** The commit of each local and remote-tracking branch, by its full name. */
  readonly tips: ReadonlyMap<string, string>;
  /** The branch that each remote's HEAD names. */
  readonly defaults: ReadonlyMap<string, string>;
  readonly config: ReadonlyMap<string, string>;
}

const USUAL_REMOTES = ["origin", "github", "upstream"];
const USUAL_DEFAULTS = ["main", "master", "trunk", "develop"];

/** `repo` is gh's `--repo`, whose remote then comes first. */
export async function readBranches(dir: string, repo?: string): Promise<Branches> {
  const [refs, settings] = await Promise.all([
    git(dir, ["for-each-ref", "--format=%(refname)\t%(objectname)\t%(symref)\t%(HEAD)", "refs/heads", "refs/remotes"]),
    tryGit(dir, ["config", "--get-regexp", "^remote\\..*\\.(url|gh-resolved)$|^branch\\..*\\.gh-merge-base$"]),
  ]);
  const rows = refs.split("\n").map((line) => line.split("\t"));
  const config = new Map([...(settings ?? "").matchAll(/^(\S+) (.*)$/gm)].map(([, key, value]) => [key, value]));
  const rank = (remote: Remote): number =>
    repo && isRemoteOf(remote, repo)
      ? 5
      : config.has(`remote.${remote.name}.gh-resolved`)
      ? 4
      : USUAL_REMOTES.indexOf(remote.name);
  const remotes = [...config].filter(([key]) => key.endsWith(".url"))
    .map(([key, url]) => ({ name: key.slice("remote.".length, -".url".length), url }))
    .sort((a, b) => rank(b) - rank(a));
  const defaults = new Map(remotes.flatMap(({ name }) => {
    const target = rows.find(([ref]) => ref === `refs/remotes/${name}/HEAD`)?.[2];
    return target ? [[name, target.slice(`refs/remotes/${name}/`.length)]] : [];
  }));
  const current = shortName(rows.find(([, , , mark]) => mark === "*")?.[0] ?? "");
  return { remotes, current, tips: new Map(rows.map(([ref, id]) => [ref, id])), defaults, config };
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
  return remoteTip(branches, branches.config.get(`branch.${branch}.gh-merge-base`));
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

/** A ref without `refs/heads/`. */
export function shortName(ref: string): string {
  return ref.replace(/^refs\/(?:heads|tags)\//, "");
}
