#!/usr/bin/env bash
# Runs the gate on the reference game as a game's own CI would, with its calibration in Godot.
set -euo pipefail
# shellcheck source=tools/environment.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/environment.sh"

python=$(environment_python test)
cd "$root"

finds_godot='from balance_lab.godot import find_godot; find_godot()'
if ! "$python" -c "$finds_godot" 2>/dev/null; then
  GODOT=$(tools/get_godot.sh)
  export GODOT
fi
"$python" -m balance_lab gate --out build/gate

# Whoever has no Godot relies on the committed record.
"$python" - <<'PYTHON'
import sys
from balance_lab import open_lab
from balance_lab.studies.calibrate.record import record_status

with open_lab(".") as lab:
    status = record_status(lab)
if not status.holds:
    sys.exit(f"{status.detail}\nRun `balance_lab calibrate`, and commit the record.")
PYTHON
