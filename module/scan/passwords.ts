// Passwords that a command line gives away by where they stand, however short or word-like they are. They are masked
// in what Harness shows and stores. They never refuse a commit, where most of them would be examples.
import { groupSpan, type Span } from "./span.ts";

const QUOTED = String.raw`\\"[^"]{0,2000}\\"|"(?:\\[^]|[^"\\]){0,2000}"|\$'(?:\\.|[^'\\]){0,2000}'|'[^']{0,2000}'`;
const BARE = String.raw`\\.|[^\s;&|<>()'"\x60\\]`;
/** A shell word, which may have been cut off inside its quotes. A quote before a space closes an outer string. */
const WORD = String.raw`(?:(?:${QUOTED}|${BARE})(?:(?!["'](?:\s|$))(?:${QUOTED})|${BARE}){0,500}|["'].{1,200})`;
const SPACE = String.raw`(?:[ \t]|\\\r?\n){1,40}`;
/** What stands between an option and its value. */
const JOIN = `(?:=|${SPACE}(?!-))`;
/** The rest of a simple command. */
const REST = String.raw`(?:${QUOTED}|\\\r?\n|[<>]&|[^\n;&|]){0,1000}`;
const SECRET =
  "(?:pass(?:word|wd|phrase)|(?<![a-z])(?:pass|pw)|(?:ssh|db|store|key)pass|[_-]pwd?|secret|token|(?:api|access|secret|private|account|master)[_-]?key)";

/** Matches the value of one of `options`, attached or as the next word, and quoted with the option or not. */
function valueOf(options: string): string {
  return String.raw`\s["'](?:${options})=?([^"']{1,200})|\s(?:["'](?:${options})["']|${options})${JOIN}?(${WORD})`;
}

/** Matches the password in `user:password`, given to one of `options`. */
function afterUser(options: string, separator: string = ":"): string {
  const user = String.raw`[^\s"'${separator}]{0,100}${separator}`;
  return String.raw`\s(?:${options})${JOIN}?(?:["']${user}([^"']{1,200})|${user}(${WORD}))`;
}

/** Programs, and where each takes a password among its arguments. */
const ARGUMENTS: readonly (readonly [programs: string, password: string])[] = [
  [
    String.raw`mysql\w*|mariadb[\w-]*|my(?:cli|dumper|loader)|xtrabackup|7z[az]?|(?:un)?rar`,
    valueOf("-[ABCfNqstv]{0,4}p"),
  ],
  [String.raw`mongo\w*|cqlsh|cypher-shell|rabbitmqadmin|beeline|useradd|usermod|[\w-]{2,20} login`, valueOf("-p")],
  ["sshpass", String.raw`^(?:${SPACE}-(?:[evV]|P ?\S+))*(?:${SPACE})["']?-[ev]*p(?:${SPACE})?(${WORD})`],
  [String.raw`sqlcmd|bcp|[oit]sql|mssql-cli|(?:un)?zip|ipmitool|mosquitto_\w+`, valueOf("-P")],
  ["(?:redis|valkey|keydb)-(?:cli|benchmark)", valueOf("-a|(?:AUTH|auth|requirepass)(?= )")],
  [String.raw`ldap\w+|vsql`, valueOf("-w")],
  ["security", valueOf("-[pPw]")],
  ["ssh-keygen", valueOf("-[NP]")],
  ["influx", valueOf("-[tp](?= )")],
  ["openssl", String.raw`${valueOf("-[kK](?= )")}|\bpass:(${WORD})`],
  ["curl|etcdctl", afterUser("-[a-zA-Z]{0,6}[uU]|--(?:proxy-)?user")],
  ["https?|xh", afterUser("-a|--auth")],
  ["lftp", afterUser("-u", ",")],
  ["smbclient|rpcclient", afterUser("-U|--user", "%")],
  ["sqlplus|sqlldr|rman|(?:exp|imp)dp", String.raw`[\s=]["']?\w+/(${WORD})`],
  ["htpasswd", String.raw`\s-(?:\w*n\w*b|\w*bn)\w* \S+ (.+)|\s-\w*b\w* \S+ \S+ (.+)`],
  ["rabbitmqctl", String.raw`(?:add_user|change_password) \S+ (${WORD})`],
  [
    "curl|wget",
    String.raw`(?:[Aa]uthorization: ?(?:\w+ )?|(?:[Tt]oken|TOKEN|[Kk]ey): ?|${SECRET}\\?": ?\\?")([^"'\\\n]+)`,
  ],
  ["(?:config|configure|env) set|setx|setenv", String.raw`(?i:${SECRET}) (${WORD})`],
];

/** Commands that read a password from their standard input. */
const READS_PASSWORD =
  String.raw`(?:\bsudo(?: -\w+){0,5} (?:-\w*S|--stdin)|--(?:password-stdin|with-token|passphrase-fd)` +
  String.raw`|\b(?:(?:ch|smb|ht)?passwd|kinit|cryptsetup|sshpass|su|login|secret (?:set|put|create))(?![\w./-])` +
  String
    .raw`|\b(?:psql|pg_\w+|dropdb|mysql\w*|mongo\w*|redis-cli)\b[^\n;&|]{0,200} (?:-W|-p|--password|--askpass)(?=(?: \S+)? [-<]|$))`;

const ANYWHERE: readonly string[] = [
  String
    .raw`(?i:(?<![\w-])--?(?!-|no-|ask-)[\w.-]{0,40}?(?:${SECRET}|pwd?(?<=-pwd?)|auth))${JOIN}(${WORD})`,
  String.raw`(?:\s["']--|(?:env|export|-e) ["'])[\w-]{0,40}?(?i:${SECRET})=([^"']{1,200})`,
  // Variables and connection strings. After a bracket or a comma, such a name is a keyword argument in code.
  String
    .raw`(?:(?i:${SECRET}|(?<=[; ])pwd(?<=;.{3,4}))|_(?:AUTH|KEY))(?:_\w{1,2})?(?<!(?:\(|, )[a-z_]{1,40})=(?![=>{])(${WORD})`,
  String.raw`\$env:\w{0,40}(?i:${SECRET}) ?= ?(${WORD})`,
  String.raw`://[^\s:/"']{0,100}:(?!\d+[/?])([^\s"]{1,200})@(?=[\w[/$])`,
  String.raw`://([\w-]{20,200})@`,
  String.raw`(?<=[\s"'=/][\w.-]{1,60}):([^\s"'/]{1,200})@(?:tcp|unix)\(`,
  String
    .raw`(?i:\bidentified (?:with \w+ )?by|\b(?:user|role|login) \S+ (?:\w+ ){0,4}password ?=?) ?(?=\\?["'])(${WORD})`,
  String
    .raw`\b(?:echo|printf|yes)${SPACE}(?=(${REST}))\1\|(?!\|)\s{0,40}[^\n;&|]{0,200}?${READS_PASSWORD}`,
  String.raw`<<-? ?["']?\w+["']? ?\|[^\n;&|]{0,200}?${READS_PASSWORD}.{0,500}\n(.+)`,
  // A line of .pgpass.
  String.raw`(?<=["' ][\w.*-]{1,100}):(?:\d{4,5}|\*):[\w*-]{1,60}:[\w*-]{1,60}:([^\s"']{1,200})(?=.{0,100}pgpass)`,
  String.raw`${READS_PASSWORD}[^\n;&|]{0,500}?<<(?:< ?(${WORD})|-? ?["']?\w+.*\n(.+))`,
];

/** A variable, a command's output, a placeholder or a switch, or what was masked before. */
const NO_PASSWORD =
  /^(?:"?\$(?:[A-Z_][A-Z\d_]*|\{\w+\}|\((?!echo|printf).*|\{\{.*)?"?|["']?(?:\[redacted.*|…|true|false|)["']?)$/s;

const IN_TEXT = ANYWHERE.map((pattern) => new RegExp(pattern, "dgm"));
const IN_COMMANDS = ARGUMENTS.map(([programs, password]) => [
  new RegExp(String.raw`(?<![\w-])(?i:${programs})(?:\.exe)?(?:["']|(?![\w.-]))(${REST})`, "dg"),
  new RegExp(password, "dg"),
]);

export function findPasswords(text: string): Span[] {
  const inCommands = IN_COMMANDS.flatMap(([command, password]) =>
    [...text.matchAll(command)].flatMap((match) => valuesIn(match[1], password, match.indices![1]![0]))
  );
  const spans = IN_TEXT.flatMap((pattern) => valuesIn(text, pattern, 0)).concat(inCommands);
  // A password that is given as a variable is masked where the text sets that variable.
  const names = spans.flatMap(({ start, end }) => /^"?\$\{?(\w+)\}?"?$/.exec(text.slice(start, end))?.[1] ?? []);
  const assignments = names.length > 0 &&
    new RegExp(String.raw`\b(?:${[...new Set(names)].join("|")})=(${WORD})`, "dg");
  return spans.concat(assignments ? valuesIn(text, assignments, 0) : [])
    .filter(({ start, end }) => !NO_PASSWORD.test(text.slice(start, end)));
}

/** The group that took part in each match, for a `text` that starts at `offset` of the whole. */
function valuesIn(text: string, pattern: RegExp, offset: number): Span[] {
  return Array.from(text.matchAll(pattern), (match) => {
    const { kind, start, end } = groupSpan("password", match, match.findLastIndex((group) => group !== undefined));
    return { kind, start: start + offset, end: end + offset };
  });
}
