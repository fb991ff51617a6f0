#!/usr/bin/env bash
# Prints the path of a Godot 4 taken from Debian unstable, fetching it on first use (550 MB).
#
# Debian stable has Godot 3 only. Nothing is installed: the packages, libc among them, are
# unpacked under the user's cache, so this needs no root and leaves apt's own state alone.
set -euo pipefail

destination=${XDG_CACHE_HOME:-$HOME/.cache}/balance_lab/debian-godot
keyring=/usr/share/keyrings/debian-archive-keyring.gpg

fail() {
  echo "Cannot get Debian's Godot: $1" >&2
  exit 1
}

starts() { "$1/godot" --headless --version >/dev/null 2>&1; }

# The archive that this machine's apt already reads, so that a mirror or proxy is respected.
archive_address() {
  # shellcheck disable=SC2016
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
    awk '!found && $1 ~ /\/debian\/?$/ && $2 !~ /security/ { found = 1; print $1 }'
}

download_into() {
  local state=$1
  mkdir -p "$state/lists/partial" "$state/archives/partial" "$state/no-sources"
  # With an empty status file apt believes that nothing is installed, and fetches every library.
  touch "$state/status"
  printf 'deb [signed-by=%s] %s unstable main\n' "$keyring" "$archive" >"$state/sources.list"
  cat >"$state/apt.conf" <<CONFIG
Dir::Cache "$state";
Dir::State::Lists "$state/lists";
Dir::State::Status "$state/status";
Dir::Etc::SourceList "$state/sources.list";
Dir::Etc::SourceParts "$state/no-sources";
APT::Install-Recommends "false";
APT::Sandbox::User "$(id -un)";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
CONFIG
  apt-get -qq -c "$state/apt.conf" update
  apt-get -qq -c "$state/apt.conf" --download-only install godot
}

write_launcher() {
  cat >"$1/godot" <<'LAUNCHER'
#!/bin/sh
# Unstable's libraries need unstable's dynamic loader.
here=${0%/*}
for loader in "$here"/usr/lib/*-linux-gnu*/ld-linux*; do break; done
libraries=${loader%/*}
exec "$loader" --library-path "$libraries:$libraries/pulseaudio" "$here/usr/bin/godot" "$@"
LAUNCHER
  chmod +x "$1/godot"
}

if ! starts "$destination"; then
  if ! command -v apt-get >/dev/null || [ ! -f "$keyring" ]; then fail "this is not Debian."; fi
  archive=$(archive_address)
  [ -n "$archive" ] || fail "apt's sources name no Debian archive."
  echo "Fetching Godot from Debian unstable into $destination" >&2

  mkdir -p "$(dirname -- "$destination")"
  scratch=$(mktemp -d "$destination.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  download_into "$scratch/apt" >&2
  find "$scratch/apt/archives" -name '*.deb' -exec dpkg-deb --extract {} "$scratch/tree" \;
  write_launcher "$scratch/tree"
  starts "$scratch/tree" || fail "it was unpacked, but does not start."
  rm -rf "$destination"
  mv "$scratch/tree" "$destination"
fi
echo "$destination/godot"
