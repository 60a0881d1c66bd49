import assert from "assert";
import { CONTEXT } from "../../tests/support/shell.ts";
import { analyse } from "./analyse.ts";
import { matchesCommand } from "./match.ts";

Deno.test("a pattern may name the home directory, a program in any case, or git's own options", async () => {
  for (
    const [pattern, command, other] of [
      ["rm -rf ~", 'rm -rf "$HOME"', "rm -rf ~/a"],
      ['rm -rf "${HOME}":*', "rm -rf ~", "rm -rf a"],
      ["cat ~/.ssh/*", "cat $HOME/.ssh/id", "cat .ssh/id"],
      ["Rscript a.R", "Rscript a.R", "Rscript b.R"],
      ["Remove-Item -Recurse", "Remove-Item -Recurse a", "Remove-Item a"],
      ["deploy.exe", "./deploy.exe now", "deployer"],
      ["git -C * push", "git -C a push", "git -C a status"],
      ["git -c a=b push", "git -c a=b push origin", "git push"],
      ["npm publish:*", "npm publish --tag a", "npm run publish"],
    ]
  ) {
    for (const line of [command, other]) {
      const { invocations } = await analyse(line, CONTEXT);
      assert.equal(invocations.some((each) => matchesCommand(each, pattern, CONTEXT.home)), line === command, line);
    }
  }
});
