#!/bin/sh
# Written by `harness init --git-hooks`. Delete this file to take Harness out of this clone's git hooks.
name=$1 script=$2
shift 2
input=
[ "$name" != pre-push ] || input=$(cat)
feed() { [ -z "$input" ] || printf '%s\n' "$input"; }

# The hook's own script runs first, since it may still change what is staged.
staged=
[ "$name" != pre-commit ] || staged=$(git write-tree 2>/dev/null)
case $script in */.husky/"$name" | .husky/"$name") shell="sh -e" ;; *) shell= ;; esac
feed | HARNESS_CHAINED=$script $shell "$script" "$@" || exit
case $name in pre-commit | commit-msg | pre-push) ;; *) exit 0 ;; esac

harness=
[ -x "$harness" ] || harness=$(command -v harness) || {
  echo "harness: it is no longer where it was installed. Run \`harness init --git-hooks\` again, or delete $0" >&2
  exit 1
}
feed | HARNESS_STAGED_TREE=$staged "$harness" git-hook "$name" -- "$@"
