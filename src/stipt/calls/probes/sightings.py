"""What the kinds of probe share."""

import hashlib

from stipt.rules.conditions import MOST_READ, Finding, Sighting


def sighting(finding: Finding, text: str, detail: str, size: int = 0) -> Sighting:
    """Something that was seen. `size` is how many bytes there were, if more than were read."""
    mark = hashlib.blake2b(f"{detail}\n{text}".encode(errors="replace"), digest_size=12).hexdigest()
    return Sighting(finding, text, detail, mark, partial=size > MOST_READ)


def error(detail: str, finding: Finding = Finding.ERROR) -> Sighting:
    return Sighting(finding, detail=detail)
