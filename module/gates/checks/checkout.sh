# The steps of making a scratch checkout, which checkout.ts calls. $root is the work tree and $to is the checkout.
# Paths are relative to the current folder, and start with "./".
: "${scripts:?} ${root:?} ${to:?}"
# shellcheck source-path=SCRIPTDIR source=git_dir.sh
. "$scripts/git_dir.sh"

# check_out FOLDER TREE HEAD BRANCH, run in the repository or submodule. Its own settings and filters write the files.
check_out() {
  make_git_dir "$1/.git" "$3" "$4"
  GIT_INDEX_FILE=$1/.git/index git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c core.splitIndex=false \
    --work-tree="$1" read-tree --reset -u --no-recurse-submodules "$2"
  # The check may change its index, and this copy tells afterwards which files it has changed.
  [ "$1" != "$to" ] || cp -p "$to/.git/index" "$to.index"
}

# for_paths SCRIPT PATH... runs the script on any number of paths.
for_paths() {
  script=$1
  shift
  [ $# = 0 ] || printf '%s\0' "$@" | xargs -0 sh -c "$script" sh
}

# exceeds FILES KILOBYTES PATH... prints "yes" if the paths hold more than either.
exceeds() {
  files=$1 kilobytes=$2
  shift 2
  if [ "$(for_paths 'find "$@"' "$@" 2>/dev/null | head -n $((files + 1)) | wc -l)" -gt "$files" ]; then
    echo yes
  else
    for_paths 'du -sk "$@"' "$@" | awk -v most="$kilobytes" '{ sum += $1 } END { if (sum > most) print "yes" }'
  fi
}

# Prints the symbolic links below the paths, each ended by a NUL, and then their targets, one a line.
list_links() {
  for_paths 'find "$@" -type l -print0' "$@" >"$to.links"
  cat "$to.links"
  [ ! -s "$to.links" ] || xargs -0 readlink <"$to.links"
}

# Whether one of the lines on stdin is a path into the work tree, by whatever links.
leads_to_root() (
  while IFS= read -r path; do
    case $path in /*) if cd -P "$path" 2>/dev/null; then path=$PWD; fi ;; esac
    case $path/ in "$root"/*) exit 0 ;; esac
  done
  exit 1
)

# Prints those files of Python's editable installs, named on stdin, that lead to the work tree.
editable_installs() {
  while IFS= read -r file; do
    if [ -f "$file" ] && grep -I -o "/[^'\"]*" "$file" | leads_to_root; then printf '%s\n' "$file"; fi
  done
}

# files_naming_root PATTERN PATH... prints the scripts and settings below the paths that lead to the work tree. Logs,
# source maps and the like name it too, but no tool follows them.
files_naming_root() {
  export pattern="$1"
  shift
  # shellcheck disable=SC2016
  for_paths 'find "$@" -type f -size -2048 \( -perm -100 -o -path "*/bin/*" -o -path "*/.bin/*" -o -name ".env*" \
    -o -name .git -o -name "*.pth" -o -name "*.egg-link" -o -name "__editable__*" -o -name "*_editable*" \
    -o -name "*.cfg" -o -name "*.ini" -o -name "*.toml" -o -name "*.sh" -o -name "*.mk" -o -name Makefile \
    -o -name direct_url.json -o -name CMakeCache.txt -o -name "*.ninja" -o -name "*config*.json" -o -name "*.config.*" -o -name go.work \
    -o -name go.mod -o -name "requirements*.txt" \) -exec grep -I -l -E -e "$pattern" {} + || :' "$@"
  for_paths 'find "$@" -name "*.pth" -o -name "*.egg-link" -o -name "__editable__*.py"' "$@" | editable_installs
}

# Prints the editable installs of the work tree in Python environments that lie outside it.
outside_installs() {
  {
    printf '%s\n' "$PATH" | tr : '\n' | sed 's|$|/..|'
    printf '%s\n' "${CONDA_PREFIX-}" "${UV_PROJECT_ENVIRONMENT-}" ~/.local ~/Library/Python/* ~/.pyenv/versions/* \
      "${WORKON_HOME:-$HOME/.virtualenvs}"/* ~/.local/share/virtualenvs/* ~/.local/share/hatch/env/virtual/*/*/* \
      "${XDG_CACHE_HOME:-$HOME/.cache}"/pypoetry/virtualenvs/* ~/Library/Caches/pypoetry/virtualenvs/*
  } | while IFS= read -r prefix; do
    for packages in "$prefix"/lib/python*/*-packages; do
      printf '%s\n' "$packages"/*.pth "$packages"/*.egg-link "$packages"/__editable__*.py "$packages"/_editable*.py
    done
  done | editable_installs
}

# Prints the variables that lead to the work tree, without those that only say where a shell or an editor started.
variables_naming_root() {
  env | while IFS='=' read -r name value; do
    case $name in root | to | scripts | PWD | OLDPWD | _ | INIT_CWD | *[!A-Za-z0-9_]*) continue ;; esac
    case $name in CLAUDE* | CODEX_* | COPILOT_* | GEMINI_* | PLUGIN_* | HARNESS_*) continue ;; esac
    case $name in DIRENV_* | VSCODE_* | GIT_* | GITHUB_* | npm_*) continue ;; esac
    case $value in
    *"$root"[/:\ ]* | *"$root") echo "$name" ;;
    */*) if printf '%s\n' "$value" | tr : '\n' | leads_to_root; then echo "$name"; fi ;;
    esac
  done
}

# Prints those of the paths that exist, with or without an extension.
existing() {
  for path; do
    for file in "$path" "$path".*; do [ ! -e "$file" ] || printf '%s\n' "$path"; done
  done
}

# copy FOLDER PATH... copies the paths into that folder of the checkout, sharing blocks where the file system can.
copy() {
  if [ -z "${clone+set}" ]; then
    for clone in --reflink=auto -c -P; do
      ! cp "$clone" "$(git rev-parse --git-path HEAD)" "$to.probe" 2>/dev/null || break
    done
  fi
  export clone into="$to/$1"
  shift
  mkdir -p "$into"
  # shellcheck disable=SC2016
  for_paths 'cp "$clone" -RPp "$@" "$into"' "$@"
}

# changed_since FILE PATH... prints those of the paths that hold a file that is newer than FILE, other than a cache.
changed_since() {
  export since="$1"
  shift
  # shellcheck disable=SC2016
  for_paths 'for path; do
    find "$path" \( -name __pycache__ -o -name ".*cache" -o -name ".vite*" -o -name .tmp \) -prune -o ! -type d \
      ! -name "*.tsbuildinfo" ! -name .lock -newer "$since" -print | { ! read -r _ || printf "%s\n" "$path"; }
  done' "$@"
}

# repoint PATTERN PATH..., run in the checkout, makes the copied scripts and settings name it in place of the work tree.
# That is all that ties a virtual environment or pnpm's scripts to their folder.
repoint() {
  new=$(printf '%s\n' "$to" | sed 's/[&\\#]/\\&/g')
  files_naming_root "$@" >"$to.named"
  while IFS= read -r file; do
    # Writing through a link could reach the user's files.
    [ -L "$file" ] || { LC_ALL=C sed -E "s#$1#$new\\1#g" "$file" >"$to.text" && cat "$to.text" >"$file"; } || :
  done <"$to.named"
}
