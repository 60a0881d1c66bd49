# The `git` on a check's PATH. In the repository that is being checked it uses a private git dir, whose index holds the
# content under check. Any other repository, such as one that a test makes, gets plain git; GIT_INDEX_FILE in the
# check's environment would misdirect those too. git_wrapper.ts sets these:
: "${scripts:?} ${dir:?} ${root:?} ${tree:?} ${head?} ${branch?}"

read -r real <"$dir/real"
git() { "$real" "$@"; }

# Counts git's own options, which stand before the subcommand.
options=0 subcommand='' is_value=''
for word; do
  case $is_value:$word in
  :-C | :-c | :--git-dir | :--work-tree | :--namespace | :--config-env) is_value=1 ;;
  1:* | :-*) is_value= ;;
  *) subcommand=$word && break ;;
  esac
  options=$((options + 1))
done
case $subcommand in '' | init | clone | version | help) exec "$real" "$@" ;; esac

is_checked_repository() {
  at=0
  for word; do
    shift
    [ $((at += 1)) -gt $options ] || set -- "$@" "$word"
  done
  [ "$(git "$@" rev-parse --show-toplevel 2>/dev/null)" = "$root" ]
}
is_checked_repository "$@" || exec "$real" "$@"

# The first call makes the git dir. Of several at once, the first to finish gets the link.
if [ ! -e "$dir/ready" ]; then
  (
    set -e
    # shellcheck source-path=SCRIPTDIR source=git_dir.sh
    . "$scripts/git_dir.sh"
    unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
    cd "$root"
    make_git_dir "$dir/$$" "$head" "$branch"
    # The user's index knows which files are unchanged, which saves reading them all.
    own=$(git rev-parse --absolute-git-dir)
    cp -p "$own/index" "$own"/sharedindex.* "$dir/$$" 2>/dev/null || :
    git --git-dir="$dir/$$" --work-tree=. -c core.hooksPath=/dev/null read-tree --reset --no-recurse-submodules "$tree"
    ln -s $$ "$dir/ready" 2>/dev/null || :
  ) </dev/null >&2
  # A check may ignore git's exit code, and must not pass on an empty answer.
  [ -e "$dir/ready" ] || { : >"$dir/failed" && exit 128; }
fi

at=0
for word; do
  shift
  [ $((at += 1)) -ne $((options + 1)) ] || set -- "$@" --git-dir="$dir/ready" --work-tree="$root"
  set -- "$@" "$word"
done
exec "$real" "$@"
