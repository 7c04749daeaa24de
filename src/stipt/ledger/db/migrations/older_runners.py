"""The runners of an older Stipt, under which a ledger's format must not change."""

import time

from sqlalchemy import Connection, text

from stipt.clock import Pace
from stipt.timeline.durations import SECOND

# Spelt out, since these are the columns of the older formats and must not follow the schema.
_LEASES = text("SELECT id, host, pid, seen_at, alive_until FROM stipt_runners WHERE alive_until > seen_at")
_SERVER_TIME = text("SELECT extract(epoch FROM clock_timestamp())")


class OlderRunners:
    """Tells one that is at work from one that has just been killed, by whether it renews its lease."""

    def __init__(self) -> None:
        self.at_work: list[str] = []
        self._first_seen: dict[str, tuple[int, float]] = {}

    def hold_leases(self, connection: Connection) -> bool:
        """Whether any lease holds. One that has not been renewed for a whole lease does not."""
        on_sqlite = connection.dialect.name == "sqlite"
        now = (time.time() if on_sqlite else float(connection.execute(_SERVER_TIME).scalar_one())) * SECOND
        held, self.at_work = False, []
        for id_, host, pid, seen_at, alive_until in connection.execute(_LEASES):
            first_seen_at, since = self._first_seen.setdefault(id_, (seen_at, time.monotonic()))
            if seen_at != first_seen_at:
                self.at_work.append(f"process {pid} on {host}")
            unrenewed_for = (time.monotonic() - since) * SECOND
            held |= seen_at != first_seen_at or (now < alive_until and unrenewed_for < Pace().lease)
        return held
