"""A command, which gets the message on standard input and in its environment, never in its arguments."""

import json
from collections.abc import Sequence
from pathlib import Path

from stipt.calls.call import Call, Destination
from stipt.calls.process import run_process
from stipt.calls.redaction import Redactor
from stipt.config.environment import expand, secrets_in
from stipt.config.settings import DestinationSettings
from stipt.rules.delivery import Outcome, Result
from stipt.timeline.durations import DAY
from stipt.timeline.instants import to_datetime


class CommandDestination(Destination):
    timeout = DAY

    def __init__(self, command: str | Sequence[str], settings: DestinationSettings, folder: Path) -> None:
        self._command = command if isinstance(command, str) else [expand(part) for part in command]
        self._cwd = folder / Path(expand(settings.cwd or ".")).expanduser()
        self._env = {name: expand(value) for name, value in settings.env.items()}
        written = [command] if isinstance(command, str) else command
        self._redact = Redactor(secrets_in(" ".join([*written, *settings.env.values()])))

    async def send(self, call: Call) -> Outcome:
        try:
            finished = await run_process(
                self._command,
                cwd=self._cwd,
                env=self._env | _variables(call),
                stdin=f"{call.body}\n".encode(),
                deadline=call.deadline,
                clock=call.clock,
            )
        except OSError as error:
            return Outcome(Result.NOT_TAKEN, self._redact(f"cannot start: {error}"))
        result = {0: Result.ACCEPTED, None: Result.UNKNOWN}.get(finished.exit_code, Result.ERROR)
        return Outcome(result, finished.ending, self._redact(finished.tail) or None, finished.exit_code)


def _variables(call: Call) -> dict[str, str]:
    message = json.loads(call.body)
    return {
        "STIPT_KEY": call.key,
        "STIPT_JOB": message.get("job") or "",
        "STIPT_SCHEDULED_AT": message.get("scheduled_at") or "",
        "STIPT_LABEL": message.get("label") or "",
        "STIPT_DEADLINE": to_datetime(call.deadline).isoformat(timespec="milliseconds"),
        "STIPT_ATTEMPT": str(call.attempt),
    }
