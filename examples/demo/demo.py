"""A short tour in a scratch folder. On a terminal it then keeps the dashboard up until Ctrl-C."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

STIPT = [sys.executable, "-m", "stipt"]


def show(title: str, *commands: str) -> None:
    print(f"\n== {title}", flush=True)
    for command in commands:
        print(f"$ stipt {command}", flush=True)
        subprocess.run([*STIPT, *shlex.split(command)], stderr=subprocess.STDOUT, check=False)


def night() -> None:
    show(
        "A night: load waits for the bank's file, and report for load",
        "trigger load --at 2026-05-26 --downstream",
        "status",
    )
    Path("in").mkdir()
    Path("in/BANK_20260526_0547.csv").write_text("rent,900\n")
    for _ in range(30):
        if b"delivered" in subprocess.run([*STIPT, "logs", "report"], capture_output=True, check=True).stdout:
            break
    show("The file comes", "logs load", "logs report")


def tour(dashboard: str) -> None:
    show(
        "The next solar terms, and the next paydays", "next --job solar-terms -n 3", "next --job payday -n 3"
    )
    Path("export.txt").write_text("4,812 rows\n")
    show(
        "A watch that completes", "watch --file export.txt --every 200ms --expires-in 1m --name export --wait"
    )
    show(
        "A watch that expires, and says so",
        "watch --file never.txt --every 200ms --expires-in 1s --name 'file that never comes' --wait",
    )
    night()
    show("A job has been firing all the while", "logs tick -n 3", "audit tick")
    for name, allowed in (("approval", "10m"), ("nightly import", "45s")):
        signal = ["watch", "--signal", "--name", name, "--expires-in", allowed, "--requester", "agent"]
        subprocess.run([*STIPT, *signal], stdout=subprocess.DEVNULL, check=True)
    print(f"\n{dashboard}", flush=True)


def main() -> None:
    for name in ("STIPT_CONFIG", "STIPT_DATABASE", "STIPT_DEADLINE"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as folder, suppress(KeyboardInterrupt):
        shutil.copy(Path(__file__).with_name("stipt.toml"), folder)
        os.chdir(folder)
        command = [*STIPT, "run", "--listen", "127.0.0.1:0"]
        with (
            Path("run.log").open("w") as log,
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as runner,
        ):
            try:
                if not (dashboard := runner.stdout.readline().decode().strip()):
                    sys.exit(Path("run.log").read_text())
                tour(dashboard)
                if sys.stdout.isatty() or "--serve" in sys.argv:
                    print("It runs until Ctrl-C.", flush=True)
                    runner.wait()
                else:
                    print("That has now stopped. On a terminal it stays up.")
            finally:
                runner.terminate()


if __name__ == "__main__":
    main()
