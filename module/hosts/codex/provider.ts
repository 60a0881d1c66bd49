// Keeps the `codex exec` that reviews on the model provider of the session, so that no other vendor sees the code.
//
// A hook's payload names only the model. The transcript names the provider, unless the session is ephemeral. Where that
// provider's address is defined shows only in the command line of the Codex process above the hook. The TUI does not use
// its shared daemon when it has a profile or a setting that defines a provider, so that process is then the TUI itself.
import { isFields, tryParse } from "../../core/json.ts";
import { type CouldNotRun, couldNotRun } from "../../core/outcome.ts";
import { shellQuote } from "../../core/text.ts";
import { runProjectCommand } from "../../process/alias.ts";
import { parseOptions } from "../../shell/options.ts";
import { literal } from "../../shell/word.ts";

/** The options that bear on the provider, and the others that take a value. */
const OPTIONS = "config|c= profile|p= local-provider= oss ignore-user-config " +
  "m|model= s|sandbox= C|cd= a|ask-for-approval= i|image= o|output-last-message= enable= disable= add-dir= color= " +
  "output-schema= listen=";
const CHOOSES_PROVIDER =
  /^--(?:profile=|local-provider=|oss$|ignore-user-config$|config=\s*(?:(?:model|oss)_provider|model_catalog|\w+_base_url))/;
const TIMEOUT_MS = 20_000;

export interface CodexProcess {
  /** Without the program's name. */
  readonly args: readonly string[];
  /** False where the system gives only the arguments joined by spaces. */
  readonly exact: boolean;
}

/** The options that put `codex exec` on the session's provider and model. */
export async function providerOptions(
  { transcript = "", model }: { readonly transcript?: string; readonly model?: string },
  pluginRoot: string,
): Promise<readonly string[] | CouldNotRun> {
  const script = shellQuote(`${pluginRoot}/module/hosts/codex/provider.sh`);
  const command = `. ${script} && harness_codex_session ${Deno.ppid} ${shellQuote(transcript)}`;
  const { code, output } = await runProjectCommand("/", command, { deadline: Date.now() + TIMEOUT_MS });
  if (code !== 0) return unknownProvider("its process cannot be inspected", "Try once more.");
  const [records, form, _program, ...args] = output.split("\0").slice(0, -1);
  const options = optionsFor(providerIn(records), { args, exact: form !== "split" });
  return "cause" in options || !model ? options : [...options, `--model=${model}`];
}

/** The provider that the transcript's `records` name last, since a resumed session may have changed it. */
function providerIn(records: string): string | undefined {
  return records.split("\n").map(tryParse).filter(isFields).map(({ payload }) => payload).filter(isFields)
    .map(({ model_provider, thread_settings: settings }) =>
      isFields(settings) ? settings.model_provider_id : model_provider
    )
    .findLast((id) => typeof id === "string");
}

/** The options for a session that runs in `process`. `provider` is the id from its transcript, if it has one. */
export function optionsFor(provider: string | undefined, { args, exact }: CodexProcess): string[] | CouldNotRun {
  const all = providerOptionsIn(args, false);
  // In split arguments, what follows the first word of the prompt may be part of the prompt.
  const sure = exact ? all : providerOptionsIn(args.filter((arg) => !/^(?:exec|e|app-server)$/.test(arg)), true);
  // Codex ignores a profile that does not exist, so a prompt's "mkdir -p src" does no harm.
  const profiles = all.filter((option) => /^--profile=[\w-]+$/.test(option) && !sure.includes(option));
  const options = [...sure, ...profiles];
  const isProfile = (option: string): boolean => option.startsWith("--profile=");
  if (options.filter(isProfile).length > 1 || !all.slice(sure.length).every(isProfile)) {
    return unknownProvider(
      "its options cannot be told from its prompt",
      "The user can start Codex with the options first.",
    );
  }
  if (provider) {
    // `--oss` may have asked the user which server to use, and only the transcript has the answer.
    return [
      ...options.filter((option) => !/^--(?:oss|local)/.test(option)),
      `--config=model_provider=${JSON.stringify(provider)}`,
    ];
  }
  // A server's client can choose a provider for each thread.
  const isServer = parseOptions(args.map(literal), OPTIONS, { exact: true }).operands[0]?.text.match(/^\w+-server$/);
  return isServer
    ? unknownProvider("it keeps no transcript", "The user can run `harness review` in a terminal.")
    : options;
}

function providerOptionsIn(args: readonly string[], stopAtOperand: boolean): string[] {
  return parseOptions(args.map(literal), OPTIONS, { exact: true, stopAtOperand }).given
    .map(({ name, value }) => value ? `--${name}=${value.text.replace(/^=/, "")}` : `--${name}`)
    .filter((option) => CHOOSES_PROVIDER.test(option));
}

function unknownProvider(why: string, remedy: string): CouldNotRun {
  return couldNotRun(`the model provider of this Codex session is not known, since ${why}`, remedy);
}
