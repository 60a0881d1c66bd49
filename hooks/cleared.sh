# Sourced by a tool hook's command line in Claude Code, with $harness_hook set. When the resident worker has already
# decided this very payload, the hook gives that answer and ends. module/hosts/claude/resident/clearance.ts has the format.
# shellcheck disable=SC2154 # The command line sets $harness_hook.

harness_eol='
'

# Reads stdin into $harness_text. `read` takes a byte at a time, so `cat` is used if the clearance $1 is a large one.
harness_read() {
  harness_text=
  case $1 in
  *.large) harness_text=$(command -p cat) ;;
  *) while IFS= read -r harness_line || [ -n "$harness_line" ]; do
    harness_text=$harness_text$harness_line$harness_eol
  done ;;
  esac
}

# Ends the hook if the payload holds every part of the clearance in the file $1, which is then spent.
harness_redeem() {
  # shellcheck disable=SC2094 # harness_read only looks at the name.
  harness_read "$1" 2>/dev/null <"$1" || return
  set -f
  IFS=$harness_eol
  # shellcheck disable=SC2086 # Each line becomes one argument.
  set -- "$1" $harness_text
  unset IFS
  set +f
  [ $# -gt 3 ] || return
  harness_file=$1 harness_answer=$2
  shift 2
  for harness_part; do
    case $harness_payload in *"$harness_part"*) ;; *) return ;; esac
  done
  true >"$harness_file"
  [ "$harness_answer" = pass ] || printf '%s\n' "$harness_answer"
  exit 0
}

harness_payload=
for harness_file in "${CLAUDE_PLUGIN_DATA:-/dev/null}/cleared/${CLAUDE_PID-}.$harness_hook."*; do
  [ -s "$harness_file" ] || continue
  if [ -z "$harness_payload" ]; then
    harness_read "$harness_file"
    harness_payload=$harness_text
  fi
  # Inside a string a quote is escaped, so only an input that nests a whole call could pass for another.
  case $harness_payload in *'"tool_name":'*'"tool_name":'*) break ;; esac
  harness_redeem "$harness_file"
done

# Deno gets the payload that was read.
[ -z "$harness_payload" ] || exec <<PAYLOAD
$harness_payload
PAYLOAD
