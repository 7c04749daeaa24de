"""Running a probe's command, or a check."""

from stipt.calls.probes.probe import Command, Probe
from stipt.calls.probes.sightings import error, sighting
from stipt.calls.process import run_process
from stipt.calls.redaction import Redactor
from stipt.clock import Clock
from stipt.config.environment import expand, secrets_in
from stipt.rules.conditions import Finding, Sighting
from stipt.timeline.instants import Instant, to_datetime

_FINDINGS = {0: Finding.READY, 1: Finding.NOT_YET, 75: Finding.NOT_YET}
_CANNOT_RUN = (126, 127)
"""How a shell says that a command is not executable, or not found."""


async def run(
    command: Command, probe: Probe, watch_id: str, deadline: Instant, clock: Clock, stdin: bytes = b""
) -> Sighting:
    redact = Redactor(secrets_in(command if isinstance(command, str) else " ".join(command)))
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
        return error(redact(f"cannot start: {fault}"), Finding.BROKEN if lasting else Finding.ERROR)
    if finished.exit_code is not None and (finding := _FINDINGS.get(finished.exit_code)):
        return sighting(finding, redact(finished.stdout).rstrip("\n"), finished.ending, len(finished.stdout))
    last_words = redact(finished.tail).strip().rpartition("\n")[2]
    detail = finished.ending + (f" ({last_words[:200]})" if last_words else "")
    return error(detail, Finding.BROKEN if finished.exit_code in _CANNOT_RUN else Finding.ERROR)
