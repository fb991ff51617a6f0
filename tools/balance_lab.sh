#!/usr/bin/env bash
# Runs balance_lab from this checkout, in an environment of its own.
set -euo pipefail
# shellcheck source=tools/environment.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/environment.sh"

python=$(environment_python run)
exec "$python" -P -m balance_lab "$@"
