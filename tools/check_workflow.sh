#!/usr/bin/env bash
# Checks the GitHub Actions workflow of docs/gate.md with actionlint.
#
# Where there is no actionlint it gets conda-forge's, if there is micromamba to get it with.
set -euo pipefail
# shellcheck source=tools/environment.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/environment.sh"

own=$root/.environments/actionlint
PATH=$PATH:$own/bin
if ! command -v actionlint >/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo "SKIPPED: checking the documented workflow needs actionlint or micromamba." >&2
    exit 0
  fi
  micromamba create --quiet --yes --prefix "$own" --channel conda-forge actionlint shellcheck
fi

# shellcheck disable=SC2016
sed -n '/^```yaml$/,/^```$/{/^```/!p;}' "$root/docs/gate.md" | actionlint -stdin-filename balance.yml -
echo "The documented workflow passes actionlint."
