// The policy file's keys. This one schema gives the types, the validation and the JSON Schema.
import * as v from "valibot";
import { compileGlob } from "./compile_glob.ts";

/** The longest time limit for a command, in seconds. It leaves a hook time to answer within its own. */
const MAX_TIMEOUT = 1500;

/** A mapping with just these keys. Each unknown key is an issue of type `never` whose message lists the known ones. */
function keys<const Entries extends v.ObjectEntries>(entries: Entries): v.ObjectSchema<Entries, undefined> {
  const schema = v.objectWithRest(entries, v.never(Object.keys(entries).join(" ")));
  return schema as unknown as v.ObjectSchema<Entries, undefined>;
}

function about<Schema extends v.GenericSchema>(description: string, schema: Schema): Schema {
  return v.pipe(schema, v.description(description)) as unknown as Schema;
}

/** A list, for which a single item may stand. */
function list<Item extends v.GenericSchema<string, unknown>>(
  item: Item,
  least: number = 0,
): v.GenericSchema<string | string[], v.InferOutput<Item>[]> {
  const many = least > 0 ? v.pipe(v.array(item), v.minLength(least, "it is empty")) : v.array(item);
  const one = v.pipe(item, v.transform((value) => [value]));
  return v.lazy((input) => input === undefined ? v.union([one, many]) : Array.isArray(input) ? many : one);
}

const text = v.pipe(
  v.string(),
  v.check((value) => value.trim() !== "", "it is empty"),
  v.check((value) => !value.includes("\uFFFD"), "it holds bytes that are not UTF-8; save the file as UTF-8"),
);
const name = v.pipe(v.string(), v.regex(/^[^\s/\\]{1,64}$/, "a name has 1 to 64 characters, and no space or slash"));
const projectPath = v.pipe(
  text,
  v.regex(/^(?![/~]|(.*\/)?\.\.(\/|$))/, "it must be a path inside the repository, relative to its root"),
);
const globs = list(v.pipe(
  text,
  v.maxLength(1000, "a pattern has at most 1000 characters"),
  v.regex(/^(?!.*\\[\w])/, "patterns separate folders with /, on every platform"),
  v.transform(compileGlob),
));
const reviewer = v.picklist(["auto", "subagent", "codex"]);

function wholeNumber(most: number): v.GenericSchema<number> {
  const message = `it must be a whole number from 1 to ${most}`;
  return v.pipe(v.number(), v.integer(message), v.minValue(1, message), v.maxValue(most, message));
}

const rule = keys({
  id: about("Names the rule in refusals and in `off`", name),
  command: about("Matched on the parsed command, so wrappers and quoting do not matter", text),
  verdict: about("Whether to refuse or to ask the user", v.optional(v.picklist(["deny", "confirm"]), "deny")),
  reason: about("What the agent is told", v.optional(text)),
});

const formatter = keys({
  files: about("The files that it formats", globs),
  run: about("A shell command; {files} expands to the edited files, quoted", text),
});

const check = keys({
  name: about("Names the check in messages and for `harness check`", v.pipe(text, v.maxLength(64))),
  run: about("A shell command; {files} expands to the changed files, quoted", text),
  files: about("Run only if the change touches one of these", v.optional(globs)),
  on: about(
    "When it runs",
    v.optional(list(v.picklist(["commit", "push", "stop"]), 1), ["commit"]),
  ),
  timeout: about("Its time limit, in seconds", v.optional(wholeNumber(MAX_TIMEOUT), 300)),
});

const review = keys({
  on: about(
    "What needs a review",
    v.optional(list(v.picklist(["push", "pr", "merge"]), 1), ["push", "pr"]),
  ),
  reviewer: about("auto is subagent on Claude Code and codex elsewhere", v.optional(reviewer, "auto")),
  block_at: about(
    "The lowest severity that blocks",
    v.optional(v.picklist(["critical", "high", "medium", "low"]), "high"),
  ),
  exclude: about("Files that are listed, not sent", v.nullish(globs, [])),
  timeout: about("The time limit of one Codex run, in seconds", v.optional(wholeNumber(MAX_TIMEOUT), 600)),
});

const pathSet = keys({
  include: about("The files in the set", globs),
  exclude: about("Files to leave out", v.nullish(globs, [])),
});

const persona = keys({
  agent: about("A built-in agent such as harness:planner, or one of the project's own", name),
  model: about("The model that runs it", v.optional(text)),
  context: about("Files that it is given", v.nullish(list(projectPath), [])),
  reviewer: about("Whether a subagent or `codex exec` runs it", v.optional(reviewer, "auto")),
});

const gate = keys({
  skill: about("Names the gate, and the skill that describes its work", name),
  agent: about("The persona that runs it in an independent context", v.optional(name)),
  personas: about("The members of a review board", v.optional(list(name, 1))),
  reads: about("An earlier gate whose report it is given", v.optional(name)),
  when: about("Demanded only if the agent changed a file in one of these `paths`", v.optional(list(name))),
  expect: about("The contract of its report", v.optional(v.picklist(["plan", "approval", "findings", "text"]))),
  optional: about("Whether it may be skipped, with a reason", v.optional(v.boolean(), false)),
  verify: about("A shell command that must succeed; {artifact} and {session_id} expand, quoted", v.optional(text)),
  output: about("The file that it must write; {date} and {slug} stand for parts of the name", v.optional(projectPath)),
  max_blocks: about("Blocks or rejections before the circuit breaker opens", v.optional(wholeNumber(100), 5)),
});

const workflow = keys({
  default: about("In force without /harness:flow", v.optional(v.boolean(), false)),
  description: about("Shown in the list of workflows", v.optional(text)),
  permissions: about("read-only refuses all edits but a gate's output", v.optional(v.picklist(["read-only"]))),
  entry: about(
    "What must pass before the first edit",
    v.nullish(
      keys({
        require_ticket: about("Whether it starts only with a GitHub issue", v.optional(v.boolean(), false)),
        gates: about("Gates before the first edit, in order", v.nullish(v.array(gate), [])),
      }),
      {},
    ),
  ),
  gates: about("Demanded in order when the agent stops", v.nullish(v.array(gate), [])),
});

const guard = keys({
  protected_branches: about(
    "Default: main, master and HEAD, which stands for the remote's default branch",
    v.optional(list(text)),
  ),
  off: about("Rule ids or whole families to switch off", v.nullish(list(text), [])),
  rules: about("The project's own rules", v.nullish(v.array(rule), [])),
});

const permissions = keys({
  allow: about("A permission request is approved if every command on the line is listed", v.nullish(list(text), [])),
  deny: about("Commands that are always refused", v.nullish(list(text), [])),
});

export const POLICY_SCHEMA = keys({
  version: about("The format of this file", v.optional(v.literal(1, "this Harness reads version 1"), 1)),
  guard: about("Stops destructive commands", v.nullish(guard, {})),
  secrets: about(
    "Stops credentials in commits, pushes, pull requests and prompts",
    v.nullish(keys({ allow_paths: about("Files that are not scanned", v.nullish(globs, [])) }), {}),
  ),
  context: about("Files given to the agent at start, and again after compaction", v.nullish(list(projectPath), [])),
  permissions: about("Answers to the host's permission requests", v.nullish(permissions, {})),
  format: about("Formatters that run after each edit", v.nullish(v.array(formatter), [])),
  checks: about("Commands that must pass before a commit, a push or the end of a turn", v.nullish(v.array(check), [])),
  review: about("Independent review before code leaves; on when present", v.optional(v.nullable(review, {}))),
  paths: about("Named sets of files, for `when`", v.nullish(v.record(name, pathSet), {})),
  personas: about("Who runs the gates", v.nullish(v.record(name, persona), {})),
  workflows: about("Ways of working, as gates in order", v.nullish(v.record(name, workflow), {})),
});
