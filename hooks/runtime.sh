# Finds Deno and its cache, for the hooks and for bin/harness. Needs $harness_root.
# shellcheck disable=SC2034,SC2154 # The files that source this one set and use these variables.
harness_deno_bin='' harness_cache='' harness_org_policy='' harness_why=''
# Load a module only when it is imported, keep all of it compiled in the cache, and start no compiler threads.
harness_flags="--unstable-lazy-dynamic-imports --frozen --v8-flags=--no-lazy,--single-threaded"
if [ -f "$harness_root/hooks/installed.sh" ]; then
  # shellcheck source=/dev/null # Setup writes it.
  . "$harness_root/hooks/installed.sh"
  harness_flags="$harness_flags --cached-only"
fi

# The project's own commands get the user's cache back.
if [ -n "$harness_cache" ]; then
  export HARNESS_USER_DENO_DIR="${HARNESS_USER_DENO_DIR-${DENO_DIR-}}" DENO_DIR="$harness_cache"
fi
export DENO_NO_UPDATE_CHECK=1

# Any host may need the codex program as a reviewer.
command -v codex >/dev/null || . "$harness_root/module/hosts/codex/find_program.sh"

# Sets $harness_deno to the first Deno for which the command "$@" succeeds: setup's copy, the Deno that was copied, the
# one on PATH, or, since a host may have been started with a bare PATH, one in a usual place.
harness_find_deno() {
  harness_path=${harness_deno_bin:-${XDG_DATA_HOME:-${HOME-}/.local/share}/harness/runtime}
  for harness_deno in "$harness_path/deno" "$harness_path/original" deno "${HOME-}/.deno/bin/deno" \
    /opt/homebrew/bin/deno /home/linuxbrew/.linuxbrew/bin/deno /usr/local/bin/deno; do
    "$@" "$harness_deno" >/dev/null && return
  done
}

# Whether the Deno $1 starts and is new enough.
harness_deno_works() {
  harness_version=$(command "$1" --version 2>/dev/null </dev/null) || return
  harness_version=${harness_version#deno }
  case $harness_version in
  [01].* | 2.[0-8].*) harness_why="Deno ${harness_version%%[!0-9.]*} is too old, and Harness needs 2.9 or newer" && false ;;
  *) [ -n "$harness_version" ] ;;
  esac
}

harness_repair="The user can repair it in a terminal: run \`npx -y deno task setup\` in a clone of Harness."

# Sets $harness_deno to a Deno that works, or fails with a message in $harness_why.
harness_choose_deno() {
  case ${OS:+$(uname -s)} in MINGW* | MSYS* | CYGWIN*)
    harness_why="Harness does not run on native Windows. Work inside WSL, or switch the plugin off."
    return 1
    ;;
  esac
  harness_why="Deno is not installed, or no longer starts"
  harness_find_deno harness_deno_works && harness_why='' && return
  harness_why="$harness_why. $harness_repair"
  return 1
}

# An installed copy holds its dependencies. A marketplace copy fetches them on its first start, not in the middle of work.
harness_fetch() {
  [ ! -f "$harness_root/hooks/installed.sh" ] || return 0
  for harness_package in "${DENO_DIR:-${XDG_CACHE_HOME:-${HOME-}/.cache}/deno}"/npm/*/unbash \
    "${DENO_DIR:-${HOME-}/Library/Caches/deno}"/npm/*/unbash; do
    [ ! -d "$harness_package" ] || return 0
  done
  command "$harness_deno" install -q --frozen --config "$harness_root/deno.json" </dev/null >&2
}

harness_first=''
[ "${OS-}" != Windows_NT ] && harness_find_deno command -v && harness_first=$harness_deno

# Runs a hook. To save a process, it tries the first Deno that exists, and asks for versions only when that one fails.
# A Deno that cannot start, or does not know our flags, has not read stdin.
deno() {
  [ -n "$harness_first" ] && harness_fetch && command "$harness_first" "$@" && return
  harness_choose_deno && [ "$harness_deno" != "$harness_first" ] && harness_fetch && command "$harness_deno" "$@"
}
