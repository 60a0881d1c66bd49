// The environments of tox and the sessions of nox.
import { shellQuote } from "../../../core/text.ts";
import { fields, listOf, type Project, texts } from "../project.ts";
import { takeOption, type Task } from "./task.ts";

/** The name of an environment that runs the tests under one version of Python. */
const VERSIONED = /^(?:pypy|py|\d)[\d.]*(?:-|$)/;

export function environments([program, ...args]: readonly string[], project: Project): Task[] | undefined {
  if (program !== "tox" && program !== "nox") return undefined;
  const { defaults, scriptsOf } = program === "tox" ? readTox(project) : readNox(project);
  const named = takeOption(args, /^(?:-e|-s|--sessions?)$/).values.flatMap((value) => value.split(","));
  // One version of Python stands for all that the project supports.
  const names = [...new Set((named.length > 0 ? named : defaults).map((name) => VERSIONED.test(name) ? "py" : name))];
  const isAlone = named.length === 1 && names[0] === named[0];
  return names.map((name) => ({
    name: name === "py" ? "test" : name,
    project,
    scripts: scriptsOf(name),
    bringsPrograms: true,
    call: isAlone ? undefined : `${program} ${program === "tox" ? "-e" : "-s"} ${shellQuote(name)}`,
  }));
}

interface Settings {
  /** What runs when the command names nothing. */
  readonly defaults: readonly string[];
  scriptsOf(name: string): string[];
}

function readTox(project: Project): Settings {
  const toml = project.has("tox.toml") ? project.data("tox.toml") : project.data("pyproject.toml", "tool", "tox");
  const ini = project.text("tox.ini", "setup.cfg") + texts(toml.legacy_tox_ini).join("");
  function setting(section: string, key: string): string[] | undefined {
    const body = ini.split(/^(?=\[)/m).find((each) => new RegExp(`^\\[${section}\\]`).test(each)) ?? "";
    const value = new RegExp(`^${key}[ \\t]*=(.*(?:\\n(?:[ \\t].*|#.*|$))*)`, "m").exec(body)?.[1];
    return value?.replace(/\\\n\s*/g, " ").split("\n").map((line) => line.trim()).filter((line) => /^[^#;]/.test(line));
  }
  const listed = setting("(?:tox:)?tox", "env_?list")?.join(",").replace(/\{[^}]*\}/g, "").split(/\s*,\s*/);
  const defaults = listed?.filter(Boolean) ?? texts(toml.env_list);
  return {
    defaults: defaults.length > 0 ? defaults : ["py"],
    scriptsOf(name: string): string[] {
      const commands = fields(toml, "env", name).commands ?? fields(toml, "env_run_base").commands;
      const lines = setting(`testenv:${RegExp.escape(name)}`, "commands") ?? setting("testenv", "commands") ??
        listOf(commands).map((words) =>
          texts(words).map((word) => /\{/.test(word) ? word : shellQuote(word)).join(" ")
        );
      // A line such as "lint: flake8" is for the environments that it names. Tox's own folders mean nothing outside it.
      return lines.flatMap((line) => {
        const [, factors, command] = /^(?:([\w,!{}.-]+):\s+)?(?:- ?)?(.*)/s.exec(line)!;
        return factors && !factors.split(",").includes(name) ? [] : command.replace(/\{posargs:?([^{}]*)\}/g, "$1")
          .replace(/\{env_?python\}/g, "python").replace(/\S*\{[^{}]*\}\S*/g, "");
      });
    },
  };
}

/** Only a `session.run` whose words are all plain strings is read. */
function readNox(project: Project): Settings {
  const text = project.text("noxfile.py");
  const strings = (code: string): string[] => [...code.matchAll(/(["'])(.*?)\1/g)].map((match) => match[2]);
  const sessions = new Map(
    text.split(/^@(?:nox\.)?session\b/m).slice(1).map((code) => {
      const [, head, name = ""] = /^([^]*?)^def (\w+)/m.exec(code) ?? [];
      const runs = [...code.matchAll(/\bsession\.run\(((?:\s*(?:"[^"]*"|'[^']*')\s*,?)+)/g)];
      const scripts = runs.map(([, words]) => strings(words).map(shellQuote).join(" "));
      return [/\bname\s*=\s*["'](.+?)["']/.exec(head)?.[1] ?? name, scripts];
    }),
  );
  const listed = /^nox\.options\.sessions\s*=\s*[[(]([^\])]*)/m.exec(text)?.[1];
  return { defaults: listed ? strings(listed) : [...sessions.keys()], scriptsOf: (name) => sessions.get(name) ?? [] };
}
