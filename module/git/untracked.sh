# Looks at files on disk for untracked.ts, which sources this. Paths start with "./", and each field ends with a NUL.

# Prints a path and a word for each of the files that git must not simply read: "special" for a device, a fifo or a
# socket, "unknown" for an unreadable file, and the size and last change of one that has more than $1 bytes.
unusual_files() {
  bytes=$1
  shift
  for file; do
    if [ -L "$file" ] || [ -d "$file" ] || [ ! -e "$file" ]; then continue; fi
    if [ ! -f "$file" ]; then printf '%s\0' "$file" special
    elif [ ! -r "$file" ]; then printf '%s\0' "$file" unknown
    fi
  done
  # shellcheck disable=SC2016
  describe='for file; do printf "%s\0" "$file" "$(stat -c "%s %y" "$file" || stat -f "%z %Fm" "$file")"; done'
  # shellcheck disable=SC2016
  printf '%s\0' "$@" | bytes=$bytes describe=$describe xargs -0 \
    sh -c 'find "$@" -prune -type f -size "+${bytes}c" -exec sh -c "$describe" sh {} +' sh
}

# Prints the files and folders in these folders that have changed since the file $1 was written.
changed_files() {
  since=$1
  shift
  find "$@" -name .git -prune -o -cnewer "$since" -print0
}
