// A command hook's side of having the hooks module run an agent. It leaves `<id>.job` in the folder that
// hooks/mailbox.sh made, writes "start <id>" to the FIFO there, and waits for `<id>.result`. agents.ts is the other side.
import { tryParse } from "../../../core/json.ts";
import { aboutToWait } from "../../../core/timer.ts";
import { ifExists } from "../../../marker/files.ts";
import type { JobResult } from "../../../review/job.ts";
import type { PostedJob } from "./protocol.ts";

const POLL_MS = 15;
/** How often the hook makes sure that the module still listens. */
const POLLS_PER_RING = 64;

export async function runInModule(mailbox: string, job: PostedJob, deadline: number): Promise<JobResult> {
  using bell = openBell(`${mailbox}/bell`);
  if (!bell) return { kind: "unavailable" };
  const id = crypto.randomUUID();
  const [jobFile, resultFile] = [`${mailbox}/${id}.job`, `${mailbox}/${id}.result`];
  Deno.writeTextFileSync(jobFile, JSON.stringify(job));
  aboutToWait();
  try {
    for (let poll = 0; Date.now() < deadline; poll++) {
      if (poll % POLLS_PER_RING === 0 && !ring(bell, poll === 0 ? `start ${id}` : "")) return { kind: "unavailable" };
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      // The module cannot write atomically, and half a result is no JSON.
      const result = tryParse(ifExists(() => Deno.readTextFileSync(resultFile)) ?? "");
      if (result) return result as JobResult;
    }
    ring(bell, `stop ${id}`);
    return { kind: "timed-out" };
  } finally {
    for (const file of [jobFile, resultFile]) ifExists(() => Deno.removeSync(file));
  }
}

/** Undefined when the FIFO is gone, or lies outside this hook's grant. */
function openBell(path: string): Deno.FsFile | undefined {
  try {
    // Opening a FIFO to write waits for a reader, so this process is one for that moment.
    using _reader = Deno.openSync(path, { read: true, write: true });
    return Deno.openSync(path, { write: true });
  } catch {
    return undefined;
  }
}

/** Writes a line, and says whether anyone listens. */
function ring(bell: Deno.FsFile, line: string): boolean {
  try {
    return bell.writeSync(new TextEncoder().encode(`${line}\n`)) > 0;
  } catch {
    return false;
  }
}
