#!/usr/bin/env bash
# Installs the last commit twice, from a wheel and from its git URL, away from the checkout.
# Each install must lay out every example and simulate the reference game, to the same bytes.
set -euo pipefail
# shellcheck source=tools/environment.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/environment.sh"

python=$(environment_python test)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH BALANCE_LAB_PROJECT_ROOT
export BALANCE_LAB_CACHE=$scratch/cache

game="$scratch/my gäme"
mkdir "$scratch/source" "$game"
git -C "$root" archive HEAD | tar -x -C "$scratch/source"
cd "$game"
"$python" -m build --wheel --outdir "$scratch/dist" "$scratch/source" >"$scratch/build.log" 2>&1 ||
  { cat "$scratch/build.log"; exit 1; }
examples=("$scratch"/source/examples/*)
examples=("${examples[@]##*/}")
rm -rf "$scratch/source"

# install_and_simulate NAME REQUIREMENT
install_and_simulate() {
  echo "== installing from the $1"
  "$python" -m venv "$scratch/$1"
  "$scratch/$1/bin/pip" install --quiet --disable-pip-version-check --no-compile "$2"
  "$scratch/$1/bin/balance-lab" --version
  for example in "${examples[@]}" lane_defense; do
    "$scratch/$1/bin/balance_lab" init --example "$example" --project "$1/$example" >/dev/null
    "$scratch/$1/bin/balance_lab" inspect --project "$1/$example" >/dev/null
  done
  "$scratch/$1/bin/balance_lab" --json simulate --project "$1/lane_defense" --runs 100 >"$scratch/$1.json"
  "$scratch/$1/bin/python" - "$scratch/$1.json" <<'PYTHON'
import json, pathlib, sys
import jsonschema
from balance_lab.results.schema import shipped_schema

result = json.loads(pathlib.Path(sys.argv[1]).read_bytes())
jsonschema.validate(result, shipped_schema("simulate"))
assert [cell["n"] for cell in result["cells"]] == [100] * 40, "expected 40 cells of 100 runs"
print("40 cells of 100 runs")
PYTHON
}

address=$("$python" -c 'import pathlib, sys; print(pathlib.Path(sys.argv[1]).as_uri())' "$root")
install_and_simulate wheel "$scratch"/dist/*.whl
install_and_simulate repository "git+$address@$(git -C "$root" rev-parse HEAD)"
cmp "$scratch/wheel.json" "$scratch/repository.json"
echo "Both installs give the same result."
