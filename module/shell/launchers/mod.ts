// Which programs start other commands. A file of launchers is loaded only when the line names one of its programs.

import { basename } from "../../core/paths.ts";
import { versionsOf } from "../files.ts";
import type { Call, Launch, Launcher } from "../program.ts";
import { toWord } from "../trace.ts";
import { matchesWildcard } from "../wildcard.ts";

type Family = () => Promise<{ readonly LAUNCHERS: Readonly<Record<string, Launcher>> }>;

/** The programs of each file of launchers. A test compares these lists with the files' own tables. */
export const FAMILIES: readonly (readonly [string, Family])[] = [
  [
    "sh bash zsh dash ash ksh mksh yash rbash posh fish csh tcsh nu sudo doas run0 pkexec su runuser sg gosu su-exec env " +
    "command builtin exec noglob nocorrect nohup time nice ionice chrt taskset numactl prlimit setpriv timeout flock " +
    "stdbuf unbuffer setsid chroot unshare nsenter strace ltrace valgrind perf script busybox toybox coreutils watch " +
    "caffeinate arch sandbox-exec systemd-run systemd-inhibit firejail bwrap fakeroot faketime proxychains proxychains4 " +
    "torsocks xvfb-run dbus-run-session chronic ifne rlwrap eatmydata winpty repeat at batch entr watchexec hyperfine " +
    "tmux screen",
    () => import("./system.ts"),
  ],
  ["sed tar vi vim nvim ex sqlite3 psql", () => import("./escapes.ts")],
  ["xargs zargs parallel find fd fdfind", () => import("./listings.ts")],
  [
    "npx pnpx bunx uvx npm pnpm yarn corepack uv pipx poetry pipenv pdm hatch rye pixi conda mamba micromamba bundle " +
    "rbenv pyenv asdf nvm fnm volta rustup mise direnv nix nix-shell devbox dotenv dotenvx cross-env cross-env-shell " +
    "env-cmd shx concurrently op doppler infisical aws-vault rtk xcrun",
    () => import("./packages.ts"),
  ],
  [
    "ssh autossh sshpass mosh docker podman nerdctl docker-compose podman-compose kubectl oc vagrant gcloud fly flyctl " +
    "heroku lxc incus multipass adb ansible wsl",
    () => import("./remote.ts"),
  ],
  [
    "python pypy py node nodejs tsx ts-node deno bun perl ruby php awk gawk mawk nawk lua rscript osascript",
    () => import("../inline/launchers.ts"),
  ],
  ["cmd powershell pwsh remove-item rd del erase rmdir", () => import("../windows/launchers.ts")],
];

/** The programs that a glob in place of a name, such as `/bin/r?`, is matched against. */
const WELL_KNOWN = ["rm", "git", "dd", "sh", "bash", "find", "sudo", "chmod", "chown", "shred"];

/**
 * A name that is only known at run time may expand to nothing, as `$SUDO` does, or to the program that its variable is
 * called after, as `$GIT` does. A glob may match a well-known program.
 */
function unknownProgram({ name, args, invocation }: Call): Launch[] {
  if (invocation.script && !/sudo/i.test(invocation.name?.text ?? "")) return [];
  if (!name.known) {
    const variable = /^\$\{?([A-Z]+|0)\d?(?:_(?:BIN|CMD|EXE|PATH))?\}?$/i.exec(invocation.name?.text ?? "")?.[1];
    const namesake = variable && !/^sudo$/i.test(variable) &&
      toWord(/^(?:shell|0)$/i.test(variable) ? "sh" : variable.toLowerCase());
    return [...namesake ? [[namesake, ...args]] : [], .../^[\w/]/.test(args[0]?.text ?? "") ? [args] : []]
      .map((words) => ({ kind: "command", words, doesOwnWork: true }));
  }
  const pattern = basename(name.text);
  if (pattern.length > 20 || /^\**$/.test(pattern)) return [];
  return WELL_KNOWN.filter((program) => matchesWildcard(pattern, program))
    .map((program) => ({ kind: "command", words: [toWord(program), ...args], doesOwnWork: true }));
}

/** A script that the line wrote runs under the interpreter that its first line names. */
function writtenScript({ name, args, step }: Call): Launch[] {
  const interpreters = versionsOf(step, name).map((text) => /^#!(.+)/.exec(text)?.[1].trim() || "sh");
  return [...new Set(interpreters)].map((line) => ({
    kind: "command",
    words: [...line.split(/\s+/).map((text) => toWord(text)), name, ...args],
  }));
}

export async function findLaunches(call: Call): Promise<readonly Launch[]> {
  const written = call.name.text.includes("/") || !call.name.known ? writtenScript(call) : [];
  if (written.length > 0) return written;
  if (call.program === "") return unknownProgram(call);
  const name = call.program.replace(/(?<=^(?:python|pypy|ruby|perl|php|lua|bash|zsh|ksh))-?[\d.]*w?$/, "");
  const family = FAMILIES.find(([names]) => !name.includes(" ") && ` ${names} `.includes(` ${name} `));
  return family ? (await family[1]()).LAUNCHERS[name](call) : [];
}

/** The stored scripts that a call runs, when it is a script's path, a package manager or make. */
export async function findStored(call: Call): Promise<readonly Launch[]> {
  const { program, name, args, trace } = call;
  if (!trace.context.readScript) return [];
  if (program === "make" || program === "gmake") return (await import("../scripts/make.ts")).makeRecipes(call);
  const runsPackageScript = /^(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?)$/.test(program) ||
    args.some(({ text }) => program === "deno" ? text === "task" : program === "node" && /^--run(?:=|$)/.test(text));
  if (runsPackageScript) return (await import("../scripts/package.ts")).packageScripts(call);
  return name.text.includes("/") ? (await import("../scripts/stored.ts")).shellScript(call, name, args) : [];
}
