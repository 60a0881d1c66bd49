# Sourced when no `codex` is on PATH. If an editor's extension or the app brings one along, this appends its folder to
# PATH. An extension's folder changes with each update, so it is looked up each time.
harness_codex='' harness_platform=''

# Takes the file $1 unless a newer one has been found.
harness_consider_codex() {
  [ -f "$1" ] && [ -x "$1" ] || return 0
  # shellcheck disable=SC3013 # dash, bash and the BSD shells all have -nt.
  [ -n "$harness_codex" ] && [ "$harness_codex" -nt "$1" ] || harness_codex=$1
}

for harness_path in "${HOME-}"/.vscode*/extensions/openai.chatgpt-* "${HOME-}"/.cursor*/extensions/openai.chatgpt-* \
  "${HOME-}"/.windsurf*/extensions/openai.chatgpt-*; do
  [ -d "$harness_path" ] || continue
  case ${harness_platform:=$(uname -sm)} in
  'Darwin arm64') harness_consider_codex "$harness_path/bin/macos-aarch64/codex" ;;
  Darwin*) harness_consider_codex "$harness_path/bin/macos-x86_64/codex" ;;
  *) harness_consider_codex "$harness_path/bin/linux-${harness_platform#* }/codex" ;;
  esac
done
for harness_path in /Applications "${HOME-}/Applications"; do
  harness_consider_codex "$harness_path/Codex.app/Contents/Resources/codex"
  harness_consider_codex "$harness_path/ChatGPT.app/Contents/Resources/codex"
done
[ -z "$harness_codex" ] || export PATH="$PATH:${harness_codex%/*}"
