import assert from "assert";
import * as fc from "fast-check";
import { callsOf, CONTEXT } from "../../tests/support/shell.ts";
import { analyse } from "./analyse.ts";

function nest(open: string, close: string, inner = "rm x", levels = 1000) {
  return open.repeat(levels) + inner + close.repeat(levels);
}

Deno.test("long ordinary input is analysed whole", async () => {
  const lines = [
    "echo 'one more line of text'\n".repeat(11_000),
    `cat > f <<'E'\n${"some `text' (here\n".repeat(60_000)}E\n`,
    `cat > f <<E\n${"some $HOME text\n".repeat(20_000)}E\n`,
    `echo ${"a".repeat(1_000_000)}\n`,
    `python3 - <<'E'\n${"out.write(f(a, [1, 2]) + 'x')\n".repeat(10_000)}E\n`,
    "for i in {1..100000}; do touch $i; done\n",
    'walk() { for f in "$1"/*; do walk "$f"; done; }; walk .\n',
  ];
  for (const line of lines) assert.equal((await callsOf("rm", `${line}rm x`)).length, 1);
});

const BOMBS = {
  subshells: nest("( ", " )"),
  groups: nest("{ ", "; }"),
  substitutions: nest("echo $(", ")"),
  "quoted substitutions": nest('echo "$(', ')"'),
  conditionals: nest("if a; then ", "; fi"),
  defaults: `echo ${nest("${a:-", "}", "$(rm x)")}`,
  arithmetic: `echo $((${nest("(", ")", "$(rm x)")}))`,
  tests: `[[ ${nest("( ", " )", "$(rm x)")} ]]`,
  wrappers: nest("sudo ", ""),
  evals: nest("eval ", ""),
  "nested braces": `echo ${nest("{a,", "}", "$(rm x)")}`,
  "braces in a row": `echo ${"{a,b}".repeat(60)}; rm x`,
  loops: nest("for i in a b c d e f g h; do ", "; done", "rm x", 20),
  "while loops": nest("while a; do v=$v.; ", "; done", "rm x", 40),
  doubling: `a=xx; ${"a=$a$a; ".repeat(60)}rm x`,
  "doubling arrays": `a=(x); ${'a=("${a[@]}" "${a[@]}"); '.repeat(60)}rm x`,
  functions: `${Array.from({ length: 40 }, (_, n) => `f${n}() { f${n + 1}; f${n + 1}; }; `).join("")}f0; rm x`,
  branches: `${Array.from({ length: 30 }, (_, n) => `t && v${n}=a; `).join("")}rm x ${
    Array.from({ length: 30 }, (_, n) => `$v${n}`).join(" ")
  }`,
  "a script that runs itself": "echo 'sh f; sh f' > f; sh f; rm x",
  "many commands": `${"a;".repeat(500_000)}rm x`,
  "syntax errors": `${") ".repeat(100_000)}\nrm x`,
  python: `python -c '${nest("(", ")", 'os.system("rm x")')}'`,
  powershell: `pwsh -c '${nest("(", ")")}'`,
  length: `${" ".repeat(3_000_000)}rm x`,
};

for (const [name, command] of Object.entries(BOMBS)) {
  Deno.test(`a bomb is analysed or named as over a limit: ${name}`, async () => {
    const { invocations, overLimit } = await analyse(command, CONTEXT);
    assert.ok(overLimit || invocations.some(({ program }) => program === "rm"));
  });
}

Deno.test("a fork bomb is named as one", async () => {
  assert.match((await analyse(":(){ :|:& };:", CONTEXT)).overLimit ?? "", /forks itself/);
});

Deno.test("no text makes the analysis throw or leak its marks", async () => {
  const syntax =
    "$( ) ${ } ` \" ' \\ ; | & && \n < > <<E <<< ( { [[ ]] (( )) $x $@ = * # , .. ~ % / :- [ ] \uFDD0 if then fi for in do done case esac";
  const programs =
    "sh -c eval xargs -I find -exec env -S git cd read printf echo tr sed awk python perl -e node ruby cmd /c pwsh " +
    "ssh docker exec parallel ::: set export alias trap os.system system( rm constructor __proto__";
  const token = fc.constantFrom(...`${syntax} ${programs}`.split(" "));
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(token, fc.constantFrom(" ", " ", "")), { maxLength: 12 }), async (parts) => {
      assert.doesNotMatch(JSON.stringify(await analyse(parts.flat().join(""), CONTEXT)), /[\uFDD0-\uFDD3]/);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
