"""Where the threads of one process queue to write to SQLite, whose own lock is taken by polling."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import OperationalError

from stipt.errors import LedgerUnavailable
from stipt.ledger.db import engines


class WriteQueue:
    """Lets one thread write at a time. Time in the queue counts towards the wait for another process."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = threading.Lock()
        self._locked_out = False

    @contextmanager
    def turn(self) -> Iterator[None]:
        began = time.monotonic()
        if not self._lock.acquire(timeout=engines.QUEUE_SECONDS):
            raise LedgerUnavailable(f"cannot use the ledger {self._name}: this process is busy writing to it")
        try:
            if self._locked_out and time.monotonic() - began > engines.LOCK_PATIENCE_SECONDS:
                raise LedgerUnavailable(f"cannot use the ledger {self._name}: database is locked")
            self._locked_out = False
            yield
        except OperationalError as error:
            self._locked_out = "locked" in str(error.orig)
            raise
        finally:
            self._lock.release()
