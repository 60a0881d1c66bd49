import { paint, table } from "./terminal.ts";
import { COMMON_OPTIONS, usageOf, type Verb } from "../core/verb.ts";
import { VERBS } from "./verbs.ts";

export function overview(): string {
  const verbs = Object.entries(VERBS).flatMap(([name, { summary }]) => summary ? [[name, summary]] : []);
  return [
    "Harness makes a team's rules binding on a coding agent.",
    section("Usage", "  harness VERB [OPTIONS]\n  harness VERB --help\n  harness --version"),
    section("Verbs", table(verbs, "  ")),
    section(
      "Exit codes",
      "  0 fine, 1 refused or a problem found, 2 a mistake in the command or a file, 3 could not run",
    ),
  ].join("\n\n");
}

export function helpFor(name: string, verb: Verb): string {
  const options = Object.entries({ ...verb.options, ...COMMON_OPTIONS }).map(([long, { short, value, help }]) => [
    `${short ? `-${short}, ` : ""}--${long}${value ? ` ${value}` : ""}`,
    help,
  ]);
  return [
    verb.about,
    section("Usage", usageOf(name, verb)),
    section("Options", table(options, "  ")),
    section("Examples", verb.examples.map((example) => `  ${example}`).join("\n")),
  ].join("\n\n");
}

function section(title: string, body: string): string {
  return `${paint("bold", `${title}:`)}\n${body}`;
}
