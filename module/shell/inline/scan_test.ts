import { expectCalls, expectEach } from "../../../tests/support/shell.ts";
import { shellQuote } from "../../core/text.ts";

function under(interpreter: string, ...programs: string[]) {
  return programs.map((code) => `${interpreter} ${shellQuote(code)}`);
}

Deno.test("deleting a tree in inline code is a recursive rm", () =>
  expectEach("rm", "rm -r -- /home/me/x", [
    ...under(
      "python3.12 -Bc",
      "import shutil; shutil.rmtree('/home/me/x')",
      "from shutil import rmtree as r; r(Path.home() / 'x')",
      "d = os.environ['HOME']\nshutil.rmtree(f'{d}/x', ignore_errors=True)",
      "[shutil.rmtree(os.path.expanduser(d)) for d in ['~/x']]",
    ),
    "python - ~/x <<E\nshutil.rmtree(sys.argv[1])\nE",
    ...under(
      "node -e",
      "require('fs').rmSync(path.join(os.homedir(), 'x'), {recursive: true})",
      "const q = /'/; await fs.promises.rm(`${process.env.HOME}/x`, {recursive: true})",
      "['/home/me/x'].forEach((d) => fs.rmSync(d, {recursive: true}))",
    ),
    ...under("deno eval", "Deno.removeSync(Deno.env.get('HOME') + '/x', {recursive: true})"),
    ...under("perl -MFile::Path -le", 'rmtree "$ENV{HOME}/x"'),
    ...under("ruby -e", 'FileUtils.rm_rf("#{Dir.home}/x")'),
  ]));

Deno.test("deleting a file is a plain rm, and a computed target is unknown", () =>
  expectCalls("rm", {
    "python -c \"Path('a').unlink(missing_ok=True)\"": "rm -- a",
    "python -c \"for f in glob.glob('*.o'): os.remove(f)\"": "rm -- *.o",
    "python -c \"shutil.rmtree('$d')\"": "rm -r -- ‹$d›",
    "python -c 'shutil.rmtree(target)'": "rm -r -- ‹<target>›",
    "python -c \"d = 'a'\nif t: d = 'b'\nos.remove(d)\"": "rm -- a b",
    "python -c \"def d(p): os.remove(p)\nd('a'); d('b')\"": "rm -- a; rm -- b",
    "python -c \"for d, _, fs in os.walk('a'): [os.remove(d + '/' + f) for f in fs if f.endswith('.o')]\"":
      "rm -- a/**/*.o",
    'php -r \'unlink("a" . "b");\'': "rm -- ab",
  }));

Deno.test("commands that inline code starts are followed", () =>
  expectEach("git", "git clean -f", [
    ...under(
      "python -c",
      "__import__('os').system('git clean %s' % '-f')",
      "import subprocess as s; s.run(['git', 'clean'] + ['-f'], check=True)",
      "subprocess.call('git clean -f'.split())",
      "exec(\"os.system('git clean -f')\")",
    ),
    ...under(
      "node -e",
      "const {execSync: e} = require('node:child_process'); e('git clean -f')",
      "child_process.spawnSync('git', ['clean', '-f'], {stdio: 'inherit'})",
    ),
    ...under("deno eval", "new Deno.Command('git', {args: ['clean', '-f']}).outputSync()"),
    ...under("bun -e", "await Bun.$`git clean -f`"),
    ...under("perl -e", 'system "git", "clean", "-f"', "print qx{git clean -f}", 'open(F, "git clean -f|")'),
    ...under("ruby -e", "`git clean -f`", "system(*%w[git clean -f])"),
    ...under("php -r", "shell_exec('git clean -f');"),
    ...under("awk", 'BEGIN { system("git " "clean -f") }', 'BEGIN { print "git clean -f" | "sh" }'),
  ]));

Deno.test("strings, comments, patterns and namesakes in inline code are data", () =>
  expectEach("rm", "", [
    ...under(
      "python -c",
      "print('''os.system('rm x')''') # os.remove('x')",
      "names.remove('x')",
      "subprocess.run(['echo', 'a; rm x'])",
    ),
    ...under("node -e", "/a/.exec('rm x') /* fs.rmSync('x') */", "console.log(`execSync('rm x')`)"),
    ...under("perl -pe", 's/unlink "x"/`rm x`/g', "print if /`rm x`/"),
    ...under("ruby -e", "h.delete('x'); puts '`rm x`'"),
    ...under("awk", '/a|system("rm x")/ { print "rm x" }'),
    "echo \"os.remove('x')\" | python script.py",
  ]));
