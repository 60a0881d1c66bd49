import type { Step } from "../state.ts";
export async function runPowerShell(_source: string, _step: Step): Promise<void> {}
