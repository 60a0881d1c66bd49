# Sourced by the hook before a tool call, in a host that lets the call through when a hook hangs, crashes or prints
# anything but JSON. It runs the function harness_work, and denies the call unless that answers in $harness_limit seconds.
# shellcheck disable=SC2154 # The command line sets the limit, and the format $harness_denial.

harness_deny() {
  # shellcheck disable=SC2059
  printf "$harness_denial" "harness: the hook $1, so the call is refused (rule harness.error). The user can run \`harness doctor\`."
}

# Ends the process $1 and all that it started.
# shellcheck disable=SC2329 # It is called by itself and by a trap.
harness_end() {
  for harness_child in $(pgrep -P "$1"); do set -- "$@" "$harness_child"; done
  kill -9 "$1"
  shift
  for harness_child; do harness_end "$harness_child"; done
}

# Prints the lines of JSON in the work's output. Other text, such as a warning, would void them.
harness_answer() {
  # A shell makes a job in the background ignore these signals, and the project's checks would inherit that.
  trap - INT QUIT
  harness_output=$(harness_work 2>&1 <&3 3<&-) || harness_output='{"broken'
  kill "$harness_timer" || return 0
  harness_lines=''
  set -f
  IFS='
'
  for harness_line in $harness_output; do
    case $harness_line in
    '{"'*'}') harness_lines=$harness_lines$harness_line$IFS ;;
    *'{"'*) harness_deny "ended without an answer" && return ;;
    esac
  done
  printf %s "$harness_lines"
}

# The host waits until its pipes are closed, so only this shell and harness_answer may hold them.
exec 3<&0 2>/dev/null
sleep "$harness_limit" >/dev/null 3<&- &
harness_timer=$!
harness_answer &
harness_worker=$!
trap 'harness_end "$harness_worker"; kill "$harness_timer"; exit 2' HUP INT TERM
wait "$harness_timer"
# A status above 128 means that harness_answer has stopped the timer.
if [ $? -le 128 ]; then
  harness_end "$harness_worker"
  harness_deny "gave no answer in time"
else
  wait "$harness_worker" || harness_deny "ended without an answer"
fi
