import assert from "assert";
import { CONTEXT } from "../../tests/support/shell.ts";
import { analyse } from "./analyse.ts";
import { changesNothing, writtenPaths } from "./effects.ts";

Deno.test("the paths that a command plainly writes are listed", async () => {
  const expected = {
    "a < i > o 2>> e 3> /dev/null": "o e",
    "tee -a a b": "a b",
    "sed -i.bak -e s/a/b/ f": "f",
    "sed -i '' s/a/b/ f": "f",
    "sed s/a/b/ f": "",
    "perl -pi -e 1 f": "f",
    "cp a b.txt": "b.txt",
    "cp x/a d": "d d/a",
    "mv -t d a": "a d/a",
    "ln -s x/a": "a",
    "install -m 755 a bin/": "bin/a",
    "touch -r a b": "b",
    "dd if=a of=b": "b",
    "truncate -s 0 a": "a",
    "patch -p1 a fix": "a",
    "curl -sSo a https://example.com": "a",
    "chmod -x a": "a",
    "git -C d log --output=a": "/code/app/d/a",
    "git restore --staged a": "",
    "python -c \"open('a').read(); open('b', 'w'); Path('c').write_text('')\"": "b c",
    "node -e \"fs.writeFileSync('a', 'b')\"": "a",
  };
  for (const [command, paths] of Object.entries(expected)) {
    const { invocations } = await analyse(command, CONTEXT);
    assert.equal(invocations.flatMap(writtenPaths).map((word) => word.text).join(" "), paths, command);
  }
});

async function leavesAlone(command: string) {
  return (await analyse(command, CONTEXT)).invocations.every(changesNothing);
}

Deno.test("readers change nothing", async () => {
  const commands = [
    "cd a && ls | grep b > /dev/null",
    "env A=1 sh -c 'git status'",
    "git branch -vv; git stash list; git config a.b",
    "sed -n 1,5p f",
  ];
  for (const command of commands) assert.ok(await leavesAlone(command), command);
});

Deno.test("anything else may change something", async () => {
  const commands = [
    "make",
    "./ls",
    "$x",
    "sh a.sh",
    "echo > f",
    "{ ls; } > f",
    "find . -delete",
    "find . -exec touch {} +",
    "sort -o f",
    "sed 'w f' g",
    "git add .",
    "git stash",
    "git branch a",
    "git branch -D a",
    "git config a.b c",
    "git diff --output=f",
  ];
  for (const command of commands) assert.ok(!await leavesAlone(command), command);
});

Deno.test("a sed or awk script changes nothing only if it plainly prints", async () => {
  const isHarmless = async (command) =>
    (await analyse(command, { cwd: "/p", home: "/h" })).invocations.every(changesNothing);
  for (
    const command of [
      "sed -e '/^$/d' -e 's/^# //' a",
      String.raw`sed -n '/start/,/e\/nd/p;10,+5p' a`,
      `awk -F: '$3 > 1 || /x/ { printf "%s|>\\n", $1 }' a`,
    ]
  ) assert.ok(await isHarmless(command), command);
  for (
    const command of [
      "sed -n '/x/w out' a",
      "sed 's/a/b/w out' a",
      "sed 's/a/b/e' a",
      'sed "$SCRIPT" a',
      `awk '{ print "}" > "out" }' a`,
      `awk '{ print | "sh" }' a`,
      `awk '{ "make" | getline }' a`,
      `awk 'BEGIN { system("make") }'`,
      "awk -f script.awk a",
    ]
  ) assert.ok(!await isHarmless(command), command);
});
