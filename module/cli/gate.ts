import { runOrder } from "../workflow/command_line.ts";
import { GATE } from "../workflow/syntax.ts";
import type { Verb } from "./verb.ts";

export const verb: Verb = { ...GATE, run: (call) => runOrder(GATE.action(call), call) };
