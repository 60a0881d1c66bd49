# Makes a private git dir for a check. It reads the repository's objects and settings and has a copy of its refs, so
# nothing that a check does with git reaches the user's index, refs or objects.

# make_git_dir NEW HEAD BRANCH, run in the repository. HEAD is a commit, or empty before the first one. BRANCH is the
# ref that stands on it, "HEAD" for the current branch, or anything else for none.
make_git_dir() (
  set -e
  new=$1 commit=$2 ref=$3
  common=$(git rev-parse --path-format=absolute --git-common-dir)
  own=$(git rev-parse --absolute-git-dir)
  GIT_DEFAULT_REF_FORMAT=files git init -q --bare --template= --object-format="$(git rev-parse --show-object-format)" "$new"
  for settings in "$common/config" "$own/config.worktree"; do
    [ ! -f "$settings" ] || git config --file "$new/config" --add include.path "$settings"
  done
  git config --file "$new/config" core.bare false
  printf '[core]\nbare = false\nfsmonitor = false\nsplitIndex = false\n' >>"$new/config"
  for objects in "$common/objects" "$common/harness/objects"; do
    [ ! -d "$objects" ] || printf '%s\n' "$objects" >>"$new/objects/info/alternates"
  done
  mkdir "$new/info"
  for file in shallow info/exclude info/attributes refs/remotes/origin/HEAD; do
    [ ! -f "$common/$file" ] || { mkdir -p "$(dirname "$new/$file")" && cp "$common/$file" "$new/$file"; }
  done

  [ "$ref" != HEAD ] || ref=$(git symbolic-ref -q HEAD) || :
  git for-each-ref --format='%(objectname) %(refname)' refs/heads refs/remotes refs/tags |
    awk -v branch="$ref" '$2 != branch' >"$new/packed-refs"
  case $ref in
  refs/heads/*)
    echo "ref: $ref" >"$new/HEAD"
    [ -z "$commit" ] || echo "$commit $ref" >>"$new/packed-refs"
    ;;
  *) echo "${commit:-ref: refs/heads/unborn}" >"$new/HEAD" ;;
  esac
)
