# shellcheck shell=bash
# Sourced by the scripts beside it. Sets $root, the checkout.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)

# The environments are installed without bytecode, and the checks start Python hundreds of times.
unset PYTHONDONTWRITEBYTECODE

# Prints the Python of the environment named $1, after making or refreshing it.
environment_python() {
  local candidate relative
  for candidate in ${PYTHON:+"$PYTHON"} python3 python python3.15 python3.14 python3.13 python3.12 python3.11; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      relative=$("$candidate" "$root/tools/environment.py" "$1") || return
      echo "$root/${relative%$'\r'}"
      return
    fi
  done
  echo "error: Python 3.11 or newer is needed. Put it on PATH, or name it in PYTHON." >&2
  return 2
}
