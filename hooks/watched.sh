# Sourced after a command while some call is watched; module/marker/watched_calls.ts has the format. It succeeds when
# Deno must record what this call did. Most calls change no file, and end here after one run of git.
# shellcheck disable=SC2154 # locate.sh sets $harness_store.

# Whether the files are as the call found them. Stdin is the call's file.
harness_unchanged() {
  IFS= read -r harness_index && IFS= read -r harness_tree && read -r _ && [ -n "$harness_index" ] || return
  while IFS= read -r harness_other; do
    [ -s "$harness_tree/$harness_other" ] || [ -d "$harness_tree/$harness_other" ] || return
  done
  GIT_INDEX_FILE=$harness_index GIT_DIR=$harness_store/undo GIT_WORK_TREE=$harness_tree \
    git diff-files --quiet >/dev/null 2>&1
}

# Whether the payload is about the call in $harness_file. Inside a string a quote is escaped, so output cannot pass for it.
harness_is_call() {
  harness_call=${harness_file##*/}
  case $harness_payload in *"\"${harness_call%.call}\""*) return 0 ;; *'"tool_use_id"'*) return 1 ;; esac
  # The host gives calls no id. It is this call if no other is watched, and the payload names the program in its note.
  harness_is_due=true
  for harness_other in "$harness_store/undo/calls/"*.call; do
    [ "$harness_other" = "$harness_file" ] || [ ! -s "$harness_other" ] || return 1
  done
  { read -r _ && read -r _ && IFS= read -r harness_call; } <"$harness_file"
  harness_call=${harness_call#*'"summary":"'}
  case $harness_payload in *'"command":"'*"${harness_call%%[\",]*}"*) ;; *) return 1 ;; esac
}

harness_payload=$(command -p cat)
harness_is_due=false
for harness_file in "$harness_store/undo/calls/"*.call; do
  if [ -s "$harness_file" ] && harness_is_call; then
    if harness_unchanged <"$harness_file"; then
      true >"$harness_file"
      return 1
    fi
    harness_is_due=true
    break
  fi
done
$harness_is_due || return 1
# Deno gets the payload that was read.
exec <<PAYLOAD
$harness_payload
PAYLOAD
