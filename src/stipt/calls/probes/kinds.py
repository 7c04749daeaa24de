"""Every kind of probe, by its key in `config.probes.ProbeKinds`."""

from collections.abc import Mapping

from stipt.calls.probes import file, glob, http, python, run
from stipt.calls.probes.probe import Probe

KINDS: Mapping[str, type[Probe]] = {
    "file": file.FileProbe,
    "glob": glob.GlobProbe,
    "run": run.CommandProbe,
    "http": http.HttpProbe,
    "python": python.PythonProbe,
}
