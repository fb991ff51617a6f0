#!/usr/bin/env bash
# Runs every check, then the tests. Arguments go to pytest.
#
# --quick, as the first argument, leaves out the tests that are slow or need Godot or a browser.
# Where there is no Godot it gets Debian's, unless BALANCE_LAB_GET_GODOT=0.
# Where there is no PowerShell it gets conda-forge's, if there is micromamba to get it with.
set -euo pipefail
# shellcheck source=tools/environment.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/environment.sh"

python=$(environment_python test)
PATH="$(dirname -- "$python"):$PATH"
cd "$root"
export OPENBLAS_NUM_THREADS=1 # as the command line does

# Prints the path of a Godot that the engine runner accepts, or says why there is none.
usable_godot() {
  python - <<'PYTHON'
import sys
from balance_lab import BalanceLabError
from balance_lab.godot import find_godot
try:
    print(find_godot().path)
except BalanceLabError as error:
    sys.exit(error.message)
PYTHON
}

quick=
if [ "${1:-}" = --quick ]; then
  quick=1
  shift
  set -- -m "not (slow or godot or browser)" "$@"
  unset GODOT GODOT_PATH
elif godot=$(usable_godot); then
  export GODOT=$godot
elif [ -n "${GODOT:-}${GODOT_PATH:-}" ]; then
  echo "error: GODOT or GODOT_PATH names a program that the tests cannot use." >&2
  exit 2
elif [ "${BALANCE_LAB_GET_GODOT:-1}" != 0 ] && godot=$(tools/get_godot.sh); then
  export GODOT=$godot
elif [ -n "${CI:-}" ]; then
  echo "error: CI may not skip the tests that need Godot. Name one in GODOT." >&2
  exit 2
fi

echo "Godot: ${GODOT:-none}"

# Without it one test is skipped, or in CI fails.
powershell=$root/.environments/powershell
PATH=$PATH:$powershell/bin
if [ -z "$quick" ] && ! command -v pwsh >/dev/null && command -v micromamba >/dev/null; then
  micromamba create --quiet --yes --prefix "$powershell" --channel conda-forge powershell || true
fi

failed=
check() {
  echo "== $*"
  "$@" || failed="$failed $1"
}

lint_gdscript() {
  # golden/ holds scripts that are odd on purpose.
  find . \( -name '.?*' -o -path ./golden \) -prune -o -name '*.gd' -exec gdlint {} +
}

check ruff check .
check ruff format --check .
check mypy
check lint-imports --no-logo
check lint_gdscript
check pytest -n 2 --dist loadfile --no-loadscope-reorder -rfEs "$@"

if [ -z "$quick${GODOT:-}" ]; then
  cat >&2 <<'WARNING'

!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!
!! NO GODOT: every test that runs the engine was SKIPPED, as listed above.
!! Nothing was checked against the real game. Name a Godot 4 in GODOT.
!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!
WARNING
fi
if [ -n "$failed" ]; then
  echo "FAILED:$failed" >&2
  exit 1
fi
