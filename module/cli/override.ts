import type { Context } from "../gate.ts";
import { storeOf } from "../engine/context.ts";
import { pluginDataDirs } from "../hosts/shared/places.ts";
import { appendLog } from "../marker/log.ts";
import { acceptOffer, APPROVAL_MINUTES } from "../marker/approvals.ts";
import type { Store } from "../marker/store.ts";
import { cliContext } from "./context.ts";
import { printable } from "./terminal.ts";
import { type Call, EXIT, type ExitCode, UsageError, type Verb } from "../core/verb.ts";

export const verb: Verb = {
  usage: ["CODE"],
  about:
    `Lets the command, edit or prompt that was refused with CODE through, once, within ${APPROVAL_MINUTES} minutes.\n` +
    "For a secret finding, accepts it for good as a false one.",
  examples: ["harness override 7f3a91c2"],
  operands: [1, 1],
  run,
};

async function run(call: Call): Promise<ExitCode> {
  const code = call.operands[0].toLowerCase();
  const stores = /^[0-9a-f]{1,64}$/.test(code) ? storesFor(await cliContext(call)) : [];
  for (const store of stores) {
    const offer = acceptOffer(store, code);
    if (!offer) continue;
    const summary = printable(offer.summary);
    if (offer.kind === "call") {
      appendLog(store, { gate: "override", outcome: "granted", name: offer.rules.join(", "), detail: offer.summary });
      call.report(offer, `Allowed once, within ${APPROVAL_MINUTES} minutes: ${summary}`);
    } else {
      appendLog(store, { gate: "secrets", outcome: "accepted", detail: offer.summary });
      call.report(offer, `Accepted for good in this clone, as no secret: ${summary}`);
    }
    return EXIT.ok;
  }
  throw new UsageError(`No open refusal has the code "${code}". Run this in the project where the agent was refused.`);
}

/** This clone's store, then those of sessions that were started outside any repository. */
function storesFor(context: Context): Store[] {
  return [
    context.store,
    ...[context.dataDir, ...pluginDataDirs()].map((dataDir) => storeOf(undefined, { host: "cli", dataDir })),
  ];
}
