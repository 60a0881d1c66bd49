# Sourced by every hook's command line, with $harness_root set. It works out the grant for the repository that the hook
# starts in, and leaves what it found in "$@" for module/hosts/launch.ts. The usual case runs only shell built-ins.
# shellcheck disable=SC2034,SC2154 # The command line sets $harness_root and uses the $grant_ variables.
# shellcheck disable=SC3013,SC3067 # dash, bash and the BSD shells all have -nt and -O.

# Harness is inert inside a reviewer that it started itself.
[ -z "${HARNESS_REVIEWER-}" ] || exit 0

. "$harness_root/hooks/runtime.sh"

harness_data=${CLAUDE_PLUGIN_DATA:-${PLUGIN_DATA:-${XDG_STATE_HOME:-${HOME-}/.local/state}/harness}}
harness_eol='
'

# The session's folder may have been deleted, and Deno cannot start in one that is gone.
harness_dir=/nonexistent
if cd -P . 2>/dev/null && [ -d "$PWD" ]; then harness_dir=$PWD; else cd / || exit; fi
harness_top='' harness_git='' harness_common=''
harness_up=$PWD
until [ -e "$harness_up/.git" ] || [ -e "$harness_up/HEAD" ] || [ -z "$harness_up" ]; do harness_up=${harness_up%/*}; done
if [ -f "$harness_up/.git/HEAD" ] && [ ! -L "$harness_up/.git" ] && [ -O "$harness_up/.git" ] && [ -z "${GIT_DIR-}" ] &&
  { [ "$harness_up" = "$PWD" ] || [ -z "${GIT_CEILING_DIRECTORIES-}" ]; }; then
  harness_top=${harness_up:-/} harness_git=$harness_up/.git harness_common=$harness_up/.git
elif harness_found=$(git rev-parse --path-format=absolute --git-common-dir --git-dir --show-toplevel 2>/dev/null); then
  harness_common=${harness_found%%"$harness_eol"*} harness_top=${harness_found##*"$harness_eol"}
  harness_git=${harness_found#*"$harness_eol"} harness_git=${harness_git%"$harness_eol"*}
elif [ -n "$harness_found" ]; then
  # A bare repository, or the inside of a git dir.
  harness_common=${harness_found%%"$harness_eol"*} harness_git=${harness_found##*"$harness_eol"}
  harness_top=${harness_git%/.git}
fi
harness_store=${harness_common:-$harness_data}/harness

# Whether the stored policy is newer than the policy file, which Deno may not look at.
harness_worktree=main
[ "$harness_git" = "$harness_common" ] || harness_worktree=linked-${harness_git##*/}
harness_policy=unknown
if [ ! -e "$harness_top/harness.yaml" ]; then
  [ -e "$harness_store/kept/policy" ] || [ -e "$harness_store/kept/trust" ] || harness_policy=never
  [ "$harness_policy" = never ] || harness_policy=none
elif [ "$harness_store/kept/policy/$harness_worktree.json" -nt "$harness_top/harness.yaml" ]; then
  harness_policy=unchanged
fi

# Sets $grant to the path $1 as a grant can name it. Deno splits a grant on commas and has no escape for them, so the
# hook moves into a folder whose path holds one, and names it by a relative path.
harness_grant() {
  grant=$1
  case $1 in *,*) ;; *) return ;; esac
  harness_up=$PWD grant=''
  until case $1/ in "$harness_up"/*) ;; *) false ;; esac; do harness_up=${harness_up%/*} grant=../$grant; done
  grant=$grant.${1#"$harness_up"}
  case $grant in *,*) grant=$grant_store ;; esac
}
case $harness_store in
*,*)
  [ -n "$harness_common" ] || mkdir -p "$harness_data"
  cd "${harness_store%/*}" || true
  ;;
*) case $harness_root in *,*) cd "$harness_root" || true ;; esac ;;
esac
harness_grant "$harness_store"; grant_store=$grant
harness_grant "${harness_common:-$harness_store}"; grant_git=$grant
harness_grant "$harness_data"; grant_data=$grant
harness_grant "$harness_root"; grant_plugin=$grant
# Modules that are loaded at the start need no grant.
[ "$grant_plugin" != "$grant_store" ] || harness_flags=${harness_flags#* }

# Whether the store holds a marker of this kind.
harness_has() {
  set -- "$harness_store/markers/$1/"*.json
  [ -e "$1" ]
}

# Whether the call that has just ended changed files that were saved for `harness undo`.
harness_changed_files() {
  for harness_watched in "$harness_store/undo/calls/"*.call; do [ ! -s "$harness_watched" ] || break; done
  [ -s "$harness_watched" ] && . "$harness_root/hooks/watched.sh"
}

# Answers the event $1 when Deno could not. A tool call is refused; at other events that could strand the user.
harness_failed() {
  harness_why="harness: ${harness_why:-Deno could not run the hook, most likely because its cache is empty or damaged. $harness_repair}"
  [ "$1" = PreToolUse ] && harness_format=${harness_denial-} || harness_format=${harness_notice-}
  if [ -n "$harness_format" ]; then
    # shellcheck disable=SC2059 # The command line sets the host's own formats.
    printf "$harness_format" "$harness_why"
  elif [ "$1" = PreToolUse ]; then
    printf '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"%s"}}' "$harness_why"
  else
    printf '{"systemMessage":"%s"}' "$harness_why"
  fi
}

# Where the hooks module takes requests for agents. A host that was started by another inherits the variable.
case ${HARNESS_MAILBOX-} in */"${CLAUDE_PID-none}".??????) harness_mailbox=$HARNESS_MAILBOX ;; *) harness_mailbox='' ;; esac

set -- "$harness_dir" "$harness_root" "$harness_data" "$harness_top" "$harness_git" "$harness_common" \
  "$harness_policy" "$harness_org_policy" "$harness_mailbox"
