import assert from "assert";
import { callsOf, expectCalls, expectEach, showWord } from "../../tests/support/shell.ts";

Deno.test("a command is found wherever the grammar lets it stand", () =>
  expectEach("rm", "rm x", [
    "a; rm x",
    "a && b || rm x &",
    "a | rm x",
    "! (rm x)",
    "{ rm x; } 2>&1",
    "if a; then b; elif c; then rm x; fi",
    "until a; do rm x; done",
    "for ((i = 0; i < 2; i++)); do rm x; done",
    "case $1 in a) rm x;; esac",
    "coproc rm x",
    "v=$(rm x)",
    'echo "`rm x`"',
    "cat <(rm x)",
    "cat > $(rm x)",
    "cat <<E\n$(rm x)\nE",
    "echo ${v:-$(rm x)}",
    "echo ${v:?$(rm x)}",
    "echo $((1 + $(rm x)))",
    "[[ -n $(rm x) ]]",
    "f() { rm $1; }; f x",
    "trap 'rm $v' EXIT; v=x",
    "alias d=rm; d x",
    "exit; rm x",
    "\uFEFFrm x\r\nls\r\n",
  ]));

Deno.test("quoted text, comments, heredocs and functions never called are data", () =>
  expectEach("rm", "", [
    "echo 'a; rm x' \"b && rm x\" \\; rm x",
    "ls # ; rm x",
    "cat <<'E'\n$(rm x)\nE",
    "cat <<E\nrm x \\$(rm x)\nE",
    "f() { rm x; }",
    "a=(rm x)",
    "command -v rm x",
  ]));

Deno.test("a program is known by its bare name, however it is spelt", () =>
  expectEach("rm", "rm x", [
    "/bin/rm x",
    "\\r'm' x",
    "$'\\x72m' x",
    "RM.exe x",
    "{rm,x}",
    "$(which rm) x",
    "$D/rm x",
    "$SUDO rm x",
    "$RM x",
    "/bin/r? x",
  ]));

Deno.test("substitutions whose output the line settles are known", () =>
  expectCalls("rm", {
    "rm $(pwd)/a `dirname $PWD`": "rm /code/app/a /code",
    "cd src; rm $(git rev-parse --show-toplevel)": "rm /code/app",
    "rm $(cd .. && pwd)": "rm /code",
    "rm \"$(cat <<'E'\nit's (a\nb\nE\n)\"": "rm [it's (a\nb]",
    "echo a > f; rm $(<f)": "rm a",
    "rm $(date) a$RANDOM": "rm ‹$(date)› ‹a$RANDOM›",
  }));

Deno.test("mktemp gives a fresh path in the temporary directory", async () => {
  const [{ args: [a, b] }] = await callsOf("rm", "rm $(mktemp -d) $(mktemp -t x.XXXX)", { tmpdir: "/scratch" });
  assert.ok(a.known && b.known && a.text !== b.text);
  assert.match(`${a.text} ${b.text}`, /^\/scratch\/[^/]+ \/scratch\/x\.[^/]+$/);
});

Deno.test("an unset TMPDIR is empty where that would do harm", () =>
  expectCalls("rm", { "rm $TMPDIR/* $TMPDIR/usr": "rm /* /usr", "rm $TMPDIR/a ${TMPDIR:-/t}/*": "rm /tmp/a /t/*" }));

Deno.test("a word says whether it is a pattern, and what is known of its start", async () => {
  const [{ args }] = await callsOf("rm", "for f in *.o; do rm '*' a? \"$f\" /tmp/r-$n; done");
  assert.deepEqual(args, [
    { text: "*", known: true },
    { text: "a?", known: true, glob: true },
    { text: "*.o", known: true, glob: true },
    { text: "/tmp/r-$n", known: false, prefix: "/tmp/r-" },
  ]);
});

Deno.test("an unknown value stays unknown when it is quoted and parsed again", () =>
  expectEach("rm", "rm ‹$v›", ["sh -c \"rm '$v'\"", "eval \"rm '$v'\"", "echo \"rm '$v'\" | sh"]));

Deno.test("a variable keeps the value from every branch", () =>
  expectCalls("rm", {
    "v=a; v=b; rm $v": "rm b",
    "v=a; test && v=b; rm $v": "rm b; rm a",
    "if t; then v=a; else v=b; fi; rm $v": "rm a; rm b",
    "if t; then v=a; fi; rm $v": "rm a; rm ‹$v›",
    "v=a; (v=b); v=c true; rm $v": "rm a",
    "v=a; while t; do rm $v; v=b; done": "rm a; rm b",
    "v=a; f() { local v=b; }; f; rm $v": "rm a",
    "v=a; f() { v=b; t && return; v=c; }; f; rm $v": "rm c; rm b",
    "v=a; read v; rm $v": "rm ‹$v›",
    "v=1; ((v++)); rm $v": "rm ‹$v›",
    "rm ${v:-a}": "rm a; rm ‹${v:-a}›",
    "rm $([ -d x ] && echo a || echo b)": "rm a; rm b",
  }));

Deno.test("the directory follows cd on every path that can reach a command", () =>
  expectCalls("rm", {
    "cd /tmp; rm x": "/tmp",
    "mkdir /t && cd /t\nrm x": "/t",
    "cd /t || exit; rm x": "/t",
    "cd /t || rm x": "/code/app",
    "test -d /t && cd /t; rm x": "/t; /code/app",
    "(cd /t); cd /u & rm x": "/code/app",
    "cd; cd a; cd -; rm x": "/home/me",
    "pushd /t; pushd /u; popd; rm x": "/t",
    "cd $d; rm x": "undefined",
    "cd *; rm x": "undefined",
  }, (call) => call.cwd));

Deno.test("an unchecked cd into a missing directory leaves the next command where it was", async () => {
  const isDirectory = (path: string) => Promise.resolve(path === "/there");
  const places = async (line: string) => (await callsOf("rm", line, { isDirectory })).map((call) => call.cwd).join(" ");
  assert.equal(await places("cd /gone; rm *"), "/gone /code/app");
  assert.equal(await places("cd /there; rm *"), "/there");
  for (const line of ["cd /gone && rm *", "mkdir /gone; cd /gone; rm *", "set -e; cd /gone; rm *"]) {
    assert.equal(await places(line), "/gone", line);
  }
});

Deno.test("under a directory that is a pattern, a delete names the pattern", () =>
  expectCalls("rm", { "for d in p/*; do (cd $d && rm -r dist); done": "rm -r /code/app/p/*/dist" }));

Deno.test("the environment holds what the line exports or puts ahead of the command", () =>
  expectCalls("x", {
    "A=1; export B=2; C=3 x": "B=2 C=3",
    "A=1 B=$A env C=3 sh -c x": "A=1 B=1 C=3",
    "export A=1 B=2; unset A; env -u B x": "",
    "set -a; A=1; x": "A=1",
    "t && export A=0; x": "A=0",
  }, ({ env }) => [...env].map(([name, word]) => `${name}=${word.text}`).join(" ")));

Deno.test("redirects and input belong to their command", async () => {
  const [call] = await callsOf("x", "echo hi | x >a 2>>b 2>&1 &>c");
  assert.deepEqual(call.redirects.map(({ mode, target }) => `${mode} ${target.text}`), [
    "truncate a",
    "append b",
    "truncate c",
  ]);
  assert.deepEqual(call.stdin, { text: "hi\n", known: true });
  await expectCalls(
    "{",
    { "{ a; } > f": "f", "f() { a; }; f > g": "g" },
    (group) => showWord(group.redirects[0].target),
  );
});

Deno.test("an open quote runs only the lines before it", () =>
  expectCalls("rm", { 'rm a\nrm b; rm c "d': "rm a", "rm a 'b\nrm c": "" }));

Deno.test("syntax that only zsh accepts hides nothing", async () => {
  for (
    const command of [
      "{ rm x }",
      "for d (a b) rm x",
      "if [[ a ]] { rm x }",
      "() { rm x }",
      "ls a(N); rm x",
      "a &| rm x",
    ]
  ) {
    assert.equal((await callsOf("rm", command)).at(-1)?.args[0].text, "x", command);
  }
});
