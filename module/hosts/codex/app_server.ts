// Talks to `codex app-server`, which is the only way to ask Codex about its hooks, or to have it edit its TOML.
import type { HostPlace } from "../shared/places.ts";
import { linesOf } from "../../process/lines.ts";
import { start } from "../../process/run.ts";

export interface CodexServer extends AsyncDisposable {
  ask<Result>(method: string, params: unknown): Promise<Result>;
}

export async function startCodex({ program, dir }: HostPlace, args: readonly string[] = []): Promise<CodexServer> {
  const child = start([program!, "app-server", ...args], { env: { CODEX_HOME: dir }, interactive: true });
  const stderr = new Response(child.stderr).text();
  const writer = child.stdin.getWriter();
  const lines = linesOf(child.stdout);
  // If Codex has gone, reading its answer says so.
  const send = (message: unknown): Promise<void> =>
    writer.write(new TextEncoder().encode(`${JSON.stringify(message)}\n`)).catch(() => {});
  let lastId = 0;

  const server: CodexServer = {
    async ask(method, params) {
      await send({ id: ++lastId, method, params });
      for (let line = await lines.next(); !line.done; line = await lines.next()) {
        const { id, result, error } = line.value.startsWith("{") ? JSON.parse(line.value) : {} as Record<string, never>;
        if (id !== lastId) continue;
        if (error) throw new Error(`Codex refused "${method}": ${error.message}`);
        return result;
      }
      throw new Error(`Codex did not answer "${method}": ${(await stderr).trim() || "it may be too old"}`);
    },
    async [Symbol.asyncDispose]() {
      await writer.close().catch(() => {});
      await Promise.all([Array.fromAsync(lines), stderr, child.status]);
    },
  };
  await server.ask("initialize", {
    clientInfo: { name: "harness", version: "1" },
    capabilities: { experimentalApi: true },
  });
  await send({ method: "initialized" });
  return server;
}
