import { basename } from "../../core/paths.ts";
import { ABSENT, type FileChange } from "../../git/changes.ts";
import type { Policy } from "../../policy/policy.ts";
import { AGENT_INSTRUCTIONS } from "../../review/classify.ts";

const PROSE =
  /\.(?:md|markdown|rst|adoc|asciidoc)$|(?:^|\/)docs?\/(?!.*(?:requirements|constraints|CMakeLists)).*\.txt$/i;
const PROSE_NAME = /^(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUTORS|CHANGELOG|CHANGES|NEWS)(?:\.txt)?$/;
const AGENT_FOLDER = /(?:^|\/)(?:\.(?!github\/|changeset\/)[^/]+|skills|agents|commands|prompts|output-styles)\//i;

/** Whether only people read the file. Markdown that instructs agents is code, and so is a script or a symlink. */
export function isProse({ path, after }: FileChange, policy: Policy): boolean {
  const plain = after === ABSENT || after.startsWith("100644");
  return plain && (PROSE.test(path) || PROSE_NAME.test(basename(path))) && !instructsAgents(path, policy);
}

function instructsAgents(path: string, { context, personas, review }: Policy): boolean {
  const given = [
    ...context,
    ...review?.context ?? [],
    ...Object.values(personas).flatMap((persona) => persona.context),
  ];
  return basename(path) === "REVIEW.md" || AGENT_INSTRUCTIONS.test(basename(path)) || AGENT_FOLDER.test(path) ||
    given.some((each) => each.replace(/^\.\//, "") === path);
}
