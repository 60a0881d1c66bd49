// The steps of the GitHub Actions workflows that judge a pull request or a push.
import { type Fields, fields, listOf, type Project, texts } from "../project.ts";
import type { Step } from "./step.ts";

/** The actions that only run a tool, each with its command and its default arguments. */
const ACTIONS: Readonly<Record<string, readonly [command: string, args?: string]>> = {
  "golangci/golangci-lint-action": ["golangci-lint run"],
  "astral-sh/ruff-action": ["ruff", "check"],
  "chartboost/ruff-action": ["ruff", "check"],
  "crate-ci/typos": ["typos"],
};

const EXPRESSION = /\$\{\{.*?\}\}/gs;
/** Stands where a step has an expression, so that the rest can be read as shell. */
export const UNKNOWN = "GITHUB_EXPRESSION";
/** The tokens that only serve GitHub itself or a report of coverage do not count. */
const SECRET = /\bsecrets(?:\.(?!GITHUB_TOKEN|CODECOV|COVERALLS)|\[)/;
const STARTS_SERVICE =
  /\bdocker[ -]compose\b.* (?:up|run|start)\b|\bdocker run\b.* -d\b|\b(?:systemctl|service) .*start/;
const SERVICE_ACTION = /compose|postgres|mysql|mariadb|redis|mongo|elasticsearch|localstack|kind-action|minikube/i;
const BUILD = /^(?:npm|pnpm|yarn|bun)(?: run)? build$/m;
/** Harness sets these itself, or they only change how the output looks. */
const IGNORED_VARIABLE = /^(?:CI=(?:true|1)$|\w*COLOR|TERM=)/;
/** Of the variables that a whole workflow sets, a step keeps these and those that it names. */
const TOOL_VARIABLE =
  /^(?:CARGO_|RUST|GO|CGO_|NODE_|PYTHON|PYTEST|DJANGO_|MAVEN_|JAVA_|GRADLE_|BUNDLE_|TZ$|LANG$|LC_)|_ENV$/;
const MOST_LEVELS = 5;

/** What the steps of one job share. */
interface Job {
  readonly label: string;
  readonly top: Project;
  readonly workflowEnv: Fields;
  readonly env: Fields;
  readonly defaults: Fields;
  needs?: string;
  build?: { readonly run: string; readonly project: Project };
}

export function workflowSteps(top: Project): Step[] {
  const isMain = (path: string): number => Number(/\/(?:ci|tests?|lint|checks?|build|main)\.ya?ml$/i.test(path));
  return top.files.filter((path) => /^\.github\/workflows\/[^/]+\.ya?ml$/.test(path))
    .sort((a, b) => isMain(b) - isMain(a)).filter((path) => judgesChanges(top.data(path).on))
    .flatMap((path) => jobsOf(path, top, {}, 0));
}

function judgesChanges(on: unknown): boolean {
  const push = fields(on, "push");
  const isForTags = "tags" in push && !("branches" in push || "branches-ignore" in push);
  return [...texts(on), ...Object.keys(fields(on))]
    .some((event) => event === "pull_request" || event === "merge_group" || event === "push" && !isForTags);
}

function jobsOf(path: string, top: Project, given: Fields, level: number): Step[] {
  const workflow = top.data(path);
  const jobs = withInputs(fields(workflow.jobs), fields(workflow, "on", "workflow_call", "inputs"), given);
  return Object.entries(jobs).flatMap(([name, value]) => {
    const job = fields(value);
    const [uses = ""] = texts(job.uses);
    if (uses.startsWith("./") && level < MOST_LEVELS) return jobsOf(uses.slice(2), top, fields(job.with), level + 1);
    if (job.environment || /windows/i.test(texts(job["runs-on"]).join().replace(EXPRESSION, "")) || isOff(job)) {
      return [];
    }
    const [workflowEnv, env] = [fields(workflow.env), fields(job.env)];
    const needs = Object.keys(fields(job.services)).length > 0
      ? "its job needs services"
      : SECRET.test(JSON.stringify([workflowEnv, env]))
      ? "its job needs secrets"
      : undefined;
    const defaults = { ...fields(workflow, "defaults", "run"), ...fields(job, "defaults", "run") };
    const shared = { label: `the job "${name}" of ${path}`, top, workflowEnv, env, defaults, needs };
    return folderVariants(job).flatMap((each) =>
      stepsOf(fields(each).steps, { ...shared, defaults: { ...defaults, ...fields(each, "defaults", "run") } }, level)
    );
  });
}

/** A job whose matrix lists folders stands for one job in each. */
function folderVariants(job: Fields): Fields[] {
  const [, key] = /"working-directory":"[^"]*\$\{\{ *matrix\.([\w-]+) *\}\}/.exec(JSON.stringify(job)) ?? [];
  const folders = texts(fields(job, "strategy", "matrix")[key]);
  return folders.length > 0 ? folders.map((folder) => filledIn(job, "matrix", { [key]: folder })) : [job];
}

/** Whether a job or a step never runs for a plain change on Linux, or may fail. */
function isOff({ if: condition, "continue-on-error": mayFail }: Fields): boolean {
  return mayFail === true ||
    /^false$|\bfailure\(\)|refs\/tags|== *'(?:windows|release|schedule)/i.test(texts(condition).join());
}

function stepsOf(steps: unknown, job: Job, level: number): Step[] {
  return listOf(steps).map((step) => fields(step)).filter((step) => !isOff(step)).flatMap((step): Step[] => {
    const [uses = ""] = texts(step.uses);
    const inputs = fields(step.with);
    if (uses.startsWith("./") && level < MOST_LEVELS) {
      const action = job.top.data(job.top.first(`${uses}/action.yml`, `${uses}/action.yaml`));
      const runs = withInputs(fields(action.runs), fields(action.inputs), inputs);
      // A composite action does not take the job's `defaults`.
      const inner = { ...job, env: { ...job.env, ...fields(step.env) }, defaults: {} };
      const found = stepsOf(runs.steps, inner, level + 1);
      Object.assign(job, { needs: inner.needs, build: inner.build });
      return found;
    }
    const [command, args = ""] = ACTIONS[uses.replace(/@.*/, "")] ?? [];
    const [script] = command ? [`${command} ${texts(inputs.args)[0] ?? args}`] : texts(step.run);
    if (SERVICE_ACTION.test(uses) || STARTS_SERVICE.test(script)) job.needs ??= "its job starts services";
    const settings = uses ? inputs : { ...job.defaults, ...step };
    const project = job.top.at(
      texts(settings["working-directory"])[0]?.replace(/^\$\{\{ *github\.workspace *\}\}/, ".") ?? ".",
    );
    if (script === undefined || !project || !/^(?:bash|sh)\b/.test(texts(settings.shell)[0] ?? "sh")) return [];

    const inherited = Object.entries(job.workflowEnv).filter(([name]) =>
      TOOL_VARIABLE.test(name) || script.includes(name)
    );
    const env = [...inherited, ...Object.entries({ ...job.env, ...fields(step.env) })].map((
      [name, value],
    ) => [name, texts(value)[0] ?? ""])
      .filter(([name, value]) =>
        /^[A-Za-z_]\w*$/.test(name) && !IGNORED_VARIABLE.test(`${name}=${value}`) && !value.includes("$")
      );
    const build = job.build?.project === project ? job.build.run : undefined;
    if (BUILD.test(script)) job.build = { run: BUILD.exec(script)![0], project };
    return [{
      label: job.label,
      inCi: true,
      run: script.replace(EXPRESSION, UNKNOWN),
      project,
      env: Object.fromEntries(env),
      unusable: SECRET.test(JSON.stringify(step)) ? "it needs secrets" : undefined,
      needs: job.needs,
      build,
    }];
  });
}

function withInputs(body: Fields, declared: Fields, given: Fields): Fields {
  const defaults = Object.entries(declared).map(([name, input]) => [name, fields(input).default ?? ""]);
  return filledIn(body, "inputs", { ...Object.fromEntries(defaults), ...given });
}

/** `body`, with each expression such as `${{ inputs.name }}` replaced by its value. */
function filledIn(body: Fields, context: string, values: Fields): Fields {
  const pattern = new RegExp(`\\$\\{\\{ *${context}\\.([\\w-]+) *\\}\\}`, "g");
  return JSON.parse(
    JSON.stringify(body),
    (_, value) =>
      typeof value === "string" ? value.replace(pattern, (whole, name) => texts(values[name])[0] ?? whole) : value,
  );
}
