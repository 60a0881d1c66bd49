import assert from "assert";
import { callsOf, expectCalls, expectEach } from "../../../tests/support/shell.ts";
import { FAMILIES } from "./mod.ts";

Deno.test("the index names exactly the programs of each family", async () => {
  for (const [names, load] of FAMILIES) {
    assert.deepEqual(names.split(" ").sort(), Object.keys((await load()).LAUNCHERS).sort());
  }
});

Deno.test("a wrapper's own options and operands are taken off", () =>
  expectEach(
    "rm",
    "rm -r x",
    [
      "sudo -E -u app A=1",
      "doas -u a",
      "runuser -u a --",
      "env -i -u A B=1",
      "env -S 'A=1 nice'",
      "command -p",
      "builtin exec -a n",
      "nohup nice -n5 ionice -c3",
      "/usr/bin/time -f %e",
      "timeout -k 5 30s",
      "flock -w 1 lock",
      "stdbuf -oL setsid",
      "chroot /mnt",
      "strace -f -o log",
      "script -q /dev/null",
      "busybox",
      "watch -n 1",
      "bwrap --bind / / --unshare-all",
      "tmux new -d -s a",
      "screen -dmS a",
      "npx -y",
      "npm exec --",
      "pnpm --filter a exec",
      "yarn dlx",
      "bun x",
      "uv run --with a",
      "poetry run",
      "bundle exec",
      "conda run -n a",
      "mise exec node@20 --",
      "direnv exec .",
      "nix develop -c",
      "dotenv -e .env --",
      "cross-env A=1",
      "ssh -p 22 host -t",
      "docker exec -it -u root db",
      "docker run --rm --name a -v b:c image",
      "docker compose -f a exec -T db",
      "kubectl -n a exec pod --",
      "wsl -d Ubuntu",
      "git bisect run",
      "git submodule foreach --recursive",
    ].map((wrapper) => `${wrapper} rm -r x`),
  ));

Deno.test("a script given as an argument is followed", () =>
  expectEach(
    "rm",
    "rm -r x",
    [
      "sh -c",
      "bash -euo pipefail -c",
      "zsh -lc --",
      "su - app -c",
      "env -S",
      "flock lock -c",
      "script log -qc",
      "eval",
      "watch",
      "ssh host",
      "npx -c",
      "nix-shell -p a --run",
      "hyperfine -w 1",
      "parallel :::",
      "tmux send-keys -t a",
      "git rebase main -x",
      "git submodule foreach",
      "vagrant ssh -c",
    ].map((wrapper) => `${wrapper} 'rm -r x'`),
  ));

Deno.test("text that reaches a shell is followed", () =>
  expectEach("rm", "rm x", [
    "echo rm x | sh",
    "printf '%s x\\n' rm | tee log | sudo bash -s",
    "bash <<E\nrm x\nE",
    "cat <<E | ssh host\nrm x\nE",
    "zsh <<< 'rm x'",
    "echo cm0geA== | base64 -d | sh",
    "echo x | sed 's/^/rm /' | sh",
    "echo a x | awk '{print \"rm\", $2}' | sh",
    "source <(echo rm x)",
    "echo rm x > >(sh)",
    "echo rm x > a.sh; bash ./a.sh",
    "cat > a <<'E'\n#!/usr/bin/env bash\nrm $1\nE\n./a x",
    "sh -c 'rm \"$1\"' _ x",
    "export v=x; sh -c 'rm $v'",
    "sed '1e rm x' f",
  ]));

Deno.test("a wrapper that would run nothing is not followed", () =>
  expectEach("rm", "", [
    "bash -n -c 'rm x'",
    "bash a.sh -c 'rm x'",
    "echo rm x | bash a.sh",
    "echo rm x | sh -c cat",
    "sudo -l rm x",
    "timeout --help rm x",
    "parallel --dry-run rm ::: x",
    "find . -name -exec rm x \\;",
    "rm() { :; }; rm x",
  ]));

Deno.test("a literal listing becomes known words", () =>
  expectCalls("rm", {
    "echo a 'b c' | xargs rm": "rm a b c",
    "printf 'a b\\nc\\n' | xargs -I@ rm @.o": "rm [a b.o]; rm c.o",
    "echo a b | xargs -n1 sh -c 'rm $0'": "rm a; rm b",
    "parallel rm {}.o ::: a b": "rm a.o; rm b.o",
    "parallel rm {2}/{1} ::: a b ::: c": "rm c/a; rm c/b",
  }));

Deno.test("any other listing is named as the source of its words", () =>
  expectCalls("rm", {
    "find a -exec rm {} +": "find",
    "find a -execdir sh -c 'rm \"$1\"' _ {} \\;": "find",
    "find a | grep b | sort | xargs rm": "find",
    "find a -print0 | while IFS= read -r -d '' f; do rm \"$f\"; done": "find",
    "for f in $(ls a); do rm $f; done": "ls",
    "fd b -x rm": "fd",
    "ls | xargs -I{} rm /etc/{}": "undefined",
    "ls | xargs -I{} rm {}/..": "undefined",
  }, ({ args }) => args[0].listedBy?.program));

Deno.test("an invocation says what it runs under, and where", async () => {
  await expectCalls("rm", {
    "sudo env -C /t sh -c 'rm x'": "sudo,env,sh undefined /t",
    "ssh h 'rm x'": "ssh host undefined",
    "docker exec -w /app c rm x": "docker container /app",
  }, ({ via, remote, cwd }) => `${via} ${remote} ${cwd}`);
  assert.equal((await callsOf("sh", "sh -c ls"))[0].wrapper, true);
  assert.equal((await callsOf("sh", "sh a.sh"))[0].wrapper, undefined);
  assert.equal((await callsOf("find", "find -exec ls {} +"))[0].wrapper, undefined);
});
