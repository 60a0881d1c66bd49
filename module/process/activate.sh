# Runs the project's `activate`, which is in $harness_activate, and then $harness_command in the same shell. That shell
# is bash where there is one, since nvm, mise and `source` need it. command.ts takes output that lacks the line
# $harness_activated for a failure of `activate`, whatever the exit code: an `exit 0` there must not pass for the command.
: "${harness_activate:?} ${harness_activated:?} ${harness_command?}"
exec </dev/null
harness_start=$PWD

# shellcheck disable=SC2154,SC3028,SC3040,SC3047,SC3054 # Only bash gets there.
if [ -n "${BASH_VERSION-}" ]; then
  # Like `set -e`, but only for the lines of `activate` itself. The scripts that it sources are not written for that.
  harness_depth=${#BASH_SOURCE[@]}
  trap 'harness_code=$?; [ ${#BASH_SOURCE[@]} -gt $harness_depth ] || exit $harness_code' ERR
  eval "$harness_activate"
  trap - ERR
  set +o pipefail
else
  alias source=.
  set -e
  eval "$harness_activate"
fi
set +eu

cd "$harness_start" || exit
echo "$harness_activated"
eval "$harness_command"
