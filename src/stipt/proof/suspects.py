"""What has been found altered, arranged for an audit to look up."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable
from operator import itemgetter

from stipt.rules.history.discrepancies import Discrepancy, is_instant
from stipt.rules.history.events import About
from stipt.timeline.instants import Instant

_POINT = itemgetter(0)


class Suspects:
    """The discrepancies of a ledger. Of those about the same row it keeps the first."""

    def __init__(self) -> None:
        self.all: list[Discrepancy] = []
        self.by_key: dict[str | None, dict[str, Discrepancy]] = defaultdict(dict)
        """By what they are about, and then by key."""
        self._deliveries: dict[str | None, list[tuple[Instant, str, Discrepancy]]] = defaultdict(list)
        self._gaps: dict[str | None, list[tuple[Instant, Instant, Discrepancy]]] = defaultdict(list)
        self._lost: dict[Instant | None, Discrepancy] = {}

    def add(self, found: Iterable[Discrepancy]) -> None:
        for each in found:
            if each.key and self.by_key[each.about].setdefault(each.key, each) is not each:
                continue
            self.all.append(each)
            expected = each.expected or {}
            if each.about is None:
                self._lost.setdefault(each.point, each)
            elif each.point is not None and each.about == About.DELIVERY and expected:
                insort(
                    self._deliveries[each.job], (each.point, str(expected["destination"]), each), key=_POINT
                )
            elif each.point is not None and each.about == About.GAP and is_instant(expected.get("ends_at")):
                self._gaps[each.job].append((each.point, expected["ends_at"], each))

    def deliveries(self, job: str, lo: Instant, hi: Instant) -> list[tuple[Instant, str, Discrepancy]]:
        """Those whose events place them in a window, each with its point and its destination."""
        its = self._deliveries.get(job, [])
        return its[bisect_left(its, lo, key=_POINT) : bisect_left(its, hi, key=_POINT)]

    def of_unclaimed(self, job: str, point: Instant) -> Discrepancy | None:
        """What explains a point that has no delivery: an altered gap, or an event that is missing."""
        in_gap = (each for start, end, each in self._gaps.get(job, ()) if start <= point < end)
        return next(in_gap, self._lost.get(point))
