"""Running a probe's command, or a check."""

from stipt.calls.probes.observations import error, observed
from stipt.calls.probes.probe import Command, Probe
from stipt.calls.process import run_process
from stipt.clock import Clock
from stipt.config.environment import expand
from stipt.rules.watches.conditions import Observation, Readiness
from stipt.timeline.instants import Instant, to_datetime

_READINESS = {0: Readiness.READY, 1: Readiness.NOT_YET, 75: Readiness.NOT_YET}
_CANNOT_RUN = (126, 127)
"""How a shell says that a command is not executable, or not found."""


async def run(
    command: Command, probe: Probe, watch_id: str, deadline: Instant, clock: Clock, stdin: bytes = b""
) -> Observation:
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
        return error(f"cannot start: {fault}", Readiness.BROKEN if lasting else Readiness.ERROR)
    if finished.exit_code is not None and (readiness := _READINESS.get(finished.exit_code)):
        text = finished.stdout.decode(errors="replace").rstrip("\n")
        return observed(readiness, text, finished.ending, len(finished.stdout))
    detail = finished.ending + (f" ({finished.last_line})" if finished.last_line else "")
    return error(detail, Readiness.BROKEN if finished.exit_code in _CANNOT_RUN else Readiness.ERROR)
