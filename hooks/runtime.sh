# Finds Deno and its cache, for the hooks and for bin/harness. Needs $harness_root.
harness_deno_bin= harness_cache= harness_org_policy= harness_managed=
# Load a module only when it is imported, keep all of it compiled in the cache, and start no compiler threads.
harness_flags="--unstable-lazy-dynamic-imports --frozen --v8-flags=--no-lazy,--single-threaded"
if [ -f "$harness_root/hooks/installed.sh" ]; then
  . "$harness_root/hooks/installed.sh"
  harness_flags="$harness_flags --cached-only"
fi

# The project's own commands get the user's cache back.
if [ -n "$harness_cache" ]; then
  export HARNESS_USER_DENO_DIR="${HARNESS_USER_DENO_DIR-${DENO_DIR-}}" DENO_DIR="$harness_cache"
fi
export DENO_NO_UPDATE_CHECK=1

# A host may have been started with a bare PATH, so look in the usual places too.
for harness_deno in "${harness_deno_bin:-${XDG_DATA_HOME:-${HOME-}/.local/share}/harness/runtime}/deno" \
  deno "${HOME-}/.deno/bin/deno" /opt/homebrew/bin/deno /usr/local/bin/deno; do
  command -v "$harness_deno" >/dev/null && break
done

# An installed copy holds its dependencies. A marketplace copy fetches them on its first start, not in the middle of work.
harness_fetch() {
  for harness_package in "$harness_root/node_modules/unbash" \
    "${DENO_DIR:-${XDG_CACHE_HOME:-${HOME-}/.cache}/deno}"/npm/*/unbash "${DENO_DIR:-${HOME-}/Library/Caches/deno}"/npm/*/unbash; do
    [ ! -d "$harness_package" ] || return 0
  done
  [ ! -f "$harness_root/hooks/installed.sh" ] &&
    command "$harness_deno" install -q --frozen --config "$harness_root/deno.json" </dev/null >&2
}
deno() { harness_fetch && command "$harness_deno" "$@"; }
