// What Harness needs from a machine. Setup checks it before it writes, and doctor reports it.
import type { Diagnosis } from "../../core/diagnosis.ts";
import { UsageError } from "../../core/verb.ts";
import type { HostPlace } from "../../hosts/shared/places.ts";
import { diagnoseVersion, hostVersion, versionOf } from "../../hosts/shared/versions.ts";

const OLDEST_GIT = "2.31";

export async function diagnoseGit(): Promise<Diagnosis> {
  return diagnoseVersion("git", await versionOf("git"), OLDEST_GIT);
}

/** Empty for a host without a program. */
export async function diagnoseHostVersion({ host, setup, program }: HostPlace): Promise<Diagnosis[]> {
  return program ? [diagnoseVersion(host.name, await hostVersion(host, program), setup.oldestVersion)] : [];
}

/** Throws one error that names every failure, followed by `advice`. */
export function refuseFailures(diagnoses: readonly Diagnosis[], advice: string = ""): void {
  const lines = diagnoses.flatMap((each) => each.state === "failed" ? `${each.subject}. ${each.remedy}` : []);
  if (lines.length > 0) throw new UsageError(`${lines.join("\n")} ${advice && `${advice} `}Nothing was changed.`);
}
