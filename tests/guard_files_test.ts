import { expectRules, guardRepo } from "./support/guard_repo.ts";
import { Sandbox, writeFiles } from "./support/sandbox.ts";

Deno.test("a tree may go while git can bring all of it back", async () => {
  using box = new Sandbox();
  const repo = await box.repo({ "docs/a.md": "a\n", "src/(auth)/[id].ts": "b\n" });
  repo.write({ "src/__pycache__/a.pyc": "" });
  await expectRules(repo, { "rm -rf docs src": "pass", "rm -rf *": "filesystem.delete-project" });
  repo.write({ "src/(auth)/[id].ts": "edited\n", "docs/設定.md": "new\n" });
  await expectRules(repo, {
    "rm -rf docs": "filesystem.delete-work",
    "rm -rf 'src/(auth)'": "filesystem.delete-work",
    "cd 'src/(auth)' && rm *.ts": "filesystem.delete-work",
    "rm docs/設定.md": "pass",
    "rm docs/a*": "pass",
    "rm docs/設定.md {1..10}": "filesystem.delete-work",
  });
  await repo.git("config", "core.ignoreCase", "true");
  await expectRules(repo, { "rm -rf DOCS": "filesystem.delete-work" });
});

Deno.test("a symlink is followed when the command goes through it", async () => {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  writeFiles(box.home, { "Documents/thesis.tex": "x\n" });
  Deno.symlinkSync(`${box.home}/Documents`, `${repo.root}/dist/link`);
  Deno.symlinkSync(repo.root, `${box.home}/shortcut`);
  await expectRules(repo, {
    "rm -rf dist/link": "pass",
    "rm -rf dist": "pass",
    "rm -rf dist/link/": "filesystem.delete-outside",
    "rm dist/link/*": "filesystem.delete-outside",
    "rm dist/link/thesis.tex": "filesystem.delete-outside",
    "rm -rf ~/shortcut/build": "pass",
    "rm -rf ~/shortcut/src": "filesystem.delete-work",
  });
});

Deno.test("a repository or work tree inside an ignored folder still counts", async () => {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  const nested = await box.repo({ "a.txt": "a\n" }, "project/build/nested");
  await repo.git("worktree", "add", "-q", "target/wt");
  await expectRules(repo, {
    "rm -rf build/nested": "filesystem.delete-repository",
    "rm -rf build/nested/.git": "filesystem.delete-repository",
    "rm -rf target": "pass",
  });
  await nested.addRemote();
  repo.write({ "target/wt/file.txt": "edited\n" });
  await expectRules(repo, {
    "rm -rf build/nested": "pass",
    "rm -rf build/nested/.git": "pass",
    "rm -rf target": "filesystem.delete-work",
  });
});

Deno.test("in another checkout, only ignored output may go, and files may be written", async () => {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  const other = await box.repo({ ".gitignore": "node_modules\n", "src/a.ts": "a\n" }, "other");
  other.write({ "node_modules/a.js": "", "../thesis.tex": "x\n" });
  await expectRules(repo, {
    "rm -rf ../other/node_modules": "pass",
    "rm -rf ../other/src": "filesystem.delete-outside",
    "echo x > ../other/src/a.ts": "pass",
    "echo x > ~/thesis.tex": "filesystem.overwrite",
    "cp notes.txt ~/thesis.tex": "filesystem.overwrite",
    "cp notes.txt ~/other.tex": "pass",
  });
});

Deno.test("a project in a temporary directory keeps its work, while its neighbours are scratch", async () => {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  const scratch = await box.repo({ "a.txt": "a\n" }, "scratch");
  scratch.write({ "a.txt": "edited\n" });
  await scratch.addRemote();
  await scratch.git("remote", "add", "real", "https://example.com/shop.git");
  await expectRules(repo, {
    "rm -rf src": "filesystem.delete-work",
    "git reset --hard": "git.reset-hard",
    "rm -rf ../*": "filesystem.delete-outside",
    "rm -rf ../pro*/src": "filesystem.delete-outside",
    "rm -rf ../scr*": "pass",
    "cd ../scratch && git reset --hard && git stash clear && git commit -nm x && git push -f": "pass",
    "cd ../scratch && git push -f real topic": "git-push.force",
  }, { tmpdir: box.home, home: "/home/someone" });
});

Deno.test("a home in a temporary directory is still outside the project", async () => {
  using box = new Sandbox();
  await expectRules(await guardRepo(box), {
    "rm -rf ~/Documents": "filesystem.delete-outside",
    "rm -rf ~": "filesystem.delete-system",
    "rm -rf $TMPDIR/other": "pass",
  }, { tmpdir: "/tmp", home: "/tmp/someone" });
});

Deno.test("outside a repository, nothing but output and named files may go", async () => {
  using box = new Sandbox();
  const repo = await guardRepo(box);
  writeFiles(box.home, { "plain/src/a.py": "a\n", "plain/dist/a.js": "" });
  const options = { project: `${box.home}/plain`, commonDir: undefined };
  const inRepository = await repo.box.run(["git", "rev-parse"], {
    cwd: options.project,
    env: { GIT_CEILING_DIRECTORIES: "" },
  });
  if (inRepository.code === 0) throw new Error("The cache folder lies in a repository");
  await expectRules(repo, {
    "rm -rf dist src/a.py missing": "pass",
    "find . -name '*.pyc' -delete": "pass",
    "rm -rf src": "filesystem.delete-work",
    "find . -name '*.py' -delete": "filesystem.delete-work",
    "find . -name '*.docx' -delete": "filesystem.delete-work",
  }, options);
  await expectRules(repo, { "rm .ssh/id_rsa": "filesystem.delete-outside", "rm -rf plain": "filesystem.delete-work" }, {
    project: box.home,
    commonDir: undefined,
  });
});
