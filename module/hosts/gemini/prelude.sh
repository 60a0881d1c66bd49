# Sourced by every hook in Gemini CLI.
# This variable held the hook's command line.
unset HARNESS_HOOK
# Only the extension brings the agents. Under a managed rollout without it, Codex reviews.
[ -d "${GEMINI_CLI_HOME:-${HOME-}}/.gemini/extensions/harness/agents" ] || export HARNESS_NO_AGENTS=1
