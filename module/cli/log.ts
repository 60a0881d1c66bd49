import { type LogRecord, readLog } from "../marker/log.ts";
import { excerpt, printable } from "../core/text.ts";
import { maskSecrets } from "../scan/mask.ts";
import { cliContext, reportProblems } from "./context.ts";
import { type Colour, duration, paint, table } from "./terminal.ts";
import { type Call, EXIT, type ExitCode, UsageError, type Verb } from "../core/verb.ts";

export const verb: Verb = {
  usage: ["[-n COUNT | --all] [--gate NAME] [--outcome NAME]"],
  about: "Lists this clone's latest refusals, passes, skips and overrides, oldest first, with secrets masked.",
  examples: ["harness log", "harness log -n 5 --outcome refused", "harness log --all --gate check --json"],
  options: {
    limit: { short: "n", value: "COUNT", help: "How many entries (default 30)" },
    all: { help: "Every entry" },
    gate: { value: "NAME", help: "Only this gate or family of rules, such as check, review or git" },
    outcome: { value: "NAME", help: "Only this outcome, such as refused, skipped or overridden" },
  },
  run,
};

const COLOURS: Partial<Record<LogRecord["outcome"], Colour>> = {
  refused: "red",
  rejected: "red",
  passed: "green",
  reused: "green",
  noted: "dim",
};

async function run(call: Call): Promise<ExitCode> {
  const given = call.value("limit") ?? "30";
  if (!/^[1-9]\d*$/.test(given)) throw new UsageError(`-n needs a whole number above 0, not "${given}"`);
  const { store } = await cliContext(call);
  const [gate, outcome] = [call.value("gate"), call.value("outcome")];
  const records = readLog(store)
    .filter((record) => (!gate || record.gate === gate) && (!outcome || record.outcome === outcome))
    .take(call.flag("all") ? Infinity : Number(given)).toArray().reverse()
    // A line may have been written before its kind of secret was known.
    .map((record) => ({ ...record, detail: record.detail && maskSecrets(record.detail) }));
  call.report(records, records.length === 0 ? "No entries." : call.json ? "" : table(records.map(row)));
  reportProblems(store);
  return EXIT.ok;
}

function row({ at, by, gate, outcome, name, detail, ms }: LogRecord): string[] {
  const date = new Date(at);
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON() ?? at;
  const subject = !name ? gate : name.startsWith(gate) ? name : `${gate} ${name}`;
  return [
    paint("dim", local.slice(0, 19).replace("T", " ")),
    by,
    paint(COLOURS[outcome] ?? "yellow", outcome),
    printable(subject),
    printable(excerpt(`${detail ?? ""} ${ms === undefined ? "" : `(${duration(ms)})`}`, 120)),
  ];
}
