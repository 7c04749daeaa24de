"""Every kind of probe, by its key in `config.probes.ProbeKinds`."""

from collections.abc import Mapping

from stipt.calls.probes import file, http, python, run
from stipt.calls.probes.probe import Probe

KINDS: Mapping[str, type[Probe]] = {
    "file": file.FileProbe,
    "run": run.CommandProbe,
    "http": http.HttpProbe,
    "python": python.PythonProbe,
}
