# Sourced before a project's command, by a shell that reads its script from a pipe and leads the process group
# $harness_group. When that pipe closes, because Harness closed it or died, the whole group ends.
exec 3<&0 </dev/null 2>&1
{
  read -r _ <&3
  kill -9 "-${harness_group:?}"
} >/dev/null 2>&1 &
exec 3<&-

# The project's commands get the user's own Deno cache back.
case ${HARNESS_USER_DENO_DIR-?} in
'?') ;;
'') unset DENO_DIR ;;
*) export DENO_DIR="$HARNESS_USER_DENO_DIR" ;;
esac
unset HARNESS_USER_DENO_DIR HARNESS_HANDOVER
