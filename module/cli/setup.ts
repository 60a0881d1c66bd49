import type { Host } from "../core/event.ts";
import { install, uninstall } from "./setup/install.ts";
import { homeDir, HOST_NAMES, SOURCE } from "./setup/places.ts";
import { setUpProject } from "./setup/project.ts";
import { Session } from "./setup/session.ts";
import { paint, printable } from "./terminal.ts";
import { type Call, EXIT, type ExitCode, UsageError, type Verb } from "../core/verb.ts";

export const verb: Verb = {
  usage: [
    "[--host NAME] [--approve-codex-hooks] [--no-profile] [--dry-run]",
    "--remove [--host NAME] [--dry-run]",
    "--project [--source URL] [--ref TAG] [--host NAME] [--dry-run]",
  ],
  about: "Installs or upgrades Harness in every host that it finds, and proves it with a test call through the hooks.",
  examples: [
    "harness setup --dry-run",
    "harness setup --approve-codex-hooks",
    "harness setup --project --source https://git.example.com/tools/harness.git --ref v0.1.0",
    "harness setup --remove",
  ],
  options: {
    "host": { value: "NAME", help: "Only this host: claude or codex" },
    "approve-codex-hooks": { help: "Record your approval of the hooks, without which Codex skips them" },
    "no-profile": { help: "Never add ~/.local/bin to PATH in your shell's profile" },
    "dry-run": { help: "Show the changes and make none" },
    "remove": { help: "Take back what setup added" },
    "project": { help: "Write this repository's settings for a team, instead of your own" },
    "source": { value: "URL", help: "With --project: the git URL of Harness (default: your clone's origin)" },
    "ref": { value: "TAG", help: "With --project: the version to pin" },
  },
  run,
};

async function run(call: Call): Promise<ExitCode> {
  const host = checkedHost(call);
  // Two runs at once would each edit from what they read before the other wrote.
  using lock = Deno.openSync(homeDir());
  await lock.lock(true).catch(() => {/* Some network file systems cannot lock a folder. */});

  const session = new Session(call.flag("dry-run"));
  let active: Host[] = [];
  if (call.flag("remove")) {
    await uninstall(session, host);
  } else if (call.flag("project")) {
    // `deno task` moves to the clone, and says where it came from.
    const cwd = call.cwd === SOURCE ? Deno.env.get("INIT_CWD") ?? SOURCE : call.cwd;
    await setUpProject(session, cwd, { host, source: call.value("source"), ref: call.value("ref") });
  } else {
    const approveCodexHooks = call.flag("approve-codex-hooks");
    active = await install(session, { host, approveCodexHooks, editProfile: !call.flag("no-profile") });
  }
  const { dryRun, steps, notes, problems } = session;
  call.report({ dryRun, steps, active, notes, problems }, describe(session, active));
  return problems.length > 0 ? EXIT.refused : EXIT.ok;
}

function checkedHost(call: Call): Host | undefined {
  if (call.flag("project") && call.flag("remove")) {
    throw new UsageError('"--remove" does not go with "--project": take project settings back with git');
  }
  const stray = ["source", "ref"].find((name) => call.value(name) && !call.flag("project"));
  if (stray) throw new UsageError(`"--${stray}" needs "--project"`);
  const host = call.value("host");
  if (host === undefined || host === "claude" || host === "codex") return host;
  throw new UsageError(`Unknown host "${host}"; use "claude" or "codex"`);
}

function describe({ dryRun, steps, notes, problems }: Session, active: readonly Host[]): string {
  const changes = steps.flatMap(({ summary, diff = [], backup }) => [
    `${dryRun ? "-" : paint("green", "✓")} ${summary}${backup ? paint("dim", ` (backup: ${backup})`) : ""}`,
    ...dryRun ? diff.map((line) => `    ${paint(line.startsWith("+") ? "green" : "red", printable(line))}`) : [],
  ]);
  const tested = active.map((host) =>
    `${paint("green", "✓")} ${HOST_NAMES[host]}: the installed hook refused a forced push and passed \`git status\``
  );
  return [
    ...steps.length === 0 ? ["Nothing to change."] : dryRun ? ["Setup would:"] : [],
    ...changes,
    ...tested,
    ...active.length > 0 && steps.length > 0
      ? [`\nHarness is in force from your next session of ${active.map((host) => HOST_NAMES[host]).join(" or ")}.`]
      : [],
    ...notes.map((note) => `\n${paint("yellow", "!")} ${note}`),
    ...problems.map((problem) => `\n${paint("red", "✗")} ${problem}`),
  ].join("\n");
}
