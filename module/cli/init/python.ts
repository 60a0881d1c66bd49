import { shellQuote } from "../../core/text.ts";
import { isOnPath, type Project, type Proposal } from "./project.ts";

const FILES = ["*.{py,pyi}", "*.{toml,ini,cfg}", "uv.lock"];

export function python(project: Project): Proposal {
  const requirements = project.files.filter((path) => /^requirements[^/]*(?:\/[^/]+)?\.txt$/.test(path));
  const settings = project.text("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "mypy.ini", ".mypy.ini");
  const declared = `${settings}\n${project.text("setup.py", ...requirements)}`.replace(/#.*/g, "");
  const uses = (tool: string): boolean => new RegExp(`(?<![\\w-])${tool}\\b`).test(declared);

  /** A command line that starts one of the project's tools, from the folder above `prefix`. */
  function command(tool: string, args: string, prefix: string = ""): string | false {
    const isLocked = project.text("uv.lock", "poetry.lock").includes(`name = "${tool}"`);
    const venv = [".venv", "venv"].find((dir) => project.has(`${dir}/bin/${tool}`));
    let start: string;
    if (project.has("uv.lock") && (isLocked || venv || isOnPath(tool)) && project.needs("uv")) {
      start = `uv run ${prefix && `--project ${shellQuote(prefix)} `}${tool}`;
    } else if (venv) start = shellQuote(`${prefix}${venv}/bin/${tool}`);
    else if (project.has("poetry.lock") && isLocked && !prefix && project.needs("poetry")) start = `poetry run ${tool}`;
    else if (project.needs(tool)) start = tool;
    else return false;
    return `${start} ${args}`.trimEnd();
  }

  const usesRuff = uses("ruff") || project.has("ruff.toml", ".ruff.toml");
  const namesFiles = /^\[(?:tool\.)?mypy\](?:(?!^\[)[^])*^(?:files|packages|modules)\s*=/m.test(settings);
  const types = uses("mypy") && command("mypy", namesFiles ? "" : ".");
  // Ruff's settings can make `ruff check` rewrite files.
  const fixes = [
    ...`${settings}\n${project.text("ruff.toml", ".ruff.toml")}`.matchAll(/^\s*(fix|fix-only)\s*=\s*true/gm),
  ];
  const lint = usesRuff && command("ruff", `check ${fixes.map(([, key]) => `--no-${key} `).join("")}.`);
  // Pytest fails when it finds no test, and looks for a flat project's own modules only if it is told to.
  const test = project.hasFile(/(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/) && command("pytest", "-q");
  const findsModules = project.hasFile(/^(?:src\/|conftest\.py$)/) || /^pythonpath\s*=/m.test(settings);
  const format = usesRuff && !uses("black") && command("ruff", "format --force-exclude {files}", project.prefix);
  return {
    checks: [
      types !== false && { name: "types", run: types, files: FILES },
      lint !== false && { name: "lint", run: lint, files: FILES },
      test !== false && { name: "test", run: findsModules ? test : `${test} -o pythonpath=.` },
    ],
    format: format !== false && { run: format, files: "*.{py,pyi}" },
  };
}
