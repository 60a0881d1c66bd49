# Sourced by the plugin's hooks in Codex. Codex runs these beside an organisation's managed hooks, so they end here
# when the organisation runs Harness too.
if [ -r /etc/codex/requirements.toml ]; then
  while read -r harness_line; do
    case $harness_line in command*=*harness_root=*/hooks/locate.sh*) exit 0 ;; esac
  done </etc/codex/requirements.toml
fi
