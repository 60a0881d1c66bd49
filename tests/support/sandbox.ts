// A scratch HOME with real git repositories in it.

export const PLUGIN_ROOT = decodeURIComponent(new URL("../..", import.meta.url).pathname).replace(/\/$/, "");

const CACHE = Deno.env.get("XDG_CACHE_HOME") ?? `${Deno.env.get("HOME")}/.cache`;
/** Sandboxes lie outside every temporary directory, where the guard lets anything be deleted. */
const SANDBOXES = `${CACHE}/harness-tests`;
const DENO_DIR = Deno.env.get("DENO_DIR") ??
  (Deno.build.os === "darwin" ? `${Deno.env.get("HOME")}/Library/Caches/deno` : `${CACHE}/deno`);

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  input?: string;
}

export class Sandbox {
  readonly dir: string;
  readonly home: string;
  /** The whole environment of everything that runs here. */
  readonly env: Record<string, string>;

  constructor() {
    Deno.mkdirSync(SANDBOXES, { recursive: true });
    this.dir = Deno.realPathSync(Deno.makeTempDirSync({ dir: SANDBOXES }));
    this.home = `${this.dir}/home`;
    this.env = {
      HOME: this.home,
      PATH: `${this.dir}/bin:${Deno.env.get("PATH")}`,
      CLAUDE_CONFIG_DIR: `${this.home}/.claude`,
      CODEX_HOME: `${this.home}/.codex`,
      DENO_DIR,
      DENO_NO_UPDATE_CHECK: "1",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CEILING_DIRECTORIES: this.dir,
      LANG: "C.UTF-8",
      NO_COLOR: "1",
    };
    writeFiles(this.home, {
      ".gitconfig": "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n",
    });
    Deno.mkdirSync(`${this.dir}/bin`);
    Deno.symlinkSync(Deno.execPath(), `${this.dir}/bin/deno`);
  }

  async run(argv: string[], { cwd = this.home, env, input }: RunOptions = {}) {
    const child = new Deno.Command(argv[0], {
      args: argv.slice(1),
      cwd,
      clearEnv: true,
      env: { ...this.env, PWD: cwd, ...env },
      stdin: input === undefined ? "null" : "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    const fed = input === undefined ? undefined : new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
    const [{ code, stdout, stderr }] = await Promise.all([child.output(), fed]);
    return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
  }

  /** A repository at `$HOME/<name>` whose first commit holds `files`. With `null` it has no commit. */
  async repo(files: Record<string, string> | null = { "README.md": "# Project\n" }, name = "project") {
    const repo = new Repo(this, `${this.home}/${name}`);
    Deno.mkdirSync(repo.root, { recursive: true });
    await repo.git("init", "-q");
    if (files) await repo.commit(files, "Start");
    return repo;
  }

  [Symbol.dispose]() {
    Deno.removeSync(this.dir, { recursive: true });
  }
}

export class Repo {
  constructor(readonly box: Sandbox, readonly root: string) {}

  write(files: Record<string, string>) {
    writeFiles(this.root, files);
  }

  read(path: string) {
    return Deno.readTextFileSync(`${this.root}/${path}`);
  }

  async git(...args: string[]) {
    const { code, stdout, stderr } = await this.box.run(["git", ...args], { cwd: this.root });
    if (code !== 0) throw new Error(`git ${args.join(" ")}: ${stderr}`);
    return stdout.trimEnd();
  }

  /** Commits `files` and everything else in the work tree, and gives the commit's id. */
  async commit(files: Record<string, string>, message = "Change") {
    this.write(files);
    await this.git("add", "-A");
    await this.git("commit", "-q", "--allow-empty", "-m", message);
    return await this.git("rev-parse", "HEAD");
  }

  /** Adds a local bare remote that has the current branch, and gives its path. */
  async addRemote(name = "origin") {
    const path = `${this.root}.${name}.git`;
    await this.git("init", "-q", "--bare", path);
    await this.git("remote", "add", name, path);
    await this.git("push", "-q", "-u", name, "HEAD");
    return path;
  }
}

export function writeFiles(dir: string, files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    const path = `${dir}/${name}`;
    Deno.mkdirSync(path.slice(0, path.lastIndexOf("/")), { recursive: true });
    Deno.writeTextFileSync(path, text);
  }
}
