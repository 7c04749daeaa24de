"""What the kinds of probe share."""

import hashlib

from stipt.rules.watches.conditions import MOST_READ, Observation, Readiness


def observed(readiness: Readiness, text: str, detail: str, size: int = 0) -> Observation:
    """Something that was seen. `size` is how many bytes there were, if more than were read."""
    mark = hashlib.blake2b(f"{detail}\n{text}".encode(errors="replace"), digest_size=12).hexdigest()
    return Observation(readiness, text, detail, mark, partial=size > MOST_READ)


def error(detail: str, readiness: Readiness = Readiness.ERROR) -> Observation:
    return Observation(readiness, detail=detail)
