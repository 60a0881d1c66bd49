// Starts the resident worker and asks it questions, from the hooks module. After any failure the command hook decides.
import { Child } from "./child.ts";
import type { Processes } from "./host_api.ts";
import type { Question, Reply } from "./protocol.ts";

/** The longest that a call waits for the worker, its start included. */
const TIMEOUT_MS = 1500;
/** After the second failure in a row the worker is not asked for this long, and twice as long after each further one. */
const BACKOFF_MS = 15_000;
/** The worker would never give back the memory for a longer request. */
const MAX_REQUEST_LENGTH = 512 * 1024;
const LEFT: Reply = { kind: "left" };

export class Client {
  #children?: { readonly locator: Child; readonly worker: Child };
  #queue: Promise<unknown> = Promise.resolve();
  #failures = 0;
  #retryAt = 0;

  constructor(readonly processes: Processes) {}

  /** Starts the worker, with the grant for the repository that holds `cwd`, unless one is running. */
  start(cwd: string): { readonly locator: Child; readonly worker: Child } {
    const open = (script: string, terminator: string): Child => {
      const line = `. "$CLAUDE_PLUGIN_ROOT/hooks/${script}"`;
      const request = this.processes.hookEnv().then((env) => ({ argv: ["/bin/sh", "-c", line], cwd, env }));
      return new Child(this.processes, request, terminator);
    };
    return this.#children ??= { locator: open("locator.sh", "\0\n"), worker: open("worker.sh", "\n") };
  }

  /** Never rejects. Questions are answered in turn. */
  ask(cwd: string, question: Question): Promise<Reply> {
    const reply = this.#queue.then(() => this.#attempt(cwd, question));
    this.#queue = reply;
    return reply;
  }

  stop(): void {
    this.#children?.locator.close();
    this.#children?.worker.close();
    this.#children = undefined;
  }

  async #attempt(cwd: string, question: Question): Promise<Reply> {
    if (Date.now() < this.#retryAt || cwd.includes("\n")) return LEFT;
    const overdue = Promise.withResolvers<never>();
    const timer = setTimeout(overdue.reject, TIMEOUT_MS);
    try {
      const reply = await Promise.race([this.#exchange(cwd, question), overdue.promise]);
      if (reply.kind === "moved") this.stop();
      this.#failures = 0;
      return reply;
    } catch {
      // A late answer must not be taken for the next question's.
      this.stop();
      if (++this.#failures > 1) this.#retryAt = Date.now() + BACKOFF_MS * 2 ** (this.#failures - 2);
      return LEFT;
    } finally {
      clearTimeout(timer);
    }
  }

  async #exchange(cwd: string, question: Question): Promise<Reply> {
    const { locator, worker } = this.start(cwd);
    const location = await locator.ask(cwd);
    const line = JSON.stringify({ ...question, location: location.split("\0") });
    return location === "" || line.length > MAX_REQUEST_LENGTH ? LEFT : JSON.parse(await worker.ask(line));
  }
}
