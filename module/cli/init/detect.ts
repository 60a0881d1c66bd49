// The checks and formatters that a repository already has.
import { git, splitNul } from "../../git/run.ts";
import { shellQuote } from "../../core/text.ts";
import { deno, node } from "./javascript.ts";
import { cargo, go } from "./native.ts";
import { type FormatProposal, Project, type Proposal } from "./project.ts";
import { python } from "./python.ts";

interface Kind {
  readonly name: string;
  readonly manifests: readonly string[];
  propose(project: Project): Proposal | Promise<Proposal>;
}

const KINDS: readonly Kind[] = [
  { name: "node", manifests: ["package.json"], propose: node },
  { name: "deno", manifests: ["deno.json", "deno.jsonc"], propose: deno },
  { name: "rust", manifests: ["Cargo.toml"], propose: cargo },
  { name: "go", manifests: ["go.mod"], propose: go },
  {
    name: "python",
    manifests: ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "ruff.toml", "mypy.ini", "pytest.ini"],
    propose: python,
  },
];

/** Folders whose manifests are not the project's own. So are names with characters that a `files` pattern would misread. */
const SKIPPED_FOLDERS =
  /^(?:\.|(?:examples?|samples?|fixtures|testdata|vendor|third_party|templates?)\/$)|[^\p{L}\p{N} _./-]/u;

export interface FoundCheck {
  readonly name: string;
  readonly run: string;
  readonly files?: readonly string[];
  readonly on: "commit" | "push";
}

export interface Findings {
  readonly checks: readonly FoundCheck[];
  readonly format: readonly FormatProposal[];
  readonly omissions: readonly string[];
}

/** Looks at the root, and for each kind of project that the root lacks, at the folders just below it. */
export async function detect(root: string): Promise<Findings> {
  const paths = splitNul(await git(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]));
  const top = new Project(root, "", paths);
  const below = [...Map.groupBy(paths, (path) => path.slice(0, path.indexOf("/") + 1))]
    .filter(([prefix]) => prefix !== "" && !SKIPPED_FOLDERS.test(prefix))
    .map(([prefix, files]) => new Project(root, prefix, files.map((path) => path.slice(prefix.length))));

  const found = await Promise.all(
    KINDS.flatMap((kind) =>
      (top.has(...kind.manifests) ? [top] : below.filter((project) => project.has(...kind.manifests)))
        .map(async (project) => ({ kind, project, ...await kind.propose(project) }))
    ),
  );
  const checked = found.filter(({ checks }) => checks?.some(Boolean));
  const checks = checked.flatMap(({ kind, project: { prefix }, checks = [] }) =>
    checks.flatMap((check): FoundCheck[] => {
      if (!check) return [];
      const sharesFolder = checked.filter(({ project }) => project.prefix === prefix).length > 1;
      const name = [prefix.slice(0, -1).slice(0, 40), sharesFolder && kind.name, check.name].filter(Boolean).join("-");
      const run = prefix ? `cd ${shellQuote(`./${prefix.slice(0, -1)}`)} && ${check.run}` : check.run;
      const files = prefix ? (check.files ?? ["*"]).map((pattern) => `${prefix}**/${pattern}`) : check.files;
      return [{ name, run, files, on: check.name === "test" ? "push" : "commit" }];
    })
  );
  // Two formatters for the same files would undo each other.
  const format = found.flatMap(({ kind, project, format }) => {
    const isSecond = kind.name === "deno" &&
      found.some((each) => each.project === project && each.kind.name === "node" && each.format);
    return format && !isSecond ? { ...format, files: `${project.prefix}**/${format.files}` } : [];
  });
  return { checks, format, omissions: [...new Set([top, ...below].flatMap(({ omissions }) => omissions))] };
}
