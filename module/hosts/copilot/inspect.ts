// Finds out which of our hooks Copilot CLI would run, from its own list of plugins and from its settings.
import { failed } from "../../core/diagnosis.ts";
import { outputOf } from "../../process/run.ts";
import type { Installation } from "../host.ts";
import { type HostPlace, statOf } from "../shared/places.ts";
import { enabledIds, managedPlugin, pluginHooks, settingsFile, settingsIn } from "../shared/plugin.ts";

interface ListedPlugin {
  readonly name: string;
  readonly marketplace: string;
  /** False for one that only the project enables. */
  readonly enabled: boolean;
  /** "live" for a folder that is run in place. */
  readonly source: string;
  readonly installedFrom?: string;
}

export const MANAGED_SETTINGS = {
  path: "/etc/github-copilot/managed-settings.json",
  macosPath: "/Library/Application Support/GitHubCopilot/managed-settings.json",
};
const HINT = "`copilot plugin list` must show harness as enabled.";

export async function inspect(place: HostPlace, cwd: string): Promise<Installation> {
  const files = [MANAGED_SETTINGS[Deno.build.os === "darwin" ? "macosPath" : "path"], settingsFile(place.dir)];
  const [managed, user] = files.map(settingsIn);
  const projectFiles = [".github/copilot", ".claude"]
    .flatMap((dir) => [settingsFile(`${cwd}/${dir}`), `${cwd}/${dir}/settings.local.json`]);
  const fleet = managedPlugin(managed);
  const copies = fleet ? [fleet] : await loadedCopies(place, cwd, projectFiles.map(settingsIn).flatMap(enabledIds));
  const { id, installPath: root } = copies[0] ?? {};

  const complaints = [
    ...managed.allowManagedHooksOnly && !fleet ? [`"allowManagedHooksOnly" in ${files[0]}`] : [],
    ...user.disableAllHooks && !fleet ? [`"disableAllHooks" in ${files[1]}`] : [],
  ].map((name) => `${name} switches its hooks off`);
  const conditions = [
    ...projectFiles.filter((file) => settingsIn(file).disableAllHooks).map((file) =>
      failed(`"disableAllHooks" in ${file} switches the hooks off in this project`, "Remove that setting.")
    ),
    ...copies.filter(({ installPath }) => !statOf(`${installPath}/hooks/copilot.json`)).map(({ id }) =>
      failed(
        `${id} is a release that does not know Copilot CLI, and denies every edit`,
        `Pin a newer one with \`harness setup --project --ref TAG\`, then run \`copilot plugin uninstall ${id}\`.`,
      )
    ),
  ];
  const hooks = root && complaints.length === 0 ? pluginHooks(place, root, "copilot.json") : [];
  return { id, root, hooks, complaints, conditions, hint: HINT };
}

/** The copies of Harness that Copilot loads. One that is run in place comes first, since the others yield to it. */
async function loadedCopies(
  { program, dir }: HostPlace,
  cwd: string,
  enabledByProject: readonly string[],
): Promise<{ id: string; installPath: string }[]> {
  const plugins: ListedPlugin[] = JSON.parse(await outputOf([program!, "plugin", "list", "--json"], { cwd }));
  return plugins.filter(({ name }) => name === "harness")
    .toSorted((a, b) => Number(b.source === "live") - Number(a.source === "live"))
    .flatMap(({ marketplace, enabled, source, installedFrom }) => {
      const id = `harness@${marketplace}`;
      const installPath = source === "live" ? installedFrom! : `${dir}/installed-plugins/${marketplace}/harness`;
      return enabled || enabledByProject.includes(id) ? { id, installPath } : [];
    });
}
