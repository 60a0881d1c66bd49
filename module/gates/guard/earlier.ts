import type { Invocation } from "../../shell/types.ts";
import type { Call } from "./types.ts";

/** Rules look this far back along a line, so that a long one costs linear time. */
export const LOOK_BACK = 200;

/** What the line runs before the call, as far back as rules look. */
export function earlier({ line, index }: Call): readonly Invocation[] {
  return line.slice(Math.max(0, index - LOOK_BACK), index);
}
