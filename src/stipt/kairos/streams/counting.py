"""`stride`, `take` and `takeLast`. One unknown point spoils every count that passes it."""

from stipt.kairos.streams.sets import Clipped
from stipt.kairos.streams.stream import Ruler, Stream
from stipt.kairos.work import FAR, Work
from stipt.timeline.instants import Instant
from stipt.timeline.tzif import Int64s


class Stride(Stream):
    def __init__(self, source: Stream, n: int, start: Instant) -> None:
        super().__init__(source)
        self._source, self._n, self._ruler = source, n, Ruler(source, start)
        self.hull = max(start, source.hull[0]), source.hull[1]
        self.spacing *= n
        self.gaps |= source.gaps.touching(start, FAR).map(lambda lo, _: (max(lo, start), FAR))

    def _points(self, work: Work, lo: Instant, hi: Instant) -> Int64s:
        points = self._source.points(work, lo, hi)
        return points[-self._ruler.rank(work, lo) % self._n :: self._n] if len(points) else points


def take(work: Work, source: Stream, n: int, start: Instant) -> Stream:
    last = source.after(work, start, n)
    end = FAR if last is None else last + 1
    gaps = source.gaps.touching(start, end).map(lambda lo, _: (max(lo, start), FAR))
    return Clipped(source, start, end, gaps | source.gaps.touching(-FAR, end))


def take_last(work: Work, source: Stream, n: int, until: Instant) -> Stream:
    first = source.before(work, until + 1, n)
    start = -FAR if first is None else first
    gaps = source.gaps.touching(start, until + 1).map(lambda _, hi: (-FAR, min(hi, until + 1)))
    return Clipped(source, start, until + 1, gaps | source.gaps.touching(start, FAR))
