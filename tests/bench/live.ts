// A real host that stays open, and makes one tool call each time that it is told to. Several can take turns, so that
// set-ups which cannot share a process are still interleaved.
import assert from "assert";
import { bash } from "../support/hosts/messages_api.ts";
import { shell } from "../support/hosts/responses_api.ts";
import { addHosts, type HostName, install, runClaude, runCodex } from "../support/hosts/run.ts";
import { CHAT } from "../support/hosts/session.ts";
import { npmPackage } from "../support/hosts/tools.ts";
import { type Repo, Sandbox } from "../support/sandbox.ts";
import { EVERYDAY, everyday } from "./fixtures.ts";
import { added, figure, median, type Rounds, type Row, samples, spread, type Variant } from "./measure.ts";

const ROUNDS = { rounds: EVERYDAY.length * 3, warmUp: 12 };
/** A host goes on working for a moment after it has sent a request. */
const SETTLE_MS = 15;
/** What a hook's refusal says. Gemini's own policy refuses some everyday commands, in every set-up alike. */
const REFUSED = /harness: |blocked|denied(?! by policy)|hook/i;

export interface Setup {
  /** Whether to install Harness, with `deno task setup`. */
  readonly harness?: boolean;
  /** Changes the sandbox before the host starts, and gives more arguments for the host. */
  readonly prepare?: (repo: Repo) => Promise<string[]> | string[];
  /** What the refusal of `git reset --hard` must say, which shows that the guard was on. */
  readonly refuses?: RegExp;
}

/** The hook's command line of the peer, as its help gives it. Its mode for Copilot cannot read this version's payloads. */
export async function peerLine(host: HostName): Promise<string> {
  const flag = { claude: "--coding-cli", codex: "--codex", copilot: "--coding-cli", gemini: "--gemini-cli" }[host];
  return `node "${await npmPackage("cc-safety-net", "2.4.5")}/dist/bin/cc-safety-net.js" hook ${flag}`;
}

/** The time of each call with no hook, and what each set-up adds to it, from model reply to next request. */
export async function addedDelays<Name extends string>(
  host: HostName,
  setups: Readonly<Record<Name, Setup>>,
  rounds: Rounds = ROUNDS,
): Promise<Record<Name | "none", number[]>> {
  await using stack = new AsyncDisposableStack();
  const variants: Record<string, Variant> = {};
  const checks = [];
  for (const [name, setup] of Object.entries<Setup>({ none: {}, ...setups })) {
    const box = stack.use(new Sandbox());
    await (setup.harness ? install : addHosts)(box, host);
    const repo = await box.repo();
    const live = stack.use(await openHost(host, repo, await setup.prepare?.(repo) ?? []));
    variants[name] = {
      prepare: () => new Promise((resolve) => setTimeout(resolve, SETTLE_MS)),
      run: async (round) => assert.doesNotMatch(await live.call(everyday(round)), REFUSED),
    };
    checks.push(async () => {
      repo.write({ "README.md": "draft\n" });
      assert.match(await live.call("git reset --hard"), setup.refuses ?? /HEAD is now/);
    });
  }
  const { none, ...others } = await samples(variants, rounds);
  for (const check of checks) await check();
  const delays = Object.entries(others).map(([name, times]) => [name, added(times, none)]);
  return { ...Object.fromEntries(delays), none };
}

/** Harness beside the peer, whose hook `addPeer` installs. These hosts are slow, so there are fewer rounds. */
export async function besidePeer(host: HostName, addPeer: (box: Sandbox, line: string) => void): Promise<Row[]> {
  const line = await peerLine(host);
  const ms = await addedDelays(host, {
    harness: { harness: true, refuses: /rule git.reset-hard/ },
    peer: { prepare: ({ box }) => (addPeer(box, line), []), refuses: /Safety Net/i },
  }, { rounds: EVERYDAY.length * 2, warmUp: 4 });
  return [
    figure("a call with no hook", median(ms.none), "ms"),
    ...spread("added by Harness / by cc-safety-net", ms.harness, ms.peer, { atMost: 0.5 }),
  ];
}

interface LiveHost extends AsyncDisposable {
  /** Has the model ask for `command`, and gives the result that it is sent. */
  call(command: string): Promise<string>;
}

async function openHost(host: HostName, repo: Repo, args: string[]): Promise<LiveHost> {
  let heard = Promise.withResolvers<string>();
  let wanted = Promise.withResolvers<string | undefined>();
  function turns<Call>(toCall: (command: string) => Call) {
    return Array.from({ length: 1000 }, () => async ({ results }: { results: readonly string[] }) => {
      wanted = Promise.withResolvers();
      heard.resolve(results.at(-1) ?? "");
      const command = await wanted.promise;
      return command === undefined ? "done" : toCall(command);
    });
  }
  const run = host === "claude"
    ? runClaude(repo, { main: turns(bash) }, { args })
    : host === "codex"
    ? runCodex(repo, { main: turns((command) => shell(command)) }, { args })
    : CHAT[host].start(repo, { main: turns(CHAT[host].run) });
  const answer = () =>
    Promise.race([heard.promise, run.then(({ stderr }) => Promise.reject(new Error(`${host} ended: ${stderr}`)))]);
  await answer();
  return {
    call(command) {
      heard = Promise.withResolvers();
      wanted.resolve(command);
      return answer();
    },
    async [Symbol.asyncDispose]() {
      wanted.resolve(undefined);
      await run;
    },
  };
}
