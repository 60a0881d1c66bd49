import type { CouldNotRun } from "../core/outcome.ts";
import type { Repository } from "../git/repository.ts";
import type { LogEntry } from "../marker/log.ts";
import type { Store } from "../marker/store.ts";
import type { RunAgent } from "./job.ts";

/** What this folder needs of a gate's context. `Caller` in gate.ts describes the fields. */
export interface ReviewContext {
  readonly repository: Repository;
  readonly store: Store;
  readonly dataDir: string;
  readonly deadline: number;
  readonly spawnsAgents?: boolean;
  readonly runAgent?: RunAgent;
  readonly codexOptions?: () => Promise<readonly string[] | CouldNotRun>;
  readonly progress?: (text: string) => void;
  log(entry: LogEntry): Promise<void>;
}
