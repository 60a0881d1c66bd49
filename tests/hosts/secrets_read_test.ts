// The hosts' own tools for reading and searching files. Codex has none: it reads by shell.
import assert from "assert";
import { noise } from "../support/fake_secrets.ts";
import { tool } from "../support/hosts/messages_api.ts";
import { install, runClaude } from "../support/hosts/run.ts";
import { CHAT } from "../support/hosts/session.ts";
import { Sandbox } from "../support/sandbox.ts";

const VALUE = noise(32);

for (const host of ["claude", "copilot", "gemini"] as const) {
  Deno.test(`${host} reads an ordinary file, and gets a .env file with its values masked`, async () => {
    using box = new Sandbox();
    await install(box, host);
    const repo = await box.repo({ "notes.txt": "plain words\n" });
    // Gemini CLI refuses the name `.env` by itself.
    repo.write({ "prod.env": `PORT=3000\nPAYMENTS_API_KEY=${VALUE}\n` });
    const [notes, path] = [`${repo.root}/notes.txt`, `${repo.root}/prod.env`];
    const search = { pattern: "PAYMENTS", path, output_mode: "content" };
    const { results, text } = host === "claude"
      ? await runClaude(repo, { main: [notes, path].map((file_path) => tool("Read", { file_path })) })
      : await CHAT[host].start(repo, {
        main: [
          ...[notes, path].map(CHAT[host].read),
          host === "copilot"
            ? { tool: "grep", input: search }
            : { tool: "grep_search", input: { pattern: "PAYMENTS", include_pattern: "*.env" } },
        ],
      });
    assert.match(results[0], /plain words/);
    for (const result of results.slice(1)) assert.match(result, /secrets\.read[^]*PORT=3000[^]*PAYMENTS_API_KEY=\[/);
    assert.ok(!text.includes(VALUE));
  });
}
