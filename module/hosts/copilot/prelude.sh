# Sourced by the plugin's hooks in Copilot CLI, which starts them in the plugin's folder.
# shellcheck disable=SC2154 # The command line sets $harness_root.
cd "${COPILOT_PROJECT_DIR:-.}" 2>/dev/null || cd / || exit

# Copilot runs the hooks of every copy, so one that a project or a marketplace brought yields to the one from setup.
harness_settings=${COPILOT_HOME:-${HOME-}/.copilot}/settings.json
if [ ! -f "$harness_root/hooks/installed.sh" ] && [ -r "$harness_settings" ] &&
  [ -f "${XDG_DATA_HOME:-${HOME-}/.local/share}/harness/plugin/hooks/copilot.json" ]; then
  while read -r harness_line || [ -n "$harness_line" ]; do
    case $harness_line in
    //*) ;;
    *'"harness@harness-local": true'* | *'"harness@harness-local":true'*) exit 0 ;;
    esac
  done <"$harness_settings"
fi
