# shellcheck shell=sh
# Prints what a hook can learn about its Codex session. provider.ts reads the output.

# harness_codex_session PID TRANSCRIPT prints fields that end in NUL: the transcript's records on the model provider,
# then "exact" or "split", then the words of the nearest Codex process at or above PID.
harness_codex_session() {
  grep -F -e '"type":"session_meta"' -e '"type":"thread_settings_applied"' -- "${2:-/dev/null}" 2>/dev/null | tail -n 20
  printf '\0'
  pid=$1
  while [ "${pid:-0}" -gt 0 ]; do
    if [ -r "/proc/$pid/cmdline" ]; then
      # A process can hide its program's path, and a link can give it another name.
      if harness_is_codex "$(cat "/proc/$pid/comm")" || harness_is_codex "$(readlink "/proc/$pid/exe")"; then
        printf 'exact\0'
        cat "/proc/$pid/cmdline"
        return
      fi
      pid=$(sed -n 's/^PPid:[[:space:]]*//p' "/proc/$pid/status")
    else
      program=$(ps -ww -o comm= -p "$pid")
      if harness_is_codex "$program"; then
        # ps joins the words with spaces, so a word that holds one comes apart.
        line=$(ps -ww -o args= -p "$pid")
        printf 'split\0'
        printf 'codex%s ' "${line#"$program"}" | tr -s ' ' '\000'
        return
      fi
      pid=$(ps -o ppid= -p "$pid" | tr -d ' ')
    fi
  done 2>/dev/null
}

harness_is_codex() {
  case ${1##*/} in codex*) ;; *) return 1 ;; esac
}
