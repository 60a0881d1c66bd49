import type { Preview, RepositoryContext } from "../gate.ts";
import { GATES } from "../gates/mod.ts";
import { readLine } from "./line.ts";
import { eventsOfLine } from "./outgoing.ts";

/** What each gate would do with `command`, without running a check or a model. None if it would commit or send nothing. */
export async function preview(command: string, context: RepositoryContext): Promise<Preview[]> {
  const line = await readLine({ command, cwd: context.repository.root }, context);
  const event = (await eventsOfLine(line, context)).at(0)?.[0];
  if (!event || event.outgoing.every((each) => each.kind === "push" && each.updates?.length === 0)) return [];
  const gates = GATES.filter((gate) => gate.concerns(event, context));
  return (await Promise.all(gates.map(async (gate) => await (await gate.load()).preview?.(event, context) ?? [])))
    .flat();
}
