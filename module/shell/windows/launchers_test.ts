import assert from "assert";
import { callsOf, expectCalls, expectEach, show } from "../../../tests/support/shell.ts";
import { shellQuote } from "../../core/text.ts";

Deno.test("deletes in cmd and PowerShell are an rm of a slash path", () =>
  expectEach("rm", "rm -r -- /c/Users/x", [
    ...[
      "rd /s /q C:\\Users\\x",
      'echo a & rmdir/s "C:\\Users\\x"',
      "if exist a del /f /s C:\\Users\\x",
      "set d=C:\\Users&& r^d /s %d%\\x",
    ]
      .map((line) => `cmd.exe /c ${shellQuote(line)}`),
    ...[
      "Remove-Item -Recurse -Force C:\\Users\\x",
      "$d='C:\\Users'; ri -r -LiteralPath \"$d\\x\" -ErrorAction Stop",
      "if (Test-Path a) { rm (Join-Path C:\\Users x) -Rec }",
      "Get-Item C:\\Users\\x | Remove-Item -Recurse",
      "[IO.Directory]::Delete('C:\\Users\\x', $true)",
      "iex 'del C:\\Users\\x -r'",
    ].map((line) => `pwsh -NoProfile -ExecutionPolicy Bypass -c ${shellQuote(line)}`),
    `powershell -enc ${btoa([..."rm -r C:\\Users\\x"].map((char) => `${char}\0`).join(""))}`,
  ]));

Deno.test("quoted text, comments and dry runs delete nothing", () =>
  expectEach("rm", "", [
    "cmd /c 'echo \"a & del x\"'",
    "pwsh -c 'echo \"a; rm x\" # ; rm x'",
    "pwsh -c 'rm x -WhatIf'",
  ]));

Deno.test("other commands are ordinary invocations, in the directory that the script moved to", () =>
  expectCalls("git", {
    "cmd /c 'cd /d D:\\r && git clean -f'": "git clean -f /d/r",
    "pwsh -c 'sl ~; & \"git\" clean -f'": "git clean -f /home/me",
  }, (call) => `${show(call)} ${call.cwd}`));

Deno.test("a whole line may be PowerShell", async () => {
  const calls = await callsOf("rm", "ls; Remove-Item $env:USERPROFILE\\a,b", { dialect: "powershell" });
  assert.deepEqual(calls.map(show), ["rm -- /home/me/a b"]);
});
