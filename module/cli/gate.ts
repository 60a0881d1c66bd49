import { runAction } from "./workflow_command.ts";
import { GATE } from "../gates/workflow/syntax.ts";
import type { Verb } from "../core/verb.ts";

export const verb: Verb = { ...GATE, run: (call) => runAction(GATE.action(call), call) };
