// All that 0.1.0 stored still holds, with no new trust. tests/hosts/upgrade_test.ts does the same with a real install.
import { Sandbox } from "./support/sandbox.ts";
import { AFTER_UPGRADE, projectsIn, restoreFixture } from "./support/upgrade.ts";

for (const [behaviour, check] of Object.entries(AFTER_UPGRADE)) {
  Deno.test(`after an upgrade from 0.1.0, ${behaviour}`, async () => {
    using box = new Sandbox();
    restoreFixture(box);
    await check(projectsIn(box));
  });
}
