// `harness gate pause` promises the agent that its turn may end for a question, so a failing check lets that one stop pass.
import type { RepositoryContext } from "../../gate.ts";
import { expectAfter, noteAfter } from "../../marker/after.ts";
import type { MarkerKind } from "../../marker/marker.ts";
import type { Line } from "../../shell/types.ts";

const PAUSE: MarkerKind<true> = { name: "check-pause" };

/** The pause counts once the command has run, since the workflow gate may yet refuse it. */
export function expectPause({ invocations }: Line, { store, call, policy }: RepositoryContext): void {
  const pauses = invocations.some(({ program, args }) =>
    program === "harness" && /^(?:-C .+ )?gate pause(?: --json)?$/.test(args.map(({ text }) => text).join(" "))
  );
  if (pauses && Object.keys(policy.workflows).length > 0) expectAfter(store, call, PAUSE, true);
}

export function notePause({ store, call, session }: RepositoryContext): void {
  if (noteAfter(store, call, PAUSE)) store.write(PAUSE, session, { data: true });
}

/** Whether the agent has paused since this was last called. */
export function takePause({ store, session }: RepositoryContext): boolean {
  return store.remove(PAUSE, session);
}
