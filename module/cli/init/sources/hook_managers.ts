// What lefthook, husky and lint-staged run before a commit or a push.
import { parse } from "yaml";
import { foldersWith } from "../packages.ts";
import { type Fields, fields, listOf, type Project, texts } from "../project.ts";
import { regexToGlobs } from "./regex_globs.ts";
import { fromRoot, patternPrefix, type Step } from "./step.ts";

const HOOKS = ["commit", "push"] as const;

const LEFTHOOK_FILES = ["lefthook", ".lefthook", ".config/lefthook"]
  .flatMap((name) => ["yml", "yaml", "toml", "json", "jsonc"].map((extension) => `${name}.${extension}`));
const LINT_STAGED_DATA = ["", ".json", ".yaml", ".yml"].map((extension) => `.lintstagedrc${extension}`);
const LINT_STAGED_CODE = [".lintstagedrc", "lint-staged.config"]
  .flatMap((name) => ["js", "mjs", "cjs", "ts", "mts"].map((extension) => `${name}.${extension}`));

export function hookManagerSteps(top: Project): Step[] {
  const folders = foldersWith(top, ["package.json", ...LINT_STAGED_DATA, ...LINT_STAGED_CODE]);
  return [...lefthook(top), ...folders.flatMap(lintStaged), ...husky(top)];
}

function lefthook(top: Project): Step[] {
  const file = top.first(...LEFTHOOK_FILES);

  /** A job takes from its group what it does not set itself. */
  function stepsOf(group: Fields, inherited: Fields, hook: Step["hook"]): Step[] {
    const named = Object.entries(fields(group.commands)).map(([name, job]) => ({ name, ...fields(job) }));
    const scripts = Object.entries(fields(group.scripts)).map(([script, job]) => ({ script, ...fields(job) }));
    return [...named, ...scripts, ...listOf(group.jobs)].flatMap((each): Step[] => {
      const job: Fields = { ...inherited, name: undefined, group: undefined, ...fields(each) };
      if (job.skip === true) return [];
      if (job.group) return stepsOf(fields(job.group), job, hook);
      const script = texts(job.script).map((name) => `${texts(job.runner)} ./.lefthook/pre-${hook}/${name}`);
      const [run] = [...texts(job.run), ...script];
      const project = top.at(texts(job.root)[0] ?? ".");
      if (run === undefined || !project) return [];
      // Lefthook's `*` also matches a slash, and its patterns start at the repository's root.
      const globs = texts(job.glob).map((glob) =>
        glob.includes("/") ? glob.replace(/\/\*(?!\*)/, "/**/*") : fromRoot(glob, project)
      );
      const excluded = typeof job.exclude === "string"
        ? regexToGlobs(job.exclude) ?? [job.exclude]
        : texts(job.exclude);
      const included = globs.length === 0 && project !== top ? [`${patternPrefix(project)}**`] : globs;
      const files = [...included, ...excluded.map((glob) => `!${glob}`)];
      return [{
        label: `the job "${texts(job.name)[0] ?? run}" of ${file}`,
        run: run.replace(/["']?\{(?:staged_|push_|all_)?files\}["']?/g, "{files}"),
        project,
        env: Object.fromEntries(Object.entries(fields(job.env)).map(([name, value]) => [name, texts(value).join()])),
        files: files.length > 0 ? files : undefined,
        hook,
        unusable: job.interactive === true || /\{(?:\d|cmd)\}/.test(run) ? "it needs lefthook's input" : undefined,
      }];
    });
  }
  return HOOKS.flatMap((hook) => stepsOf(top.data(file, `pre-${hook}`), {}, hook));
}

/** Husky's hooks, and those that older versions and their like keep in package.json. */
function husky(top: Project): Step[] {
  return HOOKS.flatMap((hook) => {
    const name = `pre-${hook}`;
    const inManifest = [["husky", "hooks"], ["simple-git-hooks"], ["gitHooks"]]
      .flatMap((keys) => texts(top.data("package.json", ...keys)[name]));
    return [
      { label: `.husky/${name}`, run: top.text(`.husky/${name}`), project: top, hook },
      ...inManifest.map((run) => ({ label: `the ${name} hook of package.json`, run, project: top, hook })),
    ];
  });
}

function lintStaged(project: Project): Step[] {
  const code = project.first(...LINT_STAGED_CODE);
  const config = {
    ...project.data("package.json", "lint-staged"),
    ...project.data(project.first(...LINT_STAGED_DATA)),
    ...code && exportedObject(code, project),
  };
  return Object.entries(config).flatMap(([pattern, commands]) => {
    const [, excluded] = /^!\((.*)\)$/.exec(pattern) ?? [];
    const files = excluded ? ["**", ...excluded.split("|").map((each) => `!${each}`)] : [pattern];
    return texts(listOf(commands).flat()).map((command): Step => ({
      label: `lint-staged's "${command}"`,
      run: `${command} {files}`,
      project,
      files: files.map((each) => fromRoot(each, project)),
      hook: "commit",
    }));
  });
}

/** The object that a module exports, if it is plain data, which reads as YAML too. The module is not run. */
function exportedObject(name: string, project: Project): Fields {
  const text = project.text(name).replace(/^\s*(?:\/\/.*|\/\*[^]*?\*\/|import .*)/gm, "");
  const [, object = "=>"] = /(?:export default|=)\s*(\{[^]*\})/.exec(text) ?? [];
  try {
    if (!/=>|`|\bfunction\b/.test(object)) return fields(parse(object.replace(/^\s+/gm, " "), { logLevel: "error" }));
  } catch {
    // It is code after all, and is reported as such.
  }
  project.omit(`what ${project.prefix}${name} declares: it is code, which \`init\` does not run`);
  return {};
}
