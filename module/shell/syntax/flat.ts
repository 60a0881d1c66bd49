// Most lines are literal words joined by pipes and list operators. Reading those here, into the parser's own tree,
// spares loading the parser, which costs as much as all the rest of a hook.

import type {
  AndOr,
  Command,
  LogicalOperator,
  Pipeline,
  Redirect,
  RedirectOperator,
  Statement,
  Word,
  WordPart,
} from "unbash";

const PART = /(?:[\w@%+:,./=*?~^-]|\\.)+|'[^']*'|"(?:[^"$`\\]|\\.)*"/g;
const TOKEN = new RegExp(
  `[ \\t]*(?:(&&|\\|\\||[|;\\n])|([12]?)(>>|>&|>|<) *|((?:${PART.source})+))`,
  "y",
);
/** First words that are no plain name of a command: reserved words, assignments, and builtins that take assignments. */
const SPECIAL =
  /^(?:if|then|elif|else|fi|for|select|in|while|until|do|done|case|esac|function|coproc|time|export|declare|typeset|local|readonly|alias)$|=/;
/** Past this length the parser's cost no longer matters. */
const MAX_FLAT_LENGTH = 10_000;

/** Only the recovery from syntax errors reads positions, and a flat line has none. */
const NOWHERE = { pos: 0, end: 0 };

function wordOf(text: string): Word {
  const parts = (text.match(PART) ?? []).map((part): WordPart => {
    if (!/^["']/.test(part)) return { type: "Literal", text: part, value: part, ...NOWHERE };
    const inner = part.slice(1, -1);
    return {
      type: "SingleQuoted",
      text: part,
      value: part[0] === "'" ? inner : inner.replace(/\\(["$`\\])/g, "$1"),
      ...NOWHERE,
    };
  });
  return { type: "Word", text, value: text, parts, ...NOWHERE };
}

/** The statements of a flat line, or undefined for any other. */
export function flatStatements(source: string): Statement[] | undefined {
  if (source.length > MAX_FLAT_LENGTH) return undefined;
  const line = `${source.trim()}\n`;
  const statements: Statement[] = [];
  let [words, redirects, stages, pipelines, operators]: [Word[], Redirect[], Command[], Pipeline[], LogicalOperator[]] =
    [[], [], [], [], []];
  let pending: Omit<Redirect, "target"> | undefined;
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < line.length;) {
    const [, separator, number, operator, word] = TOKEN.exec(line) ?? [];
    if (word) {
      // Digits against an operator name a descriptor.
      if (/^\d+$/.test(word) && /[<>]/.test(line[TOKEN.lastIndex])) return undefined;
      if (pending) redirects.push({ ...pending, target: wordOf(word) });
      else words.push(wordOf(word));
      pending = undefined;
    } else if (pending || words.length === 0 || SPECIAL.test(words[0].text) || !separator && !operator) {
      return undefined;
    } else if (operator) {
      const descriptor = number ? { type: "FileDescriptor", value: Number(number), ...NOWHERE } as const : undefined;
      pending = { type: "Redirect", operator: operator as RedirectOperator, descriptor, ...NOWHERE };
    } else {
      const [name, ...args] = words;
      stages.push({ type: "Command", name, args, redirects, prefix: [], suffix: args, ...NOWHERE });
      [words, redirects] = [[], []];
      if (separator === "|") continue;
      pipelines.push({ type: "Pipeline", commands: stages, prefixes: [], operators: [], ...NOWHERE });
      stages = [];
      if (separator === "&&" || separator === "||") operators.push(separator);
      else {
        const command: AndOr = { type: "AndOr", commands: pipelines, operators, ...NOWHERE };
        statements.push({ type: "Statement", command, background: undefined, ...NOWHERE });
        [pipelines, operators] = [[], []];
      }
    }
  }
  return statements;
}

/** The simple commands of a flat line, or undefined for any other. */
export function flatCommands(source: string): Command[] | undefined {
  return flatStatements(source)?.flatMap(({ command }) => (command as AndOr).commands as Pipeline[])
    .flatMap(({ commands }) => commands as Command[]);
}
