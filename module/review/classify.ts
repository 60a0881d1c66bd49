// Which files a model is sent, and which are only listed. It changes nothing in the repository.
import { globMatcher } from "../policy/globs.ts";
import type { Policy } from "../policy/policy.ts";
import { git, spawnGit } from "../git/run.ts";
import { isLockFile } from "../core/lock_files.ts";
import { basename } from "../core/paths.ts";
import { ABSENT, blobOf, type FileChange } from "../git/changes.ts";

export interface Listed {
  readonly path: string;
  readonly reason: "excluded" | "lock file" | "generated" | "binary";
}

export interface Sorted {
  readonly sent: readonly FileChange[];
  readonly listed: readonly Listed[];
}

const GENERATED_NAME = /\.min\.(?:[cm]?js|css)$|\.(?:[cm]?js|css|d\.ts)\.map$|\.pb\.(?:go|cc|h)$|_pb2(?:_grpc)?\.pyi?$/;
const GENERATED_NOTE = /^\s*(?:\/\/|\/?\*|#|--|<!--|;)(?:.*@generated\b|(?=.*generated\b).*\bdo not (?:edit|modify))/i;
const NOTE_LINES = 5;
/** As much as git looks at to call a file binary. */
const HEAD_BYTES = 8000;
const SOURCE_NAME = /\.(?:[cm]?[jt]sx?|py|rb|php|pl|lua|(?:ba|z)?sh|go|rs|java|kt|swift|cs|[ch](?:pp)?|cc|sql|html)$/;
const STRAY_NULS = 8;

const PROSE =
  /\.(?:md|markdown|rst|adoc|asciidoc)$|(?:^|\/)docs?\/(?!.*(?:requirements|constraints|CMakeLists)).*\.txt$/i;
const PROSE_NAME = /^(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUTORS|CHANGELOG|CHANGES|NEWS)(?:\.txt)?$/;
const STEERING_NAME = /^(?:CLAUDE|AGENTS?|GEMINI|SKILL)\b.*\.md$|(?:instructions|\.prompt|\.agent)\.md$/i;
const STEERING_FOLDER = /(?:^|\/)(?:\.(?!github\/|changeset\/)[^/]+|skills|agents|commands|prompts|output-styles)\//i;

/** Whether the file is only read by people. Markdown that steers agents is code, and so is a script or a symlink. */
export function isProse({ path, after }: FileChange, policy: Policy): boolean {
  const plain = after === ABSENT || after.startsWith("100644");
  return plain && (PROSE.test(path) || PROSE_NAME.test(basename(path))) && !steersAgents(path, policy);
}

function steersAgents(path: string, { context, personas }: Policy): boolean {
  const given = [...context, ...Object.values(personas).flatMap((persona) => persona.context)];
  return STEERING_NAME.test(basename(path)) || STEERING_FOLDER.test(path) ||
    given.some((each) => each.replace(/^\.\//, "") === path);
}

/** What the names alone tell, which costs no git call. */
export function sortByName(changes: readonly FileChange[], policy: Policy): Sorted {
  const excluded = globMatcher(policy.review?.exclude ?? []);
  return sort(changes, ({ path }) => {
    if (excluded(path)) return "excluded";
    if (isLockFile(path)) return "lock file";
    return GENERATED_NAME.test(path) ? "generated" : undefined;
  });
}

/** What the content and .gitattributes tell. A file that has only now called itself generated is still sent. */
export async function sortByContent(dir: string, changes: readonly FileChange[]): Promise<Sorted> {
  if (changes.length === 0) return { sent: [], listed: [] };
  const blobs = changes.flatMap(({ before, after }) => [blobOf(before) ?? [], blobOf(after) ?? []].flat());
  const [heads, marked] = await Promise.all([readHeads(dir, blobs), markedGenerated(dir, changes)]);
  return sort(changes, ({ path, before, after }) => {
    const texts = [before, after].filter((each) => each !== ABSENT).map((each) => heads.get(blobOf(each) ?? "") ?? "");
    if (isBinary(path, texts.at(-1) ?? "")) return "binary";
    const noted = texts.every((text) => text.split("\n", NOTE_LINES).some((line) => GENERATED_NOTE.test(line)));
    return (noted || marked.has(path)) && !STEERING_NAME.test(basename(path)) ? "generated" : undefined;
  });
}

/** Git calls a file binary for one NUL, which source code can hold in a string or a comment and still run. */
function isBinary(path: string, head: string): boolean {
  const nuls = head.split("\0").length - 1;
  return nuls > (SOURCE_NAME.test(path) ? STRAY_NULS : 0);
}

function sort(changes: readonly FileChange[], reasonFor: (change: FileChange) => Listed["reason"] | undefined): Sorted {
  const sent: FileChange[] = [];
  const listed: Listed[] = [];
  for (const change of changes) {
    const reason = reasonFor(change);
    if (reason) listed.push({ path: change.path, reason });
    else sent.push(change);
  }
  return { sent, listed };
}

async function markedGenerated(dir: string, changes: readonly FileChange[]): Promise<Set<string>> {
  const input = changes.map(({ path }) => `${path}\0`).join("");
  // An edit of .gitattributes that git has not been given leaves with no push, so no reviewer would see it.
  const args = ["check-attr", "--cached", "-z", "--stdin", "linguist-generated"];
  const fields = (await git(dir, args, { input })).split("\0");
  return new Set(fields.filter((_, at) => at % 3 === 0 && ["set", "true"].includes(fields[at + 2])));
}

/** The start of each blob. The rest streams past, so a huge one costs no memory. */
async function readHeads(dir: string, blobs: readonly string[]): Promise<Map<string, string>> {
  const child = spawnGit(dir, ["cat-file", "--batch"], { input: blobs.map((blob) => `${blob}\n`).join("") });
  const heads = new Map<string, string>();
  // One character a byte, so that git's sizes hold.
  const chunks = child.stdout.pipeThrough(new TextDecoderStream("latin1"));
  let [text, skip] = ["", 0];
  for await (const chunk of chunks) {
    text += chunk;
    while (true) {
      [text, skip] = [text.slice(skip), Math.max(0, skip - text.length)];
      const start = text.indexOf("\n") + 1;
      const [blob, , size = "-1"] = text.slice(0, start).trim().split(" ");
      const end = start + Math.min(Number(size), HEAD_BYTES);
      if (start === 0 || text.length < end) break;
      heads.set(blob, text.slice(start, end));
      skip = start + Number(size) + 1;
    }
  }
  await Promise.all([child.stderr.cancel(), child.status]);
  return heads;
}
