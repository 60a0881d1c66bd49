# Kept open by the hooks module. For each folder on stdin it prints what a hook that started there now would be told,
# since the worker's grant lets it see neither a new repository nor a changed policy file.
harness_root=$CLAUDE_PLUGIN_ROOT
while IFS= read -r harness_asked; do
  set -- ""
  cd "$harness_asked" 2>/dev/null && . "$harness_root/hooks/locate.sh"
  printf '%s\0' "$@"
  echo
done
