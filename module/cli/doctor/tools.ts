import { findProgram } from "../setup/places.ts";
import { run } from "../../process/run.ts";
import { type Diagnosis, failed, ok, RUN_SETUP, warning } from "../../core/diagnosis.ts";

/** The oldest versions that have all that Harness uses. */
const OLDEST = { git: "2.31", deno: "2.9", claude: "2.1.295", codex: "0.177" } as const;

export async function diagnoseTools(): Promise<Diagnosis[]> {
  const git = findProgram("git");
  return [
    judgeVersion("deno", Deno.version.deno),
    git ? await diagnoseVersion("git", git) : failed("git is not on PATH", `Install git ${OLDEST.git} or newer.`),
    findProgram("harness") ? ok("harness is on PATH") : warning(
      "harness is not on PATH, so an agent may not be able to run it",
      `Open a new terminal. If it is still missing: ${RUN_SETUP}`,
    ),
  ];
}

export async function diagnoseVersion(tool: keyof typeof OLDEST, program: string): Promise<Diagnosis> {
  const version = /\d+\.\d+(?:\.\d+)?/.exec((await run([program, "--version"])).stdout)?.[0];
  return version ? judgeVersion(tool, version) : failed(`"${program}" does not tell its version`, `Reinstall ${tool}.`);
}

function judgeVersion(tool: keyof typeof OLDEST, version: string): Diagnosis {
  if (version.localeCompare(OLDEST[tool], "en", { numeric: true }) >= 0) return ok(`${tool} ${version}`);
  return failed(`${tool} ${version} is too old`, `Upgrade ${tool} to ${OLDEST[tool]} or newer.`);
}
