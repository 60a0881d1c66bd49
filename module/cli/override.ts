import type { Context } from "../gate.ts";
import { storeOf } from "../engine/context.ts";
import { pluginDataDirs } from "../hosts/shared/places.ts";
import { appendLog } from "../marker/log.ts";
import {
  acceptOffer,
  APPROVAL_MINUTES,
  describeAccepted,
  describeOffers,
  logEntryFor,
  openOffers,
} from "../marker/approvals.ts";
import type { Store } from "../marker/store.ts";
import { cliContext } from "./context.ts";
import { printable } from "../core/text.ts";
import { type Call, EXIT, type ExitCode, UsageError, type Verb } from "../core/verb.ts";

export const verb: Verb = {
  usage: ["[CODE]"],
  about:
    `Lets the command, edit or prompt that was refused with CODE through, once, within ${APPROVAL_MINUTES} minutes.\n` +
    "For a secret finding, accepts it for good as a false one. Without CODE, lists the refusals that wait.",
  examples: ["harness override 7f3a91c2", "harness override"],
  operands: [0, 1],
  run,
};

async function run(call: Call): Promise<ExitCode> {
  const stores = storesFor(await cliContext(call));
  const code = call.operands[0]?.toLowerCase();
  if (code === undefined) {
    const waiting = stores.flatMap((store) => openOffers(store));
    call.report({ waiting }, printable(describeOffers(waiting)) || "No refusal is waiting.");
    return EXIT.ok;
  }
  for (const store of /^[0-9a-f]{1,64}$/.test(code) ? stores : []) {
    const offer = acceptOffer(store, code);
    if (!offer) continue;
    appendLog(store, logEntryFor(offer));
    call.report(offer, printable(describeAccepted(offer)));
    return EXIT.ok;
  }
  throw new UsageError(`No open refusal has the code "${code}". Run this in the project where the agent was refused.`);
}

/** This clone's store, then those of sessions that were started outside any repository. */
function storesFor(context: Context): Store[] {
  const others = [context.dataDir, ...pluginDataDirs()].map((dataDir) => storeOf(undefined, { host: "cli", dataDir }));
  return [...new Map([context.store, ...others].map((store) => [store.dir, store])).values()];
}
