// The real Claude Code in a terminal, for what `claude -p` lacks. It needs tmux.
import assert from "assert";
import { type Repo, writeFiles } from "../sandbox.ts";
import { cloneHarness } from "./release.ts";

export const hasTmux = (await new Deno.Command("sh", { args: ["-c", "command -v tmux"] }).output()).success;

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Starts `claude go` with the plugin and these arguments, against the model at `url`. */
export async function openClaude(repo: Repo, url: string, args: readonly string[]) {
  const { box } = repo;
  const state = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: ["dummy"] },
    projects: { [repo.root]: { hasTrustDialogAccepted: true } },
  };
  writeFiles(box.env.CLAUDE_CONFIG_DIR, { ".claude.json": JSON.stringify(state) });
  const tmux = (...args: string[]) =>
    box.run(["tmux", "-S", `${box.dir}/tmux`, ...args], { cwd: repo.root, env: { ANTHROPIC_BASE_URL: url } });
  const host = ["claude", "go", "--plugin-dir", (await cloneHarness(box)).root, ...args];
  const pid = (await tmux("new", "-dP", "-F", "#{pane_pid}", "-x", "130", "-y", "50", ...host)).stdout.trim();
  return {
    /** A dialog ignores keys for a moment after it has opened. */
    press: (key: string) => sleep(1500).then(() => tmux("send-keys", key)),
    async waitFor(pattern: RegExp) {
      for (let tries = 0;; tries++) {
        const { stdout } = await tmux("capture-pane", "-p");
        if (pattern.test(stdout)) return;
        assert.ok(tries < 300, `${pattern} in:\n${stdout}`);
        await sleep(200);
      }
    },
    async [Symbol.asyncDispose]() {
      await tmux("kill-server");
      while (/^[^Z]/.test((await box.run(["ps", "-o", "stat=", "-p", pid])).stdout.trim())) await sleep(100);
    },
  };
}
