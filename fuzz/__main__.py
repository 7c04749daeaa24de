"""Runs the fuzzers that are named, or all of them, one after another. Fails if any finds something."""

import argparse
import subprocess
import sys

from fuzz.targets import TARGETS

parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(TARGETS))
parser.add_argument("--seconds", type=int, default=180, help="how long each runs")
options = parser.parse_args()
if unknown := set(options.names) - set(TARGETS):
    parser.error(f"there is no fuzzer {min(unknown)}; there are {', '.join(TARGETS)}")
codes = [
    subprocess.call([sys.executable, "-m", "fuzz.engine", name, str(options.seconds)])
    for name in options.names or TARGETS
]
sys.exit(any(codes))
