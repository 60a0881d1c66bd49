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

harness_payload=$(command -p cat)
for harness_file in "$harness_store/undo/calls/"*.call; do
  harness_call=${harness_file##*/}
  [ -s "$harness_file" ] || continue
  # Inside a string a quote is escaped, so the command's output cannot pass for the call's id.
  # In a host that gives calls no id, only Deno can tell which call this is.
  case $harness_payload in
  *"\"${harness_call%.call}\""*)
    if harness_unchanged <"$harness_file"; then
      true >"$harness_file"
      return 1
    fi
    ;;
  *'"tool_use_id"'*) continue ;;
  esac
  # Deno gets the payload that was read.
  exec <<PAYLOAD
$harness_payload
PAYLOAD
  return 0
done
return 1
