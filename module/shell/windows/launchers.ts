import { versionsOf } from "../files.ts";
import type { Launchers } from "../launchers/wrappers.ts";
import { each } from "../options.ts";
import { type Call, type Launch, record, runLaunch } from "../program.ts";
import type { Frame, State, Step } from "../state.ts";
import { fromBase64, joinText } from "../text.ts";
import { placeholder, toWord } from "../trace.ts";
import type { Word } from "../types.ts";
import { runCmd, runCmdWords } from "./cmd.ts";
import { runPowerShell } from "./powershell.ts";
import { changeDirectory, type Session, startSession } from "./session.ts";

function inSession(call: Call, run: (session: Session) => void): Launch[] {
  const session = startSession(call);
  run(session);
  return session.launches.map((launch) => ({ ...launch, stdin: "" }));
}

/** Several arguments reach a Windows program as one line, with quotes around those that hold spaces. */
function commandLine(words: readonly Word[]): string {
  return words.map(({ text }, at) => at > 0 && /^[^"]* [^"]*$/.test(text) ? `"${text}"` : text).join(" ");
}

function cmd(call: Call): Launch[] {
  // Git Bash needs the slash doubled.
  const at = call.args.findIndex((word) => /^\/\/?[ckr]/i.test(word.text));
  if (at < 0) return inSession(call, (session) => runCmd(session, call.step.frame.stdin ?? ""));
  const attached = call.args[at].text.replace(/^\/+./, "");
  const source = commandLine([...attached ? [toWord(attached)] : [], ...call.args.slice(at + 1)]);
  return inSession(call, (session) => runCmd(session, source.replace(/^\s*"([^"]*)"\s*$/, "$1")));
}

const VALUED_PARAMETERS =
  "executionpolicy ep windowstyle workingdirectory wd inputformat outputformat version configurationname".split(" ");

function powershell(call: Call): Launch[] {
  const { args, step } = call;
  return inSession(call, (session) => {
    let sources = versionsOf(step, toWord("-"));
    for (let at = 0; at < args.length; at++) {
      const name = /^(?:--?|\/)(\w+)$/.exec(args[at].text)?.[1].toLowerCase();
      const next = args[at + 1] ?? toWord("");
      if (name === undefined) {
        sources = /\.ps1$/i.test(args[at].text) ? versionsOf(step, args[at]) : [joinText(args.slice(at))];
      } else if ("command".startsWith(name)) sources = next.text === "-" ? sources : [commandLine(args.slice(at + 1))];
      else if ("file".startsWith(name)) sources = versionsOf(step, next);
      else if ("encodedcommand".startsWith(name) || name === "ec") {
        sources = [fromBase64(next.text, "utf-16le") ?? placeholder(step.frame.trace, next.text)];
      } else {
        if (/^w[od]/.test(name)) changeDirectory(session, next.text);
        if (VALUED_PARAMETERS.some((full) => full.startsWith(name))) at++;
        continue;
      }
      break;
    }
    for (const source of sources) runPowerShell(session, source);
  });
}

/** Reads a whole line that is written in PowerShell. */
export async function runPowerShellLine(source: string, frame: Frame, state: State): Promise<void> {
  const step: Step = { frame, state, choose: (_, alternatives) => alternatives[0] };
  const call = record({ words: [toWord("powershell")], env: new Map() }, step);
  call.invocation.wrapper = true;
  for (const launch of inSession(call, (session) => runPowerShell(session, source))) await runLaunch(launch, call);
}

export const LAUNCHERS: Launchers = {
  cmd,
  ...each("powershell pwsh", powershell),
  // A host on Windows may hand these shells' lines over as if they were bash.
  "remove-item": (call) => inSession(call, (session) => runPowerShell(session, commandLine([call.name, ...call.args]))),
  ...each("rd del erase rmdir", (call) => {
    const words = [call.program, ...call.args.map((word) => word.text)];
    return words.some((word) => /^\/[sqf]$/i.test(word))
      ? inSession(call, (session) => runCmdWords(session, words))
      : [];
  }),
};
