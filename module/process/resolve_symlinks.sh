# Prints where each absolute path really lies, ended by a NUL. The part of a path that does not exist is kept as it is.
for path; do
  rest='' hops=0
  while [ ! -d "${path:-/}" ]; do
    if [ -L "$path" ] && [ $((hops += 1)) -lt 40 ]; then
      target=$(readlink "$path")
      case $target in /*) path=$target ;; *) path=${path%/*}/$target ;; esac
    else
      rest=/${path##*/}$rest path=${path%/*}
    fi
  done
  cd -P "${path:-/}" && path=$PWD
  printf '%s\0' "${path%/}$rest"
done
