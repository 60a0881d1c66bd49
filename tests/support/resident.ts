// Plays Claude Code for the real hooks module: real children, and the real command hooks beneath it.
import { register } from "../../module/register.ts";
import type { ChildRequest, Engine, On, Piece } from "../../module/hosts/claude/resident/host_api.ts";
import { ifExists } from "../../module/marker/files.ts";
import { Agent, type AgentOptions, type Answer } from "./hooks.ts";
import { type Sandbox, writeFiles } from "./sandbox.ts";

type Fields = Record<string, unknown>;
type Handler = ($: Engine, event: Fields, next: (event: Fields) => Promise<unknown>) => Promise<unknown>;

/** Has every start of Deno by a hook noted. The result gives the process ids that have run a script, such as "worker". */
export function watchDeno(box: Sandbox): (script: string) => number[] {
  const [path, log] = [".local/share/harness/runtime/deno", `${box.dir}/deno.log`];
  writeFiles(box.home, { [path]: `#!/bin/sh\necho "$$ $*" >>"${log}"\nexec "${Deno.execPath()}" "$@"\n` });
  Deno.chmodSync(`${box.home}/${path}`, 0o755);
  return (script) =>
    (ifExists(() => Deno.readTextFileSync(log)) ?? "").split("\n")
      .filter((line) => line.includes(`/hooks/${script}.ts`)).map((line) => parseInt(line));
}

interface Held {
  readonly process: Deno.ChildProcess;
  readonly writer: WritableStreamDefaultWriter<Uint8Array>;
  readonly reader: ReadableStreamDefaultReader<string>;
}

export class ModuleHost implements AsyncDisposable {
  readonly agent: Agent;
  /** The session's folder, which a test may change. */
  readonly place: { box: Sandbox; root: string };
  readonly children: Held[] = [];
  readonly subagents: { type: string; status: string }[] = [];
  readonly #handlers = new Map<string, Handler>();
  readonly #engine: Engine;
  #tick = () => {};
  #shown = Promise.withResolvers<string | undefined>();

  constructor({ box, root }: { box: Sandbox; root: string }, options: AgentOptions = {}) {
    this.place = { box, root };
    this.agent = new Agent(this.place, { ...options, env: { CLAUDE_PID: "100", ...options.env } });
    this.#engine = {
      process: {
        hookEnv: () => Promise.resolve(this.agent.env),
        open: (request) => Promise.resolve({ token: this.#open(request) }),
        send: ({ token, text }) => (token as Held).writer.write(new TextEncoder().encode(text)),
        async read({ token }): Promise<Piece> {
          const { value } = await (token as Held).reader.read();
          return value === undefined ? { exit: {} } : { stream: "stdout", text: value };
        },
        close: ({ token }) => end(token as Held),
      },
      session: { id: () => Promise.resolve(this.agent.session), cwd: () => Promise.resolve(this.place.root) },
      clock: { every: (_ms, action) => this.#tick = action },
      agent: { list: () => Promise.resolve(this.subagents) },
      ui: { status: (text) => this.#shown.resolve(text) },
    };
    register(((name: string, ...rest: Handler[]) => void this.#handlers.set(name, rest.at(-1)!)) as On);
    this.#raise("session.start", { cwd: root, isInteractive: true });
  }

  /** The user's prompt, from which the module learns the permission mode. */
  prompt(): Promise<unknown> {
    return this.#raise("classic.UserPromptSubmit", JSON.parse(this.agent.payload("UserPromptSubmit")));
  }

  /** Sends a call through the module, then `beneath`, which by default is the command hook. It is never run. */
  before(tool: string, input: Fields, beneath = (call: Fields) => this.agent.send("PreToolUse", call)) {
    const call = this.agent.call(tool, input);
    const event = { ...input, tool, tool_use_id: call.tool_use_id };
    return this.#raise("tool.call", event, () => beneath(call)) as Promise<Answer>;
  }

  bash(command: string): Promise<Answer> {
    return this.before("Bash", { command });
  }

  /** Reports the end of a call. */
  after(call: Fields): Promise<Answer> {
    const fields = { ...call, tool_response: {} };
    const event = JSON.parse(this.agent.payload("PostToolUse", fields));
    return this.#raise("classic.PostToolUse", event, () => this.agent.send("PostToolUse", fields)) as Promise<Answer>;
  }

  /** Runs the module's timer until the status line changes, and gives the new text. */
  async nextStatus(): Promise<string | undefined> {
    this.#shown = Promise.withResolvers();
    const timer = setInterval(this.#tick, 20);
    const limit = setTimeout(() => this.#shown.reject(new Error("the status line did not change")), 30_000);
    return await this.#shown.promise.finally(() => [timer, limit].forEach(clearTimeout));
  }

  /** The newest worker. */
  get worker(): Held {
    return this.children.at(-1)!;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.children.map(end));
  }

  #raise(name: string, event: Fields, next: () => Promise<unknown> = () => Promise.resolve()): Promise<unknown> {
    return this.#handlers.get(name)!(this.#engine, event, next);
  }

  #open({ argv, cwd, env }: ChildRequest): Held {
    const process = new Deno.Command(argv[0], {
      args: argv.slice(1),
      cwd,
      clearEnv: true,
      env: { ...this.place.box.env, ...env },
      stdin: "piped",
      stdout: "piped",
      stderr: "null",
    }).spawn();
    const reader = process.stdout.pipeThrough(new TextDecoderStream()).getReader();
    this.children.push({ process, writer: process.stdin.getWriter(), reader });
    return this.children.at(-1)!;
  }
}

async function end({ process, writer, reader }: Held): Promise<void> {
  try {
    process.kill("SIGKILL");
  } catch {
    // It has ended already.
  }
  await Promise.allSettled([writer.abort(), reader.cancel(), process.status]);
}
