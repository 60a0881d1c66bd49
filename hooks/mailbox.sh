# Sourced by the hooks module, once a session. It makes the folder through which command hooks ask the module for an
# agent, prints its path, and then prints each line that a hook writes to the FIFO in it. It ends when stdin closes.
harness_boxes=${CLAUDE_PLUGIN_DATA:?}/mailboxes
umask 077
mkdir -p "$harness_boxes" && harness_box=$(mktemp -d "$harness_boxes/${CLAUDE_PID:?}.XXXXXX") &&
  mkfifo "$harness_box/bell" || exit

exec 3<&0
# While this holds the FIFO open, `cat` meets no end of file.
{
  trap : HUP INT TERM
  # A host that was killed leaves its folder behind.
  find "$harness_boxes" -mindepth 1 -maxdepth 1 -mtime +30 -exec rm -rf {} +
  read -r _ <&3
  rm -rf "$harness_box"
} >/dev/null 2>&1 4>"$harness_box/bell" &
exec <"$harness_box/bell" 3<&-
printf '%s\n' "$harness_box"
exec cat
