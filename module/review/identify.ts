// Turns a reviewer's finding into one that the ledger can follow from review to review.
import { digest } from "../core/text.ts";
import { blobOf, type Version } from "../git/changes.ts";
import { tryGit } from "../git/run.ts";
import { maskSecrets } from "../scan/mask.ts";
import type { Finding } from "./contracts.ts";
import type { KnownFinding } from "./ledger.ts";

const ID_LENGTH = 8;

/** Gives a finding its id, and the file of the change that it is about. */
export async function identify(
  finding: Finding,
  versions: ReadonlyMap<string, Version>,
  root: string,
): Promise<KnownFinding> {
  const file = pathAmong([...versions.keys()], finding.file, root) ?? finding.file;
  const version = versions.get(file);
  const blob = version && finding.line && blobOf(version);
  const line = blob && (await tryGit(root, ["cat-file", "blob", blob]))?.split("\n")[finding.line! - 1]?.trim();
  // A line such as "}" is too common to identify a place.
  const place = line && /\w{3}/.test(line) ? await digest(file, finding.category, line) : undefined;
  const id = (await digest(file, finding.problem, line || "")).slice(0, ID_LENGTH);
  // A subagent may quote a file that was not in the diff.
  return { ...finding, problem: maskSecrets(finding.problem), fix: maskSecrets(finding.fix), file, id, version, place };
}

/** The path that a model meant. It may write one as the diff does, as an absolute path, with a line, or only its end. */
function pathAmong(paths: readonly string[], written: string, root: string): string | undefined {
  const bare = written.replace(/^[`"']|[`"']$/g, "").replace(/(?::\d+(?:-\d+)?)+$/, "");
  const forms = [written, bare, bare.replace(`${root}/`, "").replace(/^(?:[ab]|\.)?\//, "")];
  // It may also add a place such as "#L3" or "(line 3)", or name several files.
  const words = bare.replaceAll("\\", "/").replaceAll(`${root}/`, "").split(/[\s,;:#`]+/);
  const endings = words.map((word) => paths.filter((path) => path.endsWith(`/${word}`)));
  return [...forms, ...words].find((form) => paths.includes(form)) ?? endings.find(({ length }) => length === 1)?.[0];
}
