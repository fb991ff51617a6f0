"""tools/balance_lab.ps1 hands on its arguments as they were typed."""

import json
import os
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

# In place of the real ones: an environment that is this Python, and a program that echoes.
STAND_INS = {
    "tools/environment.py": "import os, sys; print(os.path.relpath(sys.executable))",
    "echo/balance_lab.py": "import json, sys; print(json.dumps(sys.argv[1:])); sys.exit(3)",
}


@pytest.fixture
def powershell():
    if found := shutil.which("pwsh"):
        return found
    if os.environ.get("CI"):
        pytest.fail("CI needs PowerShell, or micromamba for tools/test.sh to get it with")
    pytest.skip("needs PowerShell")


def test_arguments_and_the_exit_code_pass_through(powershell, write_files, repository):
    root = write_files(STAND_INS)
    shutil.copy(repository / "tools/balance_lab.ps1", root / "tools")
    words = ["--predict", "a=1,b=2.50", "--predict=a=1,b=2", "--level", "01", "1.10", "a::b[0]=1"]
    quoted = ["two words", 'rules.gd::ODDS["1"]=0.5']
    typed = " ".join([*words, "$unset", *(f"'{word}'" for word in quoted)])
    ran = subprocess.run(
        [
            powershell,
            "-NoProfile",
            "-Command",
            f"tools/balance_lab.ps1 {typed}; exit $LASTEXITCODE",
        ],
        cwd=root,
        env={
            **os.environ,
            "PYTHON": sys.executable,
            "PYTHONPATH": str(root / "echo"),
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
        },
        capture_output=True,
    )
    assert (ran.returncode, json.loads(ran.stdout)) == (3, [*words, *quoted])
