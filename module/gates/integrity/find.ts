// Every way in which one change weakens the checks. Files are read, and code is loaded, only where a path calls for it.
import { basename } from "../../core/paths.ts";
import type { Change, Finding } from "./change.ts";
import { mayHoldTests } from "./languages.ts";
import { isSettingsFile } from "./tools.ts";

export interface Checks {
  /** The `run` of each check in the policy. */
  readonly commands: readonly string[];
  readonly hasFailed: (path: string) => boolean;
}

const MAY_BE_SCRIPT = /^[^.]+$|\.(?:ba)?sh$|^\.justfile$/;

export async function findWeakenings(change: Change, { commands, hasFailed }: Checks): Promise<Finding[]> {
  const { paths } = change;
  const findings = await Promise.all([
    paths.some(mayHoldTests) ? import("./tests.ts").then((each) => each.weakenedTests(change)) : [],
    paths.some((path) => MAY_BE_SCRIPT.test(basename(path)) || isSettingsFile(path))
      ? behindCommands(change, commands)
      : [],
    paths.some(hasFailed) ? import("./suppressions.ts").then((each) => each.addedSuppressions(change, hasFailed)) : [],
  ]);
  return [...new Map(findings.flat().map((each) => [JSON.stringify(each), each])).values()];
}

async function behindCommands(change: Change, commands: readonly string[]): Promise<Finding[]> {
  const [{ follow }, { weakenedCommands }, { weakenedSettings }] = await Promise.all([
    import("./follow.ts"),
    import("./commands.ts"),
    import("./settings.ts"),
  ]);
  const findings = [];
  const runs = [];
  for (const command of commands) {
    const [before, after] = await Promise.all([follow(command, change.before), follow(command, change.after)]);
    findings.push(...await weakenedCommands(before, after, change));
    runs.push(...before.runs.filter(({ program }) => after.runs.some((run) => run.program === program)));
  }
  return [...findings, ...await weakenedSettings(runs, change)];
}
