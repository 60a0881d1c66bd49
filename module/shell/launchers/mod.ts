import type { Call, Launch } from "../program.ts";
export function launchesOf(_call: Call): readonly Launch[] {
  return [];
}
