"""The compatibility cases, where they lie beside the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

RUN = Path(__file__).parents[3] / "shared" / "conformance" / "run.py"


@pytest.mark.skipif(not RUN.exists(), reason="the conformance cases are not part of the project")
def test_every_case_passes():
    done = subprocess.run([sys.executable, RUN], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
