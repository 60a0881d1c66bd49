// A scripted OpenAI Responses API for the real `codex`.
//
// A script has three lanes. `main` is the thread that `runCodex` starts; `agent` is shared by the subagents that it
// spawns; `reviewer` is shared by every other `codex exec`, such as one that a hook starts. A step is final text, one
// output item or several, a raw Response (see `httpFailure`), or a function of the request that gives one of those. A
// list that has run out says "done"; a lane given as a single step repeats it, which suits failures that Codex retries.
//
// Model gpt-5.5 calls tools directly (`shell`, `applyPatch`, `call`); newer ones write JavaScript (`code`, `codeShell`).

import { type Content, eventStream, serve, type Server, textOf } from "./serve.ts";

export interface Item {
  readonly type: string;
  readonly [key: string]: unknown;
}

type SingleStep = string | Item | Response | ((request: ResponsesRequest) => Step | Promise<Step>);
export type Step = SingleStep | Item[];
type Lane = "main" | "agent" | "reviewer";
export type ResponsesScript = { readonly [lane in Lane]?: Step[] | SingleStep };

export interface ResponsesRequest {
  readonly lane: Lane;
  readonly threadId: string;
  /** The instructions and all input so far, tool results included. */
  readonly text: string;
  /** Every tool result so far, in order. */
  readonly results: readonly string[];
  readonly body: ResponsesBody;
}

interface ResponsesBody {
  readonly model: string;
  readonly instructions?: string;
  readonly input: readonly { readonly type?: string; readonly content?: Content; readonly output?: Content }[];
  readonly tools?: readonly { readonly type: string; readonly name?: string }[];
  readonly text?: { readonly format?: { readonly type: string; readonly schema?: unknown } };
  readonly client_metadata?: Readonly<Record<string, string>>;
}

let serial = 0;

export function call(name: string, args: Record<string, unknown>, namespace?: string): Item {
  return { type: "function_call", call_id: `call_${++serial}`, name, namespace, arguments: JSON.stringify(args) };
}

/** `options` are exec_command's own, such as `workdir`. */
export function shell(cmd: string, options: Record<string, unknown> = {}): Item {
  return call("exec_command", { cmd, yield_time_ms: 30_000, ...options });
}

export function applyPatch(patch: string): Item {
  return { type: "custom_tool_call", call_id: `call_${++serial}`, name: "apply_patch", input: patch };
}

export function code(javascript: string): Item {
  return { type: "custom_tool_call", call_id: `call_${++serial}`, name: "exec", input: javascript };
}

export function codeShell(cmd: string): Item {
  return code(`text(await tools.exec_command(${JSON.stringify({ cmd })}));`);
}

/** 400 and 429 end `codex exec` at once; it retries a 401 for 7 seconds and a 500 for 26. */
export function httpFailure(status: number, type: string = "error", message: string = type): Response {
  return Response.json({ error: { type, message } }, { status });
}

/** The main thread's base URL is `<url>/main`; a reviewer has `<url>/reviewer`, or is known by its folder. */
export function startResponsesApi(script: ResponsesScript): Server & { readonly requests: ResponsesRequest[] } {
  const requests: ResponsesRequest[] = [];
  const server = serve(async (http) => {
    const { pathname } = new URL(http.url);
    if (http.method !== "POST" || !pathname.endsWith("/responses")) return Response.json({}, { status: 404 });

    const body: ResponsesBody = await http.json();
    const threadId: string = JSON.parse(body.client_metadata?.["x-codex-turn-metadata"] ?? "{}").thread_id;
    const mainThread = requests.find(({ lane }) => lane === "main")?.threadId ?? threadId;
    const isReviewer = pathname.startsWith("/reviewer/") ||
      /\/(?:reviewer-\w+\/empty|scratch\/harness-\w+)<\/cwd>/.test(JSON.stringify(body.input));
    const request: ResponsesRequest = {
      lane: isReviewer ? "reviewer" : threadId === mainThread ? "main" : "agent",
      threadId,
      text: [body.instructions, ...body.input.map((item) => textOf(item.content ?? item.output))].join("\n"),
      results: body.input.filter(({ type }) => type?.endsWith("_output")).map(({ output }) => textOf(output)),
      body,
    };
    const steps = script[request.lane];
    const position = requests.filter(({ lane }) => lane === request.lane).length;
    requests.push(request);
    let step: Step = (Array.isArray(steps) ? steps[position] : steps) ?? "done";
    while (typeof step === "function") step = await step(request);
    return step instanceof Response ? step.clone() : reply(step);
  });
  return { ...server, requests };
}

function reply(step: string | Item | Item[]): Response {
  const id = `resp_${++serial}`;
  const items = typeof step === "string"
    ? [{ type: "message", role: "assistant", id: `msg_${serial}`, content: [{ type: "output_text", text: step }] }]
    : [step].flat();
  return eventStream([
    { type: "response.created", response: { id } },
    ...items.map((item) => ({ type: "response.output_item.done", item })),
    { type: "response.completed", response: { id, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } } },
  ]);
}
