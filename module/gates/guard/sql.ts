// Just enough SQL to tell a statement that destroys data from a string or comment that mentions one.

export interface Statement {
  readonly kind: "drop" | "wipe";
  /** Such as "DROP TABLE". */
  readonly name: string;
}

/** Strings, quoted names and comments. MySQL runs what stands in a comment that opens with `!`. */
const INERT = /'[^']*'?|"[^"]*"?|`[^`]*`?|--[^\n]*|\/\*(?!!)[^]*?(?:\*\/|$)/g;
const DROP = /^drop (database|schema|table|keyspace|tablespace|owned|user|role|collection|measurement|extension)\b/;
const ALWAYS_TRUE = /\bwhere (?:true|1|(\w+) ?= ?\1)(?: returning\b.*)?$/;

function classify(statement: string): Statement | undefined {
  const dropped = DROP.exec(statement)?.[1];
  if (dropped) return { kind: "drop", name: `DROP ${dropped.toUpperCase()}` };
  if (/^drop .* cascade$/.test(statement)) return { kind: "drop", name: "DROP … CASCADE" };
  if (/^alter table .* drop (?!constraint|index|key|foreign|primary|default|not null|check|identity)/.test(statement)) {
    return { kind: "drop", name: "ALTER TABLE … DROP" };
  }
  if (/^truncate \S/.test(statement)) return { kind: "wipe", name: "TRUNCATE" };
  if (/^match \(\w+\) detach delete\b/.test(statement)) return { kind: "wipe", name: "DETACH DELETE on every node" };
  const verb = /^(?:delete(?= from )|update(?= \S+ (?:(?:as )?\w+ )?set ))/.exec(statement)?.[0];
  const isNarrowed = /\b(?:where|limit)\b/.test(statement) && !ALWAYS_TRUE.test(statement);
  return verb && !isNarrowed ? { kind: "wipe", name: `${verb.toUpperCase()} on every row` } : undefined;
}

/** The first statement of `script` that drops something or touches every row. `escapes`: `\'` ends no string. */
export function destructiveStatement(script: string, escapes: boolean): Statement | undefined {
  // What stands between `$$` is text, unless DO runs it.
  const plain = (escapes ? script.replace(/\\[\\'"]/g, "") : script)
    .replace(/(\bdo\s{0,9})?\$\$([^]*?)\$\$/gi, (_, runs, body) => runs ? `;${body};` : "''");
  const code = plain.replace(INERT, (inert) => /^['"`]/.test(inert) ? `_${inert.replace(/\W/g, "")}` : " ")
    .toLowerCase();
  // A client's own commands, such as `\c shop` or `.mode csv`, end with their line.
  for (const part of code.split(/;|^[ \t]*(?:[\\.]\w.*|go[ \t]*)$|\/\*!\d*/m)) {
    const text = part.replace(/\s+/g, " ").trim().replace(
      /^(?:explain analyze |begin |with .*\) (?=delete |update )|if exists ?\(.*\) )/,
      "",
    );
    const statement = classify(text);
    if (statement) return statement;
  }
  return undefined;
}
