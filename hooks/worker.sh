# Written by `deno task generate`. The hooks module sources it to start the resident worker.
harness_root=$CLAUDE_PLUGIN_ROOT
. "$harness_root/hooks/locate.sh"
# shellcheck disable=SC2086 # The flags are several words.
harness_choose_deno && harness_fetch && exec "$harness_deno" run -q --no-prompt $harness_flags --config "$harness_root/deno.json" --allow-read="$grant_store,$grant_data,$grant_git,$grant_plugin" --allow-write="$grant_store,$grant_data" --allow-run=git --allow-env="HOME,TMPDIR,CLAUDE_CONFIG_DIR,CODEX_HOME,COPILOT_HOME,GEMINI_CLI_HOME,CLAUDE_CODE_SESSION_ATTENDED,HARNESS_NO_AGENTS,GH_REPO,HARNESS_HANDOVER,LD_*,DYLD_*" --ignore-env=LOG_STREAM,LOG_TOKENS \
  --no-code-cache --v8-flags=--lazy,--optimize-for-size,--no-opt,--no-maglev,--expose-gc \
  "$harness_root/hooks/worker.ts" "$CLAUDE_PID" claude command 1800 "$@"
