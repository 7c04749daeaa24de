"""Recording how long a kind of work takes, and the deadline that its record gives."""

from datetime import timedelta

from stipt.config.fields import DurationSetting, Name, Settings, validate
from stipt.config.watches import Size
from stipt.ledger.history.writing import note
from stipt.ledger.watches import measurements
from stipt.models.watches import Measured, Record
from stipt.rules.estimate import Measurement, estimate
from stipt.rules.history.events import Act
from stipt.services.context import Context
from stipt.timeline.instants import to_datetime


class _Measuring(Settings):
    kind: Name
    size: Size | None = None
    took: DurationSetting | None = None


def measure(
    context: Context, kind: str, act: Act, *, size: float | None = None, took: str | timedelta | None = None
) -> Record:
    asked = validate(_Measuring, {"kind": kind, "size": size, "took": took}, "the measurement")
    ledger = context.ledger
    with ledger.read() if asked.took is None else ledger.write(act=act) as tx:
        if asked.took is not None:
            measurements.record(tx, [measurements.Measured(kind, Measurement(asked.took, True, asked.size))])
            note(tx, "measured", kind=kind, took_ms=asked.took, size=asked.size)
        history = measurements.history(tx, kind)
    found = estimate(kind, [each for _, each in history], asked.size)
    return Record(
        kind=kind,
        measurements=[
            Measured(at=to_datetime(at), took_ms=each.took, finished=each.finished, size=each.size)
            for at, each in history
        ],
        allow_ms=found.allow if found else None,
        reason=found.reason if found else None,
    )
