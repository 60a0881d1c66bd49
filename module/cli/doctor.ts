import { type Diagnosis, failed } from "../core/diagnosis.ts";
import { diagnoseHost } from "./doctor/hosts.ts";
import { diagnoseProject } from "./doctor/project.ts";
import { diagnoseTools } from "./doctor/tools.ts";
import { inRepository } from "../gate.ts";
import { findHosts, findProgram } from "../hosts/shared/places.ts";
import { HOSTS } from "../hosts/mod.ts";
import { namesOf } from "./setup/install.ts";
import { count, printable } from "../core/text.ts";
import { cliContext } from "./context.ts";
import { paint, progress } from "./terminal.ts";
import { type Call, EXIT, type ExitCode, type Verb } from "../core/verb.ts";

export const verb: Verb = {
  usage: [""],
  about: "Checks the tools, each host's install and this project's policy, then tests every gate through the\n" +
    "installed hooks, in scratch repositories. No model is called.",
  examples: ["harness doctor", "harness doctor --json"],
  run,
};

const MARKS = { ok: paint("green", "ok  "), warning: paint("yellow", "warn"), failed: paint("red", "FAIL") } as const;

async function run(call: Call): Promise<ExitCode> {
  const sections: { title: string; diagnoses: readonly Diagnosis[] }[] = [];
  async function examine(title: string, diagnose: () => Diagnosis[] | Promise<Diagnosis[]>): Promise<void> {
    (call.json ? progress : console.log)(paint("bold", title));
    const diagnoses = await diagnose();
    sections.push({ title, diagnoses });
    if (!call.json) console.log(`${diagnoses.map(lines).join("\n")}\n`);
  }

  await examine("Tools", diagnoseTools);
  if (findProgram("git")) {
    const context = await cliContext(call);
    const hosts = await findHosts();
    for (const place of hosts) {
      await examine(place.host.title, () => diagnoseHost(place, context.repository?.root ?? call.cwd));
    }
    if (hosts.length === 0) {
      await examine(
        "Hosts",
        () => [failed(`cannot find ${namesOf(HOSTS)} on PATH`, "Install one, then run `harness setup`.")],
      );
    }
    if (inRepository(context)) {
      await examine(`Project ${context.repository.root}`, () => diagnoseProject(context, hosts));
    }
  }

  const states = sections.flatMap(({ diagnoses }) => diagnoses.map(({ state }) => state));
  const [failures, warnings] = ["failed", "warning"].map((wanted) => states.filter((state) => state === wanted).length);
  const summary = failures > 0 ? `${count(failures, "problem")} to mend` : "Harness is in force";
  call.report(
    { ok: failures === 0, sections },
    `${summary}${warnings > 0 ? `, with ${count(warnings, "warning")}` : ""}.`,
  );
  return failures > 0 ? EXIT.refused : EXIT.ok;
}

function lines(diagnosis: Diagnosis): string {
  const text = diagnosis.state === "ok" ? diagnosis.subject : `${diagnosis.subject}\n${diagnosis.remedy}`;
  return `  ${MARKS[diagnosis.state]}  ${printable(text).replaceAll("\n", "\n        ")}`;
}
