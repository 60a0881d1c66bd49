// Git's configuration, as `git config --list` gives it.

/** Every value of each key, in order. A key's section and name are in lower case. */
export type Config = ReadonlyMap<string, readonly string[]>;

/** The value that counts for a key which takes only one. */
export function setting(config: Config, key: string): string | undefined {
  return config.get(key)?.at(-1);
}

export function isOn(config: Config, key: string): boolean {
  return /^(?:true|yes|on|0*[1-9]\d*)$/i.test(setting(config, key) ?? "");
}

/** The names of the remotes that have a URL. */
export function remotesIn(config: Config): string[] {
  return [...new Set([...config.keys()].flatMap((key) => /^remote\.(.+)\.(?:push)?url$/.exec(key)?.[1] ?? []))];
}
