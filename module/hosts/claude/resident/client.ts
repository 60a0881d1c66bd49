// The module's side of the worker. Every failure ends in the same answer: the command hook decides.
import { LOCATOR_LINE, workerLine } from "../../hook_table.ts";
import { Child } from "./child.ts";
import type { Processes } from "./host_api.ts";
import type { Question, Reply } from "./protocol.ts";

/** The longest that a call waits for the worker, its start included. */
const PATIENCE_MS = 1500;
/** After the second failure in a row the worker rests for this long, and twice as long after each further one. */
const REST_MS = 15_000;
/** A longer request would swell the worker for good. */
const MOST_CHARACTERS = 512 * 1024;
const LEFT: Reply = { kind: "left" };

export class Client {
  #children?: { readonly locator: Child; readonly worker: Child };
  #queue: Promise<unknown> = Promise.resolve();
  #failures = 0;
  #restsUntil = 0;

  constructor(readonly processes: Processes) {}

  /** Starts the worker, with the grant for the repository that holds `cwd`, unless one is running. */
  start(cwd: string): { readonly locator: Child; readonly worker: Child } {
    const open = (line: string, terminator: string): Child => {
      const request = this.processes.hookEnv().then((env) => ({ argv: ["/bin/sh", "-c", line], cwd, env }));
      return new Child(this.processes, request, terminator);
    };
    return this.#children ??= { locator: open(LOCATOR_LINE, "\0\n"), worker: open(workerLine(), "\n") };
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
    if (Date.now() < this.#restsUntil || cwd.includes("\n")) return LEFT;
    const overdue = Promise.withResolvers<never>();
    const timer = setTimeout(overdue.reject, PATIENCE_MS);
    try {
      const reply = await Promise.race([this.#exchange(cwd, question), overdue.promise]);
      if (reply.kind === "moved") this.stop();
      this.#failures = 0;
      return reply;
    } catch {
      // A late answer must not be taken for the next question's.
      this.stop();
      if (++this.#failures > 1) this.#restsUntil = Date.now() + REST_MS * 2 ** (this.#failures - 2);
      return LEFT;
    } finally {
      clearTimeout(timer);
    }
  }

  async #exchange(cwd: string, question: Question): Promise<Reply> {
    const { locator, worker } = this.start(cwd);
    const location = await locator.ask(cwd);
    const line = JSON.stringify({ ...question, location: location.split("\0") });
    return location === "" || line.length > MOST_CHARACTERS ? LEFT : JSON.parse(await worker.ask(line));
  }
}
