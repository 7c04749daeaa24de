"""`roll`, and `shift` along an axis."""

import numpy as np

from stipt.kairos.arrays import among, array, between, in_order
from stipt.kairos.gaps import NO_GAPS, Gaps, Span
from stipt.kairos.streams.stream import CHUNK, Stream
from stipt.kairos.streams.windowed import Mover
from stipt.kairos.syntax.source import Place
from stipt.kairos.windows.windows import Windows
from stipt.kairos.work import END, FAR, NO_POINTS, START, Fault, Work
from stipt.timeline.instants import Instant, format_instant
from stipt.timeline.tzif import Int64s


def _or(point: Instant | None, end: Instant) -> Instant:
    return end if point is None else point


class Rolled(Mover):
    """A point of the axis is in the result if its cell, which reaches to its neighbour, holds a point."""

    def __init__(self, work: Work, source: Stream, axis: Stream, forwards: bool) -> None:
        super().__init__(source, axis)
        self.source, self._axis, self._forwards = source, axis, forwards
        self.spacing = max(source.spacing, axis.spacing)
        (lo, hi), (start, end) = source.hull, axis.hull
        self.hull = (max(lo, start), end) if forwards else (start, min(hi, end))
        if source.finite and lo < hi:
            start, end = self._image(work, lo, hi)
            self.hull = max(start, self.hull[0]), min(end, self.hull[1])
        moved = source.gaps.map(lambda lo, hi: self._image(work, lo, hi))
        self.gaps = moved | around(work, axis)

    def landing(self, work: Work, point: Instant) -> Instant | None:
        return self._axis.after(work, point) if self._forwards else self._axis.before(work, point + 1)

    def _image(self, work: Work, lo: Instant, hi: Instant) -> Span:
        if self._forwards:
            return lo, hi if hi == FAR else _or(self.landing(work, hi - 1), FAR - 1) + 1
        return lo if lo == -FAR else _or(self.landing(work, lo), -FAR), hi

    def _points(self, work: Work, lo: Instant, hi: Instant) -> Int64s:
        axis = self._axis.points(work, lo, hi)
        if not len(axis):
            return axis
        first, last = int(axis[0]), int(axis[-1])
        hit = np.zeros(len(axis), np.bool_)
        if self._forwards:
            hit[axis.searchsorted(self.source.points(work, lo, last + 1))] = True
            hit[0] = hit[0] or self._comes_from_before(work, lo)
        else:
            hit[axis.searchsorted(self.source.points(work, first, hi), "right") - 1] = True
            hit[-1] = hit[-1] or self._comes_from_after(work, hi)
        return axis[hit]

    def _comes_from_after(self, work: Work, edge: Instant) -> bool:
        """Whether the source has a point before the axis does. Either may have none for ever."""
        step = self._axis.spacing * 2
        while edge < min(self.source.hull[1], END):
            stop = self._axis.after(work, edge, hi=edge + step)
            if self.source.after(work, edge, hi=_or(stop, edge + step)) is not None:
                return True
            if stop is not None:
                break
            edge, step = edge + step, step * 4
        return False

    def _comes_from_before(self, work: Work, edge: Instant) -> bool:
        step = self._axis.spacing * 2
        while edge > max(self.source.hull[0], START):
            stop = self._axis.before(work, edge, lo=edge - step)
            if self.source.before(work, edge, lo=_or(stop, edge - step - 1) + 1) is not None:
                return True
            if stop is not None:
                break
            edge, step = edge - step, step * 4
        return False


def around(work: Work, axis: Stream) -> Gaps:
    """The gaps of an axis, out to the known points on either side, which a roll may or may not reach."""

    def widen(lo: Instant, hi: Instant) -> Span:
        start = lo if lo == -FAR else _or(axis.before(work, lo), -FAR)
        return start, hi if hi == FAR else _or(axis.after(work, hi), FAR - 1) + 1

    return axis.gaps.map(widen)


class RolledWithin(Mover):
    """The Modified rolls, which turn back rather than leave a window."""

    def __init__(self, work: Work, source: Stream, axis: Stream, windows: Windows, forwards: bool) -> None:
        super().__init__(source, axis)
        self.source, self._axis, self._windows, self._forwards = source, axis, windows, forwards
        self.origins |= windows.origins
        self.hull = windows.floor(work, source.hull[0]), windows.ceiling(work, source.hull[1])
        self.gaps = windows.widen(work, source.gaps | axis.gaps | windows.gaps)

    def landing(self, work: Work, point: Instant) -> Instant | None:
        landed = self._land(work, array(point))
        return int(landed[0]) if len(landed) else None

    def _points(self, work: Work, lo: Instant, hi: Instant) -> Int64s:
        points = self.source.points(work, self._windows.floor(work, lo), self._windows.ceiling(work, hi))
        return between(in_order(self._land(work, points)), lo, hi) if len(points) else points

    def _land(self, work: Work, points: Int64s) -> Int64s:
        """A point whose window holds no point of the axis has nowhere to go."""
        starts, ends, inside = self._windows.bounds(work, points)
        axis = np.concatenate([[-FAR - 1], self._axis.points(work, int(starts[0]), int(ends[-1])), [FAR]])
        later, earlier = axis[axis.searchsorted(points)], axis[axis.searchsorted(points, "right") - 1]
        goes_on = later < ends if self._forwards else earlier < starts
        landed: Int64s = np.where(goes_on, later, earlier)
        return landed[(starts <= landed) & (landed < ends) & (True if inside is None else inside)]


class Stepped(Mover):
    def __init__(self, work: Work, source: Stream, axis: Stream, n: int, place: Place) -> None:
        super().__init__(source, axis)
        self.source, self._axis, self._n, self._place = source, axis, n, place
        lo, hi = self._image(work, *source.hull) if source.hull[0] < source.hull[1] else (0, 0)
        self.hull = max(lo, axis.hull[0]), min(hi, axis.hull[1])
        if source.finite and source.pace * CHUNK > source.hull[1] - source.hull[0]:
            self._on_axis(source.points(work, *source.hull), axis.points(work, *source.hull))
        self.gaps = source.gaps | source.gaps.map(lambda lo, hi: self._image(work, lo, hi)) | self._lost(work)

    def landing(self, work: Work, point: Instant) -> Instant | None:
        if self._n >= 0:
            return self._axis.after(work, point, self._n + 1)
        return self._axis.before(work, point, -self._n)

    def _image(self, work: Work, lo: Instant, hi: Instant) -> Span:
        off_the_end = FAR if self._n > 0 else -FAR
        start = lo if lo == -FAR else _or(self.landing(work, lo), lo if self._n > 0 else -FAR)
        if hi == FAR:
            return start, hi
        last = (
            self._axis.after(work, hi, self._n) if self._n > 0 else self._axis.before(work, hi, 1 - self._n)
        )
        return start, (FAR if off_the_end == FAR else hi) if last is None else last + 1

    def _lost(self, work: Work) -> Gaps:
        """Where the axis is unknown, so is every count of its points that goes there."""
        if not self._axis.gaps:
            return NO_GAPS
        reach = abs(self._n)

        def doubt(lo: Instant, hi: Instant) -> Span | None:
            start = lo if lo == -FAR or self._n <= 0 else _or(self._axis.before(work, lo, reach), -FAR)
            end = hi if hi == FAR or self._n >= 0 else _or(self._axis.after(work, hi, reach), FAR - 1) + 1
            if self.source.after(work, start, hi=end) is None:
                return None
            return (lo, hi)

        return self._axis.gaps.map(doubt)

    def _points(self, work: Work, lo: Instant, hi: Instant) -> Int64s:
        n, axis = self._n, self._axis
        ends = axis.points(work, lo, hi)
        if n > 0:
            start = _or(axis.before(work, lo, n), -FAR)
            end = axis.before(work, hi, n)
            if end is None:
                return NO_POINTS
        else:
            first = axis.after(work, lo, 1 - n) if n == 0 else axis.after(work, lo, -n)
            if n < 0 and first is None:
                return NO_POINTS
            start, end = (
                (lo, hi) if n == 0 else (_or(first, 0) + 1, _or(axis.after(work, hi, -n), FAR - 1) + 1)
            )
        beginnings = axis.points(work, start, end)
        points = self._on_axis(self.source.points(work, start, end), beginnings)
        # Near an end of the axis, some landings have no beginning.
        return ends[beginnings.searchsorted(points) + (len(ends) - len(beginnings) if n > 0 else 0)]

    def _on_axis(self, points: Int64s, axis: Int64s) -> Int64s:
        on = among(points, axis)
        if on.all():
            return points
        strays = points[~on & ~self._axis.gaps.hold(points)]
        if len(strays):
            raise Fault(
                self._place,
                f"the point {format_instant(int(strays[0]))} is not on the axis that it should move along",
                "put it there first, with roll(Following, on: …) or roll(Preceding, on: …)",
            )
        return points[on]
