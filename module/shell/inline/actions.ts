// The calls in inline code that delete, write or start something.

import type { Call, Launch } from "../program.ts";
import { spend, toWord, withSource } from "../trace.ts";
import type { Word } from "../types.ts";
import { rmCommand } from "../word.ts";
import type { Language } from "./tokens.ts";
import { type FunctionCall, option, positional, text, textsOf, type Value } from "./values.ts";

/** Patterns for the dotted names of the functions that do each thing. */
interface FunctionNames {
  readonly removesTree?: RegExp;
  /** Removes a file, or a tree when given `recursive`. */
  readonly removes?: RegExp;
  readonly runs: RegExp;
  readonly writes?: RegExp;
}

const FUNCTION_NAMES: Readonly<Record<Language, FunctionNames>> = {
  python: {
    removesTree: /(?:^|\.)(?:rmtree|remove_tree)$/,
    removes: /^os\.remove$|(?:^|\.)unlink$/,
    runs:
      /^(?:os\.(?:system|popen|exec\w+|spawn\w+)|(?:subprocess|commands)\.(?:run|call|check_\w+|Popen|get\w*output)|pty\.spawn|pexpect\.(?:run|spawn)|asyncio\.create_subprocess_\w+)$/,
    writes: /\.write_(?:text|bytes)$|^os\.truncate$/,
  },
  javascript: {
    removesTree: /(?:^|\.)(?:rimraf(?:Sync|\.sync)?|emptyDir(?:Sync)?)$|^(?:fs-extra|fse|fs)\.remove(?:Sync)?$/,
    removes: /(?:^|\.)(?:(?:rm|unlink|rmdir)Sync|rm|unlink|rmdir)$|^Deno\.remove(?:Sync)?$/,
    runs:
      /(?:^|\.)(?:execSync|execFile(?:Sync)?|spawn(?:Sync)?|execa\w*)$|^(?:(?:child_process|cp|shelljs)\.)?exec$|^Deno\.(?:Command|run)$|^(?:Bun\.|bun\.)?\$$/,
    writes: /(?:^|\.)(?:(?:write|append)(?:Text)?File(?:Sync)?|truncate(?:Sync)?|createWriteStream)$|^Bun\.write$/,
  },
  perl: {
    removesTree: /(?:^|\.)(?:rmtree|remove_tree)$/,
    removes: /^(?:CORE\.)?unlink$/,
    runs: /^(?:CORE\.)?(?:system|exec|readpipe)$/,
  },
  ruby: {
    removesTree: /(?:^|\.)(?:rm_rf?|rmtree|remove_dir|remove_entry(?:_secure)?)$/,
    removes: /^File\.(?:delete|unlink)$|^FileUtils\.(?:rm|rm_f|remove|remove_file|safe_unlink)$/,
    runs: /^(?:Kernel\.|Process\.)?(?:system|exec|spawn)$|^IO\.popen$|^Open3\.\w+$/,
    writes: /^(?:File|IO)\.(?:write|binwrite|truncate)$/,
  },
  php: {
    removes: /^unlink$/,
    runs: /^(?:system|exec|shell_exec|passthru|popen|proc_open)$/,
    writes: /^file_put_contents$/,
  },
  awk: { runs: /^system$/ },
  r: { removes: /^(?:unlink|file\.remove)$/, runs: /^system2?$/ },
  lua: { removes: /^os\.remove$/, runs: /^(?:os\.execute|io\.popen)$/ },
};

function wordsOf(value: Value | undefined, call: Call): Word[] {
  if (value?.items && !value.texts) return positional(value.items).flatMap((item) => wordsOf(item, call));
  return textsOf(value, call).map((text) => toWord(text, value?.glob));
}

function started({ name, args }: FunctionCall, language: Language, call: Call): Launch[] {
  let given = positional(args).filter((arg) => arg.name !== "object");
  if (language === "python" && /^os\.(?:exec|spawn)/.test(name)) given = given.slice(name.includes("spawn") ? 2 : 1);
  const list = option(args, "args") ?? option(args, "cmd");
  const [first] = given.length > 0 ? given : [list];
  if (!first) return [];
  const chdir = option(args, "cwd") ?? option(args, "chdir");
  const setting = { chdir: chdir && wordsOf(chdir, call)[0], stdin: option(args, "input")?.texts?.[0] };
  const spreads = language === "perl" || language === "ruby" || name === "system2" ||
    /^os\.(?:exec|spawn)|_exec$/.test(name);
  const rest = given.slice(1).filter((arg) => spreads || arg.items);
  const parts = [first, ...rest, ...list && list !== first ? [list] : []];
  const script = first.items?.length === 1 && option(args, "shell") ? first.items[0] : first;
  if (parts.length === 1 && script.texts) return script.texts.map((source) => ({ kind: "script", source, ...setting }));
  return [{ kind: "command", words: parts.flatMap((part) => wordsOf(part, call)), ...setting }];
}

/** Records a write as a redirect. Only a known path counts, since scripts write to computed ones all the time. */
function noteWrite(target: Value | undefined, appends: boolean, call: Call): void {
  for (const word of target?.texts ? wordsOf(target, call) : []) {
    if (!word.known || call.invocation.redirects.some(({ target }) => target.text === word.text)) continue;
    const redirect = { mode: appends ? "append" : "truncate", target: withSource(call.trace, word) } as const;
    spend(call.trace, call.invocation.redirects.length);
    call.invocation.redirects = [...call.invocation.redirects, redirect];
  }
}

/** What a call starts. A file that it writes is added to the interpreter's redirects. */
export function actionsOf(called: FunctionCall, language: Language, call: Call): Launch[] {
  const { name, method, receiver, args } = called;
  const { removesTree, removes, runs, writes } = FUNCTION_NAMES[language];
  const given = positional(args);
  const onReceiver = receiver?.texts ||
    receiver && (given.length === 0 && !option(args, "path") || method.startsWith("write_"));
  const subject = onReceiver ? receiver : given[0] ?? option(args, "path");
  if (runs.test(name)) return started(called, language, call);
  if (removesTree?.test(name) || removes?.test(name)) {
    // A path's own `unlink` takes no path, so this is some other object's.
    if (language === "python" && method === "unlink" && receiver && !onReceiver && name !== "os.unlink") return [];
    const recursive = removesTree?.test(name) ||
      !/^(?:false|undefined)$/i.test(String(option(args, "recursive")?.name));
    if (method.startsWith("rmdir") && !recursive) return [];
    const several = !onReceiver && (language === "perl" || name.startsWith("File."));
    const targets = several
      ? given.filter((arg) => arg.name !== "object" && !/^\d$/.test(arg.name))
      : [subject ?? []].flat();
    const paths = targets.flatMap((target) => wordsOf(target, call));
    return paths.length > 0 ? [{ kind: "command", words: rmCommand(paths, recursive) }] : [];
  }
  if (writes?.test(name)) noteWrite(subject, method.startsWith("append"), call);
  if (/^f?open(?:Sync)?$/.test(method) && language === "perl") {
    const how = given[1]?.texts?.[0] ?? "";
    if (/^\||\|$/.test(how)) {
      const command = given.length > 2 ? given.slice(2) : [text(how.replace(/^\||\|$/g, ""))];
      return started({ ...called, args: command }, language, call);
    }
    const [, mode, path] = /^(>>?)\s*(.*)$/s.exec(how) ?? [];
    if (mode) noteWrite(given[2] ?? text(path), mode === ">>", call);
  } else if (/^f?open(?:Sync)?$/.test(method)) {
    const mode = (option(args, "mode") ?? given[receiver?.texts ? 0 : 1])?.texts?.[0] ?? "";
    if (/^[wax]|\+/.test(mode)) noteWrite(receiver?.texts ? receiver : given[0], mode[0] !== "w", call);
  }
  return [];
}
