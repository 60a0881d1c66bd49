# Looks at files on disk for stat.ts, which sources this.

# Prints a line for each of the paths that exists: its mode in hex, its size, and the path, which starts with "./".
# A file that cannot be read gets a second line, with the mode 0.
describe_files() {
  if stat -c %f . >/dev/null; then
    printf '%s\0' "$@" | xargs -0 stat -c '%f %s %n'
  else
    printf '%s\0' "$@" | xargs -0 stat -f '%Xp %z %N'
  fi
  for file; do
    [ -r "$file" ] || [ -L "$file" ] || [ ! -f "$file" ] || printf '0 0 %s\n' "$file"
  done
}
