// What a scratch checkout takes from the work tree's ignored files: dependencies are linked, caches are left behind,
// and the rest, such as generated code and local settings, is copied, so that a check cannot write to the original.
import { basename } from "../../core/paths.ts";
import { shellQuote } from "../../core/text.ts";

const DEPENDENCIES = /^(?:\.?venv|vendor|bower_components|\.yarn|\.pnpm-store|\.bundle|Pods|deps|\.terraform)$/;
/** These would be stale, or would hold another checkout. */
const CACHES =
  /^(?:__pycache__|\.\w+_cache|\.cache|\.turbo|\.gradle|\.tox|coverage|\.?worktrees|\.eslintcache|.*\.(?:tsbuildinfo|pyc))$/;

/** Each runs in the work tree, with the checkout in `$to` and relative paths as arguments. */
const LENDERS = {
  link: `for path; do mkdir -p "$to/\${path%/*}" && ln -s "$PWD/$path" "$to/$path" || exit; done`,

  // A workspace's own packages are relative links in node_modules. Copied as they are, they lead into the checkout.
  packages: `mirror() (
  dir=$1; set --; mkdir -p "$to/$dir" || exit
  for entry in "$dir"/* "$dir"/.[!.]*; do
    case \${entry##*/} in .cache | .vite* | .tmp) continue ;; esac
    if [ -L "$entry" ] || [ -f "$entry" ] || [ "$entry" = "$dir/.bin" ]; then
      cp -RPp "$entry" "$to/$dir/" || exit
    elif [ -d "$entry" ]; then
      case \${entry##*/} in @*) mirror "$entry" || exit ;; *) set -- "$@" "$PWD/$entry" ;; esac
    fi
  done
  [ $# = 0 ] || ln -s "$@" "$to/$dir/"
)
for path; do mirror "$path" || exit; done`,

  // Cargo goes by modification times, so a shared folder would leave the work tree with the checkout's binaries.
  cargo: `for path; do mkdir -p "$path/harness" && ln -s "$PWD/$path/harness" "$to/$path" || exit; done`,

  folder: `for path; do
  [ ! -e "$path/.git" ] || continue
  mkdir -p "$to/\${path%/*}" || exit
  if [ ! -f "$path/pyvenv.cfg" ] && [ $(find "$path" | head -n 5001 | wc -l) -le 5000 ] &&
    [ $(du -sk "$path" | cut -f 1) -le 100000 ]
  then cp -RPp "$path" "$to/$path" || :
  else ln -s "$PWD/$path" "$to/$path" || exit
  fi
done`,

  file: `find "$@" -prune \\( -type l -o -type f -size -20000k \\) -print0 | tar -cf - --null -T - | tar -xf - -C "$to"
find "$@" -prune -type f ! -size -20000k -exec sh -c 'mkdir -p "$to/\${1%/*}" && ln -s "$PWD/$1" "$to/$1"' sh {} \\;`,
} as const;

type Lender = keyof typeof LENDERS;

/** A script that brings the `ignored` paths, of which folders end in a slash, to a checkout that holds `tracked`. */
export function lendIgnored(ignored: readonly string[], tracked: readonly string[]): string {
  const files = new Set(tracked);
  const taken = new Set(tracked.flatMap(lineage));

  function lenderOf(entry: string): Lender | undefined {
    const path = entry.replace(/\/$/, "");
    const name = basename(path);
    if (CACHES.test(name) || taken.has(path) || lineage(path).some((each) => files.has(each))) return undefined;
    if (path === entry) return "file";
    if (name === "node_modules") return "packages";
    if (name === "target") return files.has(path.replace(/target$/, "Cargo.toml")) ? "cargo" : undefined;
    return DEPENDENCIES.test(name) ? "link" : "folder";
  }

  return [...Map.groupBy(ignored, lenderOf)].flatMap(([lender, entries]) => {
    if (!lender) return [];
    const words = entries.map((entry) => shellQuote(`./${entry.replace(/\/$/, "")}`)).join(" ");
    return `printf '%s\\0' ${words} | xargs -0 sh -c ${shellQuote(LENDERS[lender])} sh || exit`;
  }).join("\n");
}

/** A path and the folders above it. */
function lineage(path: string): string[] {
  const slash = path.lastIndexOf("/");
  return slash < 0 ? [path] : [...lineage(path.slice(0, slash)), path];
}

/** A script that keeps tools from pointing borrowed dependencies at the checkout in `dir`, or reading the work tree. */
export function toolSetup(dir: string, ignored: readonly string[], tracked: readonly string[]): string {
  const sources = tracked.flatMap((path) => /^(.*\/|)(?:pyproject\.toml|setup\.py)$/.exec(path)?.[1] ?? [])
    .map((project) => tracked.some((path) => path.startsWith(`${project}src/`)) ? `${project}src` : project);
  const pythonPath = shellQuote([...new Set(sources)].map((path) => `${dir}/${path}`).join(":"));
  return [
    "export pnpm_config_verify_deps_before_run=false",
    ...ignored.some((path) => /(?:^|\/)\.venv\//.test(path)) ? ["export UV_NO_SYNC=1"] : [],
    // An editable install leads to the work tree, but this path comes first.
    ...sources.length > 0 ? [`export PYTHONPATH=${pythonPath}\${PYTHONPATH:+:$PYTHONPATH}`] : [],
    // Cargo goes by modification times, so it must not share a folder with the work tree's builds.
    '[ -z "${CARGO_TARGET_DIR-}" ] || export CARGO_TARGET_DIR="$CARGO_TARGET_DIR/harness"',
  ].join("\n");
}
