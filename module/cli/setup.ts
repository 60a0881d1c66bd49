import type { Host } from "../hosts/host.ts";
import { HOSTS } from "../hosts/mod.ts";
import { install, namesOf, uninstall } from "./setup/install.ts";
import { homeDir, SOURCE } from "../hosts/shared/places.ts";
import { setUpProject } from "./setup/project.ts";
import { SetupRun } from "../hosts/shared/setup_run.ts";
import { paint } from "./terminal.ts";
import { printable } from "../core/text.ts";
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
    "harness setup --project --source https://git.example.com/tools/harness.git --ref v0.2.0",
    "harness setup --remove",
  ],
  options: {
    "host": { value: "NAME", help: `Only this host: ${HOSTS.map(({ name }) => name).join(", ")}` },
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
  checkOptions(call);
  const hosts = chosenHosts(call.value("host"));
  // Two runs at once would each edit from what they read before the other wrote.
  using lock = Deno.openSync(homeDir());
  await lock.lock(true).catch(() => {/* Some network file systems cannot lock a folder. */});

  const setup = new SetupRun({
    dryRun: call.flag("dry-run"),
    approveHooks: call.flag("approve-codex-hooks"),
    editProfile: !call.flag("no-profile"),
  });
  let active: Host[] = [];
  if (call.flag("remove")) {
    await uninstall(setup, hosts);
  } else if (call.flag("project")) {
    // `deno task` moves to the clone, and says where it came from.
    const cwd = call.cwd === SOURCE ? Deno.env.get("INIT_CWD") ?? SOURCE : call.cwd;
    await setUpProject(setup, hosts, cwd, { url: call.value("source"), ref: call.value("ref") });
  } else {
    active = await install(setup, hosts);
  }
  const { options: { dryRun }, steps, notes, problems, rolledBack } = setup;
  const names = active.map(({ name }) => name);
  call.report({ dryRun, steps, active: names, notes, problems, rolledBack }, describe(setup, active));
  return problems.length > 0 ? EXIT.refused : EXIT.ok;
}

function checkOptions(call: Call): void {
  if (call.flag("project") && call.flag("remove")) {
    throw new UsageError('"--remove" does not go with "--project": take project settings back with git');
  }
  const stray = ["source", "ref"].find((name) => call.value(name) && !call.flag("project"));
  if (stray) throw new UsageError(`"--${stray}" needs "--project"`);
}

function chosenHosts(name: string | undefined): readonly Host[] {
  const hosts = HOSTS.filter((host) => host.name === (name ?? host.name));
  if (hosts.length === 0) throw new UsageError(`Unknown host "${name}"; use ${namesOf(HOSTS)}`);
  return hosts;
}

function describe(
  { options: { dryRun }, steps, notes, problems, rolledBack }: SetupRun,
  active: readonly Host[],
): string {
  const changes = steps.flatMap(({ summary, diff = [], backup }) => [
    `${dryRun ? "-" : paint("green", "✓")} ${summary}${backup ? paint("dim", ` (backup: ${backup})`) : ""}`,
    ...dryRun ? diff.map((line) => `    ${paint(line.startsWith("+") ? "green" : "red", printable(line))}`) : [],
  ]);
  const tested = active.map((host) =>
    `${paint("green", "✓")} ${host.title}: the installed hook refused a forced push and passed \`git status\``
  );
  return [
    ...rolledBack ? ["Setup failed, and has put everything back as it was."] : [],
    ...steps.length === 0 && !rolledBack ? [problems.length > 0 ? "Nothing was changed." : "Nothing to change."] : [],
    ...steps.length > 0 && dryRun ? ["Setup would:"] : [],
    ...changes,
    ...tested,
    ...active.length > 0 && steps.length > 0
      ? [`\nHarness is in force from your next session of ${active.map((host) => host.title).join(" or ")}.`]
      : [],
    ...notes.map((note) => `\n${paint("yellow", "!")} ${note}`),
    ...problems.map((problem) => `\n${paint("red", "✗")} ${problem}`),
  ].join("\n");
}
