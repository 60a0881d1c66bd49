// Scripted models for the real `copilot` (OpenAI's Chat Completions API) and `gemini` (the Gemini API).
//
// A script has two lanes: `main` is the session's own turns, and `agent` those of all subagents, which are known by
// their lack of a shell. A turn is final text or a tool call. A lane that has run out says "done".

import { type Content, serve, type Server, textOf } from "./serve.ts";

/** A string as `input` goes to a free-form tool, such as Copilot's apply_patch. */
export interface ChatCall {
  readonly tool: string;
  readonly input: Record<string, unknown> | string;
}

export type ChatTurn = string | ChatCall | ((request: ChatRequest) => string | ChatCall | Promise<string | ChatCall>);

export interface ChatScript {
  readonly main: readonly ChatTurn[];
  readonly agent?: readonly ChatTurn[];
}

export interface ChatRequest {
  /** `side` is a request without tools, such as one for a title. */
  readonly lane: "main" | "agent" | "side";
  /** The system prompt and all messages so far, tool results included. */
  readonly text: string;
  /** Every tool result so far, in order. */
  readonly results: readonly string[];
}

export interface ChatApi extends Server {
  readonly requests: readonly ChatRequest[];
}

interface Dialect<Body> {
  read(body: Body): { tools: readonly string[]; text: string; results: readonly string[] };
  reply(turn: string | ChatCall, id: string): readonly unknown[];
}

function startApi<Body>(script: ChatScript, dialect: Dialect<Body>): ChatApi {
  const requests: ChatRequest[] = [];
  const left = { main: [...script.main], agent: [...script.agent ?? []], side: [] };
  const server = serve(async (http) => {
    const { tools, ...sent } = dialect.read(await http.json());
    const hasShell = tools.includes("bash") || tools.includes("run_shell_command");
    const request: ChatRequest = { lane: hasShell ? "main" : tools.length > 0 ? "agent" : "side", ...sent };
    requests.push(request);
    const turn = left[request.lane].shift() ?? (request.lane === "side" ? "{}" : "done");
    const chunks = dialect.reply(typeof turn === "function" ? await turn(request) : turn, `call_${requests.length}`);
    if (http.url.includes(":generateContent")) return Response.json(chunks[0]);
    const events = chunks.map((chunk) => `data: ${typeof chunk === "string" ? chunk : JSON.stringify(chunk)}\n\n`);
    return new Response(events.join(""), { headers: { "content-type": "text/event-stream" } });
  });
  return { ...server, requests };
}

interface CompletionsBody {
  readonly tools?: readonly { readonly function?: { readonly name: string } }[];
  readonly messages: readonly { readonly role: string; readonly content: Content | null }[];
}

export function startCompletionsApi(script: ChatScript): ChatApi {
  return startApi<CompletionsBody>(script, {
    read: ({ tools = [], messages }) => ({
      tools: tools.map((tool) => tool.function?.name ?? ""),
      text: messages.map(({ content }) => textOf(content ?? "")).join("\n"),
      results: messages.filter(({ role }) => role === "tool").map(({ content }) => textOf(content ?? "")),
    }),
    reply(turn, id) {
      const [delta, finish_reason] = typeof turn === "string"
        ? [{ content: turn }, "stop"]
        : [{ tool_calls: [{ index: 0, id, ...completionsCall(turn) }] }, "tool_calls"];
      const choices = [{ index: 0, delta: { role: "assistant", ...delta }, finish_reason }];
      const usage = { prompt_tokens: 10, completion_tokens: 1, total_tokens: 11 };
      return [{ id, object: "chat.completion.chunk", created: 0, model: "mock", choices, usage }, "[DONE]"];
    },
  });
}

function completionsCall({ tool: name, input }: ChatCall): object {
  return typeof input === "string"
    ? { type: "custom", custom: { name, input } }
    : { type: "function", function: { name, arguments: JSON.stringify(input) } };
}

interface Part {
  readonly text?: string;
  readonly functionResponse?: { readonly response: { readonly output?: string; readonly error?: string } };
}

interface GeminiBody {
  readonly tools?: readonly { readonly functionDeclarations?: readonly { readonly name: string }[] }[];
  readonly systemInstruction?: { readonly parts: readonly Part[] };
  readonly contents: readonly { readonly parts: readonly Part[] }[];
}

export function startGeminiApi(script: ChatScript): ChatApi {
  const said = ({ text, functionResponse: result }: Part) =>
    text ?? result?.response.output ?? result?.response.error ?? "";
  return startApi<GeminiBody>(script, {
    read({ tools = [], systemInstruction, contents }) {
      const parts = [systemInstruction ?? [], contents].flat().flatMap((each) => each.parts);
      return {
        tools: tools.flatMap((each) => each.functionDeclarations ?? []).map(({ name }) => name),
        text: parts.map(said).join("\n"),
        results: parts.filter((part) => part.functionResponse).map(said),
      };
    },
    reply(turn) {
      const part = typeof turn === "string" ? { text: turn } : { functionCall: { name: turn.tool, args: turn.input } };
      return [{
        candidates: [{ index: 0, content: { role: "model", parts: [part] }, finishReason: "STOP" }],
        usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 1, totalTokenCount: 11 },
      }];
    },
  });
}
