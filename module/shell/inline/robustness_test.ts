import assert from "assert";
import * as fc from "fast-check";
import { CONTEXT, expectEach } from "../../../tests/support/shell.ts";
import { shellQuote } from "../../core/text.ts";
import { analyse } from "../analyse.ts";

/** Real scripts for each interpreter. They are only ever analysed. */
const SCRIPTS = {
  "node -e": [
    "const fs = require('node:fs'); (a.b||[]).map(x => x.name).forEach((p) => fs.rmSync(path.join(os.homedir(), p), {recursive: true}))",
    "import {execSync as e} from 'child_process'; for (const d of ['a'].concat([])) e(`ls ${d}`.split(' ').join(''), {cwd: x ?? '.'})",
    "function w(f) { fs.writeFileSync(f, Buffer.from('eA==', 'base64')) } w(process.argv[1]); eval('spawn(\"a\", [])')",
  ],
  "python3 -c": [
    "import os, subprocess as s\nfor d, _, fs in os.walk('a'): [os.remove(f'{d}/{f}') for f in fs or [] if f.endswith('.o')]",
    "def r(c): s.run(['git', '%s' % c] + [], shell=True, input='x')\nr('{}'.format(os.environ.get('A'))); getattr(os, 'system')(' '.join([]))",
    "with tempfile.NamedTemporaryFile() as t: os.chdir(t.name); open(Path('a').parent / 'b', 'w'); Path().rglob('*'); os.execvp('a', [])",
  ],
  "perl -e": ['my $d = "$ENV{HOME}/x"; unlink <*.o>, qw(a b); open(F, "|ls $d"); s{a}{b}; system qx/ls/ . $ARGV[0]'],
  "ruby -e": ['Dir.glob("#{Dir.home}/*").each { |f| File.delete f }; system(*%w[a b]); [].each do |x| `ls #{x}` end'],
  "php -r": ['$a = getenv("A") . "/x"; unlink("$a"); file_put_contents($argv[1], sprintf("%s", $_ENV["B"]));'],
  "echo a b | awk": ['/a/ { system("rm " $1); print $0 | "sh"; "ls" | getline x }'],
  "lua -e": ["os.execute('ls ' .. x); os.remove(t[1]) -- note"],
  "Rscript -e": ["unlink(c('a'), recursive = TRUE); system2('ls', args = c())"],
  "osascript -e": ['do shell script "ls \\"a\\""'],
  "pwsh -c": [
    '$d = Join-Path $env:TEMP a; gci $d -Filter *.o | % { rm -Recurse $_ }; iex "ls $(pwd)" > x; saps a -Arg b,c',
  ],
  "cmd /c": ['set a=b & if not exist "%a%" (cd /d x && rd/s/q %a% 2>nul) else start /b del ^& *.*'],
};

/** Set it higher to search for longer. */
const numRuns = Number(Deno.env.get("HARNESS_FUZZ_RUNS") ?? 300);

const tokensOf = (script) => script.match(/\w+|\s+|'[^']*'|\[\]|\|\||=>|[^]/g);

Deno.test("the elements of an empty list are unknown, and no error", () =>
  expectEach("rm", "", [
    'node -e "(a.b||[]).map(x=>x.c)"',
    'node -e "(a.b||[]).map(x=>x.name); fs.rmSync"',
    "ruby -e '[].each { |x| system(x.name.split) }'",
  ]));

for (const [interpreter, scripts] of Object.entries(SCRIPTS)) {
  Deno.test(`no script makes the analyser throw: ${interpreter}`, async () => {
    const token = fc.constantFrom(
      ...scripts.flatMap(tokensOf),
      ..."()[]{}.,=+|\"'`\\\n",
      "[]",
      "constructor",
      "__proto__",
    );
    const soup = fc.array(token, { maxLength: 20, size: "max" });
    const edit = fc.tuple(fc.nat(200), fc.nat(6), fc.array(token, { maxLength: 2 }));
    const mutant = fc.tuple(fc.constantFrom(...scripts), fc.array(edit, { maxLength: 4 }), fc.nat(200)).map(
      ([script, edits, end]) => {
        const tokens = tokensOf(script);
        for (const [at, removed, added] of edits) tokens.splice(at % (tokens.length + 1), removed, ...added);
        return tokens.slice(0, end);
      },
    );
    await fc.assert(
      fc.asyncProperty(fc.oneof(soup, mutant), async (tokens) => {
        const line = await analyse(`${interpreter} ${shellQuote(tokens.join(""))} a`, CONTEXT);
        assert.ok(line.overLimit || line.invocations.length > 0);
      }),
      { seed: 1, numRuns },
    );
  });
}
