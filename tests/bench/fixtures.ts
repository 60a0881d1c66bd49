// What the benchmarks measure on, and against.
import assert from "assert";
import type { LogRecord } from "../../module/marker/log.ts";
import { Store } from "../../module/marker/store.ts";
import { type Repo, type Sandbox, writeFiles } from "../support/sandbox.ts";

/** Harmless commands of the kinds that an agent runs all day. They are also harmless to run in an empty project. */
export const EVERYDAY = [
  "ls -la",
  "git status --short",
  "cat README.md | head -20",
  "grep -rn 'TODO' . --include='*.ts' | head",
  "git diff --stat && git log --oneline -5",
  "find . -name '*.md' -not -path './.git/*' | wc -l",
  "mkdir -p build && echo done > build/stamp",
  "sed -n '1,40p' README.md",
  'for file in *.md; do wc -l "$file"; done',
  "test -f package.json && npm test 2>&1 | tail -30 || echo 'no tests'",
  'echo "on $(git branch --show-current)"',
  "cd . && pwd",
  "git log --format='%h %s' -10 | awk '{print $1}' | sort | uniq -c",
  "awk -F: 'NR <= 3 { print NR, $1 }' README.md 2>/dev/null",
  "find . -type f -name '*.md' -exec wc -l {} +",
  "find . -maxdepth 2 -type f | grep -v '^./.git/' | xargs ls -l",
  "sed 's/Project/Demo/g' README.md > build.out; cat build.out",
  "sed -e '/^$/d' -e 's/^# //' README.md | tr a-z A-Z",
  'while read -r line; do echo "> $line"; done < README.md',
  'for n in 1 2 3; do printf "%s\\n" "row $n"; done | tail -1',
  'for file in $(git ls-files); do echo "== $file"; head -3 "$file"; done',
  'if [ -d src ]; then ls src; else echo "no src"; fi',
  'root=$(git rev-parse --show-toplevel) && ls "$root"',
  'echo "$(wc -l < README.md) lines, $(git rev-list --count HEAD) commits"',
  "diff <(sort README.md) <(sort -r README.md) || true",
  "cat <<'EOF' > notes.out\nfirst\nsecond\nEOF",
  "echo checked >> notes.out && tail -n 2 notes.out",
  "git diff HEAD --name-only 2>&1 | head -50",
  "git show --stat HEAD | sed -n '1,12p'",
  "git branch -a && git remote -v && git stash list",
  "grep -c '' README.md; grep -n -i -E 'project|demo' README.md | cut -d: -f1",
  "(cd .git && ls) | sort | head -5",
  'case "$(uname -s)" in Linux) echo linux ;; *) echo other ;; esac',
  "ls -R . 2>/dev/null | head -40 > /dev/null; echo $?",
  "du -sh . | cut -f1; date +%Y > /dev/null",
  "tar -cf - README.md | wc -c",
];

export function everyday(round: number): string {
  return EVERYDAY[round % EVERYDAY.length];
}

const BARE = "const buffer = new Uint8Array(65536);\nwhile (Deno.stdin.readSync(buffer));\n";

/** The command line of a Deno script that only reads its stdin. */
export function bareLine(box: Sandbox): string {
  writeFiles(box.dir, { "bare/bare.ts": BARE });
  return `deno run -q --no-prompt --no-config "${box.dir}/bare/bare.ts"`;
}

/** A variant that starts that script as a host starts a hook: through `sh -c`, with a payload. */
export function bareScript({ box, root }: { box: Sandbox; root: string }): () => Promise<void> {
  const line = bareLine(box);
  return async () => assert.equal((await box.run(["sh", "-c", line], { cwd: root, input: "{}" })).code, 0);
}

export interface Size {
  readonly files?: number;
  readonly markers?: number;
  readonly logLines?: number;
}

/** `$HOME/large`, clean on `main`. Its files are README.md and `src/m<N / 100>/f<N>.ts`. */
export async function largeRepo(box: Sandbox, size: Size = {}): Promise<Repo> {
  const { files = 50_000, markers = 5_000, logLines = 100_000 } = size;
  const repo = await box.repo(null, "large");
  const file = (path: string, text: string) => `M 644 inline ${path}\ndata ${text.length}\n${text}\n`;
  const input = [
    "commit refs/heads/main\ncommitter Test <test@example.com> 1700000000 +0000\ndata 5\nStart\n",
    file("README.md", "# Project\n"),
    ...Array.from(
      { length: files },
      (_, n) => file(`src/m${Math.floor(n / 100)}/f${n}.ts`, `export const n = ${n};\n`),
    ),
  ].join("");
  const { code, stderr } = await box.run(["git", "fast-import", "--quiet"], { cwd: repo.root, input });
  assert.equal(code, 0, stderr);
  await repo.git("reset", "-q", "--hard");
  fillStore(new Store(`${repo.root}/.git/harness`, "claude"), markers, logLines);
  // Git reads a file again while it is as new as the index, which it never is in a checkout of any age.
  await new Promise((resolve) => setTimeout(resolve, 1100));
  await repo.git("update-index", "-q", "--refresh", "--force-write-index");
  return repo;
}

function fillStore(store: Store, markers: number, logLines: number): void {
  for (let n = 0; n < markers; n++) {
    store.write({ name: "check" }, n.toString(16).padStart(64, "0"), { outcome: "passed", data: {} });
  }
  const entries = [
    { gate: "check", outcome: "passed", name: "test", ms: 1200 },
    { gate: "check", outcome: "reused", name: "lint" },
    { gate: "git", outcome: "refused", name: "git.reset-hard", detail: "git reset --hard" },
    { gate: "review", outcome: "rejected", findings: 2, ms: 40_000 },
  ] as const;
  const lines = Array.from({ length: logLines }, (_, n) => {
    const at = new Date(Date.now() - (logLines - n) * 20_000).toISOString();
    return `${JSON.stringify({ version: 1, at, by: store.by, ...entries[n % entries.length] } satisfies LogRecord)}\n`;
  });
  writeFiles(store.dir, { "log.jsonl": lines.join("") });
}
