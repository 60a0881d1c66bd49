// What the model mocks share.

export interface Server extends AsyncDisposable {
  readonly url: string;
}

/** Serves `handler` on a free loopback port. Disposing of it drops requests that are still open. */
export function serve(handler: (request: Request) => Promise<Response>): Server {
  const stop = new AbortController();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} }, handler);
  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    async [Symbol.asyncDispose]() {
      stop.abort();
      await server.finished;
    },
  };
}

export function eventStream(events: readonly { type: string; [key: string]: unknown }[]): Response {
  const text = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  return new Response(text, { headers: { "content-type": "text/event-stream" } });
}

/** Content as both APIs send it: a string, or blocks that hold text or more content. */
export type Content = string | readonly { readonly text?: string; readonly content?: Content }[];

export function textOf(content: Content = ""): string {
  return typeof content === "string" ? content : content.map((part) => part.text ?? textOf(part.content)).join("\n");
}
