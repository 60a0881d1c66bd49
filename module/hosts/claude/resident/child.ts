import type { ChildRequest, ChildToken, Processes } from "./host_api.ts";

/** A process that answers each line that it is sent. It takes one question at a time. */
export class Child {
  readonly #opened: Promise<ChildToken>;

  /** Each answer ends with `terminator`. */
  constructor(readonly processes: Processes, request: Promise<ChildRequest>, readonly terminator: string) {
    this.#opened = request.then((ready) => processes.open(ready)).then(({ token }) => ({ token }));
    // A failure to start is reported by `ask`.
    this.#opened.catch(() => {});
  }

  async ask(line: string): Promise<string> {
    const child = await this.#opened;
    // Each call is a round trip to the host's main thread, so the read does not wait for the send.
    const [answer] = await Promise.all([this.read(), this.processes.send({ ...child, text: `${line}\n` })]);
    return answer;
  }

  /** What it prints next, up to a terminator. */
  async read(): Promise<string> {
    const child = await this.#opened;
    let answer = "";
    while (!answer.endsWith(this.terminator)) {
      const piece = await this.processes.read(child);
      if ("exit" in piece) throw new Error("Cannot read an answer: the process has ended");
      if (piece.stream === "stdout") answer += piece.text;
    }
    return answer.slice(0, -this.terminator.length);
  }

  close(): void {
    this.#opened.then((child) => this.processes.close(child)).catch(() => {});
  }
}
