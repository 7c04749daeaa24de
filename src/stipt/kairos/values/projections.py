"""Values that are read from a point, by way of the window that holds it."""

import numpy as np

from stipt.kairos.arrays import among
from stipt.kairos.gaps import Span
from stipt.kairos.streams.sets import witnesses
from stipt.kairos.streams.sources import Rows
from stipt.kairos.streams.stream import Stream
from stipt.kairos.syntax.source import Place
from stipt.kairos.values.value import Kind, Lanes, Reading, Value, Values
from stipt.kairos.windows.grids import ElapsedGrid
from stipt.kairos.windows.segments import RuleSegments
from stipt.kairos.windows.windows import Windows
from stipt.kairos.work import START, Fault, Work, instant_text
from stipt.timeline.instants import Instant


def _just_there(work: Work, lo: Instant, hi: Instant) -> Span:
    return lo, hi


class Placed(Value):
    """A point, in the lanes where it is sure to be in one of some windows."""

    def __init__(self, point: Value, windows: Windows, place: Place) -> None:
        super().__init__("instant", point, safe=False)
        self._point, self._windows, self._place = point, windows, place
        self.readings += (Reading(self, windows.gaps, windows.origins, windows.reach),)

    def _evaluate(self, lanes: Lanes) -> Values:
        points = lanes.of(self._point)
        lanes.refuse(self, ~self._windows.locate(lanes.work, points, self._place)[2])
        return points


def placed(point: Value, windows: Windows, place: Place) -> Value:
    return point if windows.total and not windows.origins else Placed(point, windows, place)


class Ordinal(Value):
    def __init__(self, point: Value, windows: Windows, place: Place) -> None:
        self._point, self._windows = placed(point, windows, place), windows
        super().__init__("number", self._point, safe=windows.safe)

    def _evaluate(self, lanes: Lanes) -> Values:
        return self._windows.index(lanes.work, lanes.of(self._point))


class WindowStart(Value):
    """Whatever is read from it is read for every point of the window."""

    def __init__(self, point: Value, windows: Windows, place: Place) -> None:
        self._point, self._windows = placed(point, windows, place), windows
        super().__init__("instant", self._point, safe=windows.safe)

    def _evaluate(self, lanes: Lanes) -> Values:
        return self._windows.bounds(lanes.work, lanes.of(self._point))[0].clip(START)


class ForWindow(Value):
    """A value that was read from a window's start."""

    def __init__(self, value: Value, start: WindowStart, windows: Windows) -> None:
        super().__init__(value.kind, start, value)
        self._value, self._start = value, start

        def widened(reading: Reading) -> Reading:
            return reading._replace(
                reach=lambda work, lo, hi: windows.reach(work, *reading.reach(work, lo, hi))
            )

        self.readings = tuple(each if each in start.readings else widened(each) for each in self.readings)

    def _evaluate(self, lanes: Lanes) -> Values:
        lanes.of(self._start)
        return lanes.of(self._value)


class OrdinalIn(Value):
    def __init__(self, point: Value, unit: Windows, frame: Windows, place: Place) -> None:
        self._point = placed(placed(point, frame, place), unit, place)
        self._unit, self._frame, self._place = unit, frame, place
        super().__init__(
            "number", self._point, safe=unit.safe and frame.safe and not isinstance(unit, ElapsedGrid)
        )

    def _evaluate(self, lanes: Lanes) -> Values:
        work, unit, points = lanes.work, self._unit, lanes.of(self._point)
        starts = self._frame.bounds(work, points)[0].clip(START)
        if isinstance(unit, RuleSegments):  # Which needs no count from the epoch.
            edges, _ = unit.cut(work, int(starts.min()), int(points.max()) + 1)
            return edges.searchsorted(points, "right") - edges.searchsorted(starts, "right") + 1
        own, first = unit.index(work, points), unit.index(work, starts)
        if isinstance(unit, ElapsedGrid) and len(off := starts[unit.starts(work, first) != starts]):
            problem = (
                f"the window from {instant_text(int(off[0]))} starts inside one of the units to be counted"
            )
            raise Fault(self._place, problem, "for times on the wall clock, use at(…) or isOpen")
        return own - first + 1


class Coincides(Value):
    """True on a witness. Without one it is false only where the whole window is known."""

    def __init__(self, point: Value, stream: Stream, windows: Windows, place: Place) -> None:
        self._point, self._windows = placed(point, windows, place), windows
        super().__init__("boolean", self._point, safe=False)
        self._witnesses, self._gaps = witnesses(stream), stream.gaps | windows.cut_short
        self.readings += (Reading(self, self._gaps, stream.origins, windows.reach),)

    def _evaluate(self, lanes: Lanes) -> Values:
        starts, ends, _ = self._windows.bounds(lanes.work, lanes.of(self._point))
        each, first, lane = np.unique(starts, return_index=True, return_inverse=True)
        found = self._witnesses.nth_in(lanes.work, each, ends[first], 1)[1][lane]
        if self._gaps:
            lanes.refuse(self, ~found & self._gaps.meet(starts, ends))
        return found


class RowLabel(Value):
    def __init__(self, point: Value, table: Rows, kind: Kind, labels: Values, place: Place) -> None:
        super().__init__(kind, point, safe=False)
        self._point, self.table, self._labels, self._place = point, table, labels, place
        self.readings += (Reading(self, table.gaps, table.origins, _just_there),)

    def _evaluate(self, lanes: Lanes) -> Values:
        points, rows = lanes.of(self._point), self.table.rows
        absent = ~among(points, rows)
        lanes.refuse(self, absent & self.table.gaps.hold(points))
        if absent.any():
            problem = f"the table has no row at {instant_text(int(points[absent][0]))} to take a label from"
            raise Fault(
                self._place, problem, "read the label before the point is moved, or test with coincides"
            )
        return self._labels[rows.searchsorted(points)]


class WindowLabel(Value):
    """Labels that repeat, the first of them on the window numbered `first`."""

    def __init__(
        self, point: Value, windows: Windows, kind: Kind, labels: Values, first: int, place: Place
    ) -> None:
        self.ordinal = Ordinal(point, windows, place)
        super().__init__(kind, self.ordinal)
        self.point, self.windows, self.labels, self.first = point, windows, labels, first
        self._turned = np.roll(labels, first % len(labels))

    def _evaluate(self, lanes: Lanes) -> Values:
        ordinals = lanes.of(self.ordinal)
        return self._turned.take(ordinals % len(self.labels))
