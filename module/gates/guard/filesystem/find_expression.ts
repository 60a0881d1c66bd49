// Which files a `find` acts on, as far as names can tell.

import { basename } from "../../../core/paths.ts";
import type { Word } from "../../../shell/types.ts";
import { matchesWildcard } from "../../../shell/wildcard.ts";
import { literal } from "../../../shell/word.ts";

/** A test's result: 0 for false, 1 for true, and `MAYBE` when only the file itself could tell. */
type Truth = number;
const MAYBE = 0.5;

interface Visit {
  /** As find would print it. */
  readonly path: string;
  readonly isFolder: boolean;
  acted: boolean;
  pruned: boolean;
}

/** `reached` is whether evaluation gets this far. */
type Expression = (visit: Visit, reached: Truth) => Truth;

export interface Find {
  readonly roots: readonly Word[];
  /** Whether it has `-delete`. */
  readonly deletes: boolean;
  /** The patterns of its name and path tests. */
  readonly names: readonly string[];
  /** Whether no test narrows what it acts on. */
  readonly takesAll: boolean;
  /** Whether it may act on the file at `parts` below `root`, or with `recursive` on a folder above that file. */
  selects(root: string, parts: readonly string[], recursive: boolean): boolean;
}

const TAKES_VALUE =
  /^-(?:[acmB](?:time|min|newer)|newer\w*|size|user|group|uid|gid|perm|links|inum|samefile|i?regex|regextype|i?lname|fstype|xtype|used|flags|context|printf|fprint0?|fls)$/;
const NEUTRAL = /^-(?:depth|d|xdev|mount|follow|noleaf|daystart|true|ls|ignore_readdir_race)$/;
const MOST_NESTING = 50;

function nameTest(primary: string, pattern: Word | undefined): Expression {
  if (!pattern?.known) return () => MAYBE;
  const fold = primary.startsWith("-i") ? (text: string) => text.toLowerCase() : String;
  return ({ path }) =>
    Number(matchesWildcard(fold(pattern.text), fold(/^-i?name$/.test(primary) ? basename(path) : path)));
}

export function parseFind(args: readonly Word[]): Find {
  let at = 0;
  while (/^-(?:[HLPEXdsxf]+|O\d|D|-)$/.test(args[at]?.text ?? "")) at += args[at].text === "-D" ? 2 : 1;
  const roots: Word[] = [];
  while (at < args.length && !/^(?:-.|[(!]$)/.test(args[at].text)) roots.push(args[at++]);
  const depths = { "-mindepth": 0, "-maxdepth": Infinity };
  const names: string[] = [];
  const seen = { action: false, deletes: false, test: false };

  function action(): Expression {
    seen.action = true;
    return (visit, reached) => {
      visit.acted ||= reached > 0;
      return 1;
    };
  }

  function primary(depth: number): Expression {
    const text = args[at++]?.text ?? "";
    if (depth < MOST_NESTING && (text === "!" || text === "-not")) {
      const inner = primary(depth + 1);
      return (visit, reached) => 1 - inner(visit, reached);
    }
    if (depth < MOST_NESTING && text === "(") {
      const inner = alternatives(depth + 1);
      at++;
      return inner;
    }
    if (/^-(?:exec|ok)(?:dir)?$/.test(text)) {
      while (at < args.length && !/^[;+]$/.test(args[at++].text));
      return action();
    }
    seen.deletes ||= text === "-delete";
    if (/^-(?:delete|print0?)$/.test(text)) return action();
    if (text === "-mindepth" || text === "-maxdepth") depths[text] = Number(args[at++]?.text);
    if (text in depths || NEUTRAL.test(text)) return () => 1;
    if (text === "-prune") {
      return (visit, reached) => {
        visit.pruned ||= reached === 1;
        return 1;
      };
    }
    if (text === "-type") {
      const types = args[at++]?.text ?? "";
      seen.test ||= !/[fd]/.test(types);
      return ({ isFolder }) => Number(types.includes(isFolder ? "d" : "f"));
    }
    seen.test = true;
    if (/^-i?(?:name|path|wholename)$/.test(text)) {
      names.push(args[at]?.text ?? "");
      return nameTest(text, args[at++]);
    }
    if (TAKES_VALUE.test(text)) at++;
    // An empty file holds no work.
    return text === "-empty" ? () => 0 : () => MAYBE;
  }

  function alternatives(depth: number): Expression {
    const branches: Expression[][] = [[]];
    while (at < args.length && args[at].text !== ")") {
      if (!/^(?:-o|-or|-a|-and|,)$/.test(args[at].text)) branches[branches.length - 1].push(primary(depth));
      else if (!args[at++].text.startsWith("-a")) branches.push([]);
    }
    return (visit, reached) =>
      branches.reduce((any, terms) => {
        const entered = Math.min(reached, 1 - any);
        return Math.max(any, terms.reduce((all, term) => Math.min(all, term(visit, Math.min(entered, all))), 1));
      }, 0);
  }

  const expression = alternatives(0);

  function selects(root: string, parts: readonly string[], recursive: boolean): boolean {
    for (let depth = 0; depth <= parts.length && !(depth > depths["-maxdepth"]); depth++) {
      if (depth < depths["-mindepth"]) continue;
      const path = [root.replace(/(?<=.)\/$/, ""), ...parts.slice(0, depth)].join("/");
      const visit = { path, isFolder: depth < parts.length, acted: false, pruned: false };
      const acted = (expression(visit, 1) > 0 && !seen.action) || visit.acted;
      if (acted && (recursive || !visit.isFolder)) return true;
      // `-delete` walks depth first, where `-prune` has no effect.
      if (visit.pruned && !seen.deletes) return false;
    }
    return false;
  }

  const takesAll = !seen.test && depths["-maxdepth"] === Infinity;
  return { roots: roots.length > 0 ? roots : [literal(".")], deletes: seen.deletes, names, takesAll, selects };
}
