"""Running a probe's command, or a check."""

from stipt.calls.probes.probe import Command, Probe
from stipt.calls.probes.sightings import error, sighting
from stipt.calls.process import run_process
from stipt.clock import Clock
from stipt.config.environment import expand
from stipt.rules.conditions import Finding, Sighting
from stipt.timeline.instants import Instant, to_datetime

_FINDINGS = {0: Finding.READY, 1: Finding.NOT_YET, 75: Finding.NOT_YET}
_CANNOT_RUN = (126, 127)
"""How a shell says that a command is not executable, or not found."""


async def run(
    command: Command, probe: Probe, watch_id: str, deadline: Instant, clock: Clock, stdin: bytes = b""
) -> Sighting:
    if probe.from_config and not isinstance(command, str):
        command = [expand(part) for part in command]
    told = {
        "STIPT_WATCH": watch_id,
        "STIPT_DEADLINE": to_datetime(deadline).isoformat(timespec="milliseconds"),
    }
    try:
        finished = await run_process(
            command, cwd=probe.folder, env={**probe.env, **told}, deadline=deadline, clock=clock, stdin=stdin
        )
    except OSError as fault:
        lasting = isinstance(fault, FileNotFoundError | PermissionError | NotADirectoryError)
        return error(f"cannot start: {fault}", Finding.BROKEN if lasting else Finding.ERROR)
    if finished.exit_code is not None and (finding := _FINDINGS.get(finished.exit_code)):
        text = finished.stdout.decode(errors="replace").rstrip("\n")
        return sighting(finding, text, finished.ending, len(finished.stdout))
    detail = finished.ending + (f" ({finished.last_line})" if finished.last_line else "")
    return error(detail, Finding.BROKEN if finished.exit_code in _CANNOT_RUN else Finding.ERROR)
