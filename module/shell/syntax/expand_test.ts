// Real bash is the oracle: these scripts run nothing but builtins that print.

import assert from "assert";
import * as fc from "fast-check";
import { callsOf } from "../../../tests/support/shell.ts";

const SETUP = `s='a  b'; e=; p=/x/y.tar.gz; n=s; l=(one 'two 2' three); unset u; set -- 'p 1' p2 p3`;
const PRINT = "printf '<%s>'";

async function agreeWithBash(scripts: readonly string[]) {
  const all = scripts.map((script) => `(${SETUP}; ${script}\n); printf '\\0'`).join("\n");
  const bash = new Deno.Command("bash", { args: ["-fc", all], clearEnv: true, env: { HOME: "/home/me" } });
  const printed = new TextDecoder().decode((await bash.output()).stdout).split("\0");
  for (const [at, script] of scripts.entries()) {
    const calls = (await callsOf("printf", `${SETUP}; ${script}`)).filter(({ args }) => args[0].text === "<%s>");
    assert.equal(
      calls.flatMap(({ args }) => args.slice(1)).map((word) => `<${word.text}>`).join(""),
      printed[at],
      script,
    );
  }
}

const PIECES = [
  ...String
    .raw`a / . - = , \$ \* '' "" 'q' "$s" $s $e "$e" $p $1 $@ "$@" "$*" $# {a,b} {1..3} {x} {,c{d,e}} $'\t\x41' ~`
    .split(" "),
  ...`{l[1]} {l[@]} {#l[@]} {#p} {p##*/} {p%.*} {p%%.*} {p#*/} {p/y/z} {p//./_} {p:3} {p:1:1} {!n} {s^^} {e:-d} {u-$s} {s:+k} {e:+k} {@:2}`
    .split(" ").flatMap((inner) => [`$${inner}`, `"$${inner}"`]),
  "\\ ",
  "$(echo x  y)",
  '"$(echo "x  y")"',
];

Deno.test("words expand as in bash", async () => {
  // Braces after a bare `$name` lengthen the name, which no line relies on.
  const word = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(""))
    .filter((text) => !/\$[a-z][\w{]|~[\w.{-]/.test(text));
  await agreeWithBash((await fc.sample(word, { seed: 1, numRuns: 600 })).map((text) => `${PRINT} : ${text}`));
});

Deno.test("loops, functions and builtins pass values on as in bash", () =>
  agreeWithBash([
    `for w in $s {01..03} {c..a}; do ${PRINT} "$w"; done`,
    `f() { shift; local s=in; ${PRINT} "$@" $s; }; f 1 2 '3 4'; ${PRINT} "$s" "$1"`,
    `l+=(four); l[0]=zero; s+=c; ${PRINT} "\${l[@]}" "$s" "\${l[@]:1:2}" "\${l[-1]}"`,
    `IFS=: read a b <<< 'x:y:z'; ${PRINT} $a $b`,
    `IFS=,; v=a,b; ${PRINT} $v`,
    `printf 'a b\\nc\\n' | while read x y; do ${PRINT} "$x" "$y"; done`,
    `printf -v v '%s-%03d' a 7; ${PRINT} $v`,
    `: \${u:=new}; eval "v=\\$u"; ${PRINT} $v ~/a x=~/b '~'`,
    `v=$(while read r; do echo "$r"; done <<-E\n\t$s \\$s\n\tE\n); ${PRINT} "$v"`,
  ]));
