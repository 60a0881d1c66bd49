// A scripted Anthropic Messages API for the real `claude`.
//
// A script has three lanes. `main` is the session's own turns; `agents` holds each subagent's, keyed by text found in its
// system prompt or first message; `side` answers requests without tools, such as the auto-mode classifier's. A turn is
// final text, one tool call or several, a raw Response, or a function of the request that gives one of those. A lane
// that has run out says "done".

import { type Content, eventStream, serve, type Server, textOf } from "./serve.ts";

export interface ToolCall {
  readonly tool: string;
  readonly input: Record<string, unknown>;
}

export type Turn = string | ToolCall | ToolCall[] | Response | ((request: MessagesRequest) => Turn | Promise<Turn>);

export interface MessagesScript {
  readonly main: readonly Turn[];
  readonly agents?: Readonly<Record<string, readonly Turn[]>>;
  readonly side?: Turn;
}

export interface MessagesRequest {
  readonly lane: "main" | "agent" | "side";
  /** The `agent_id` that hooks see. */
  readonly agentId?: string;
  /** The system prompt and all messages so far, tool results included. */
  readonly text: string;
  /** Every tool result so far, in order. */
  readonly results: readonly string[];
  readonly body: MessagesBody;
}

interface MessagesBody {
  readonly model: string;
  readonly stream?: boolean;
  readonly system?: Content;
  readonly tools?: readonly { readonly name: string }[];
  readonly messages: readonly {
    readonly role: string;
    readonly content: string | readonly { readonly type: string; readonly text?: string; readonly content?: Content }[];
  }[];
}

const CLASSIFIER_ALLOWS = "<severity>0</severity>";
let serial = 0;

export function tool(name: string, input: Record<string, unknown>): ToolCall {
  return { tool: name, input };
}

export function bash(command: string): ToolCall {
  return tool("Bash", { command });
}

export function startMessagesApi(script: MessagesScript): Server & { readonly requests: MessagesRequest[] } {
  const requests: MessagesRequest[] = [];
  const server = serve(async (http) => {
    const { pathname } = new URL(http.url);
    if (pathname.endsWith("/count_tokens")) return Response.json({ input_tokens: 10 });
    if (pathname !== "/v1/messages") return Response.json({}, { status: 404 });

    const request = readRequest(await http.json(), http.headers.get("x-claude-code-agent-id") ?? undefined);
    const earlier = requests.filter(({ lane, agentId }) => lane === request.lane && agentId === request.agentId);
    requests.push(request);
    let turn = request.lane === "side"
      ? script.side ?? CLASSIFIER_ALLOWS
      : turnsFor(script, request)[earlier.length] ?? "done";
    while (typeof turn === "function") turn = await turn(request);
    return turn instanceof Response ? turn.clone() : reply(turn, request.body);
  });
  return { ...server, requests };
}

function readRequest(body: MessagesBody, agentId?: string): MessagesRequest {
  const blocks = body.messages.flatMap(({ content }) => typeof content === "string" ? [] : content);
  return {
    lane: !body.tools?.length ? "side" : agentId ? "agent" : "main",
    agentId,
    text: `${textOf(body.system)}\n${textOf(body.messages)}`,
    results: blocks.filter(({ type }) => type === "tool_result").map(({ content }) => textOf(content)),
    body,
  };
}

function turnsFor(script: MessagesScript, { lane, body }: MessagesRequest): readonly Turn[] {
  if (lane === "main") return script.main;
  const opening = `${textOf(body.system)}\n${textOf(body.messages.find(({ role }) => role === "user")?.content)}`;
  return Object.entries(script.agents ?? {}).find(([key]) => opening.includes(key))?.[1] ?? [];
}

function reply(turn: string | ToolCall | ToolCall[], { model, stream }: MessagesBody): Response {
  const content = typeof turn === "string"
    ? [{ type: "text", text: turn }]
    : [turn].flat().map(({ tool, input }) => ({ type: "tool_use", id: `toolu_${++serial}`, name: tool, input }));
  const stop_reason = typeof turn === "string" ? "end_turn" : "tool_use";
  const usage = { input_tokens: 10, output_tokens: 5 };
  const message = { id: `msg_${++serial}`, type: "message", role: "assistant", model, usage };
  if (!stream) return Response.json({ ...message, content, stop_reason });

  return eventStream([
    { type: "message_start", message: { ...message, content: [], stop_reason: null } },
    ...content.flatMap((block, index) => {
      const [empty, delta] = "text" in block
        ? [{ text: "" }, { type: "text_delta", text: block.text }]
        : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
      return [
        { type: "content_block_start", index, content_block: { ...block, ...empty } },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ];
    }),
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ]);
}
