"""The words that make windows and cycles: `grid`, `span`, `split`, `cycle` and `segmentBy`."""

from dataclasses import replace
from typing import Literal, cast

import numpy as np

from stipt.kairos.arrays import array
from stipt.kairos.compiler import alignment, lambdas, standard
from stipt.kairos.compiler.arguments import Arguments
from stipt.kairos.compiler.meanings import Continuum, Cycle, Flow, Frame, Grain, Labels, Meaning
from stipt.kairos.compiler.tables import label_list
from stipt.kairos.gaps import complement
from stipt.kairos.streams.segments import Cutting, ListedSegments, RuleSegments
from stipt.kairos.streams.sources import Ticks
from stipt.kairos.streams.stream import Stream
from stipt.kairos.streams.windowed import Inside
from stipt.kairos.syntax import tree
from stipt.kairos.values.projections import ForWindow, WindowLabel, WindowStart
from stipt.kairos.values.value import Constant, Value
from stipt.kairos.windows.bundles import EvenSpans, Split, UnevenSpans
from stipt.kairos.windows.grids import CivilGrid, ElapsedGrid, Grid, Months
from stipt.kairos.windows.windows import Windows
from stipt.kairos.work import END, START
from stipt.timeline.durations import DAY
from stipt.timeline.instants import Instant


def epoch(arguments: Arguments) -> Instant:
    context, scope = arguments.context, arguments.scope
    declared = (premise.members.get("epoch") for premise in scope.premises)
    if (expression := next(filter(None, declared), None)) is None:
        return context.zone(scope).day_start(0)
    arguments.given["epoch"] = expression
    return arguments.instant("epoch")


def grid_through(
    arguments: Arguments, width: tree.Width, anchor: Instant, zero: Instant | None = None
) -> Grid:
    """A grid with a tick at the anchor. The window that holds `zero` is number 0."""
    zero = anchor if zero is None else zero
    if not width.civil:
        return ElapsedGrid(width.steps, zero - (zero - anchor) % width.steps)
    zone = arguments.context.zone(arguments.scope)
    day = zone.day_of(anchor)
    time = 0 if anchor == zone.day_start(day) else anchor + zone.offset(anchor) - day * DAY
    steps = CivilGrid(zone, width.steps, day, time).index_of(arguments.work, zero)
    return CivilGrid(zone, width.steps, day + steps * width.steps, time)


def grid(arguments: Arguments) -> Meaning:
    if arguments["base"] is not Continuum.CHRONOS:
        raise arguments.error(
            "only `chronos` can be cut into a grid", "for windows, use span or split", "base"
        )
    width, zero = arguments.of_type("width", tree.Width, "a width, such as 1d or 15m"), epoch(arguments)
    windows = grid_through(
        arguments, width, arguments.instant("anchor") if "anchor" in arguments else zero, zero
    )
    return _window(arguments, Flow(Ticks(windows), Grain.of(windows)), windows)


def span(arguments: Arguments) -> Meaning:
    context, unit = arguments.context, arguments.window("unit")
    units, phase = unit.frames[-1].windows, arguments.integer("phase") if "phase" in arguments else 0
    if _is_standard_month(arguments) and isinstance(units, CivilGrid) and units.is_days and not units.origin:
        return _window(arguments, unit, Months(units.zone))
    if phase < 0:
        raise arguments.error("a phase cannot be negative", "count it forwards from the epoch", "phase")
    function = arguments.function("count")
    count = lambdas.over(context, lambda ordinal: context.call(function, [ordinal]), "number", "number")
    counts = lambdas.counts_of(count, arguments.place)
    first = int(counts(arguments.work, array(0))[0])
    if max(first, phase) * units.width > END - START:
        raise arguments.error("this window is longer than 12,000 years", "bundle fewer units")
    if count.variable:
        return _window(arguments, unit, UnevenSpans(arguments.work, units, counts, phase))
    return _window(arguments, unit, EvenSpans(units, first, phase))


def _is_standard_month(arguments: Arguments) -> bool:
    count = arguments.written("count")
    if (
        not isinstance(count, tree.Name)
        or count.name != "daysInMonth"
        or count.premise
        or "phase" in arguments
    ):
        return False
    found = map(arguments.scope.find, standard.MONTH_WORDS)
    return not arguments.environment.variables and all(
        each and each.owner and each.owner.standard for each in found
    )


def split(arguments: Arguments) -> Meaning:
    parent, unit = arguments.window("parent"), arguments.window("by")
    for key, windows in (("parent", parent.frames[-1].windows), ("by", unit.frames[-1].windows)):
        if windows.origins or isinstance(windows, ListedSegments) or windows.drops_empties:
            hint = "a change to its data would renumber the parts: cut them with segmentBy"
            raise arguments.error("`split` needs windows that follow a rule and leave no holes", hint, key)
    widths = lambdas.widths_of(arguments.context, arguments.function("widths"))
    parts = Split(arguments.work, parent.frames[-1].windows, unit.frames[-1].windows, widths, arguments.place)
    return _window(arguments, unit, parts)


def cycle(arguments: Arguments) -> Meaning:
    labels = label_list(arguments.context, arguments.written("labels"), arguments.environment)
    return Cycle(_repeating(arguments, arguments.frame("window"), labels, arguments.instant("anchor")))


def segment_by(arguments: Arguments, flow: Flow) -> Flow:
    markers, edges = arguments.flow("markers"), arguments.choice("edges", ("drop", "clip", "error"))
    empties = cast(Literal["keep", "drop", "error"], arguments.choice("empties", ("keep", "drop", "error")))
    alignment.same_zone(arguments.context, flow.grain, markers.grain)
    cutting = Cutting(
        flow.stream, markers.stream, edges == "clip", empties, epoch(arguments), arguments.place
    )
    windows: Windows
    if markers.stream.finite:
        windows = ListedSegments(arguments.work, cutting)
    else:
        on_every_marker = isinstance(flow.stream, Ticks) and flow.stream.hull[0] <= markers.stream.hull[0]
        on_every_marker = on_every_marker and markers.grain == Grain.of(cast(Ticks, flow.stream).grid)
        windows = RuleSegments(arguments.work, cutting, on_every_marker)
    frame = Frame(windows, flow.grain or markers.grain, markers.grain)
    stream: Stream = flow.stream
    if windows.origins or not windows.total:
        stream = Inside(stream, windows, arguments.place if edges == "error" else None)
    if edges == "error":
        for lo, hi in complement([*windows.marker_gaps.spans, windows.hull]):
            stream.after(arguments.work, lo, hi=hi)  # A stray is an error whatever window is asked for.
    labels = (
        _listed_labels(arguments, frame, cutting)
        if "labels" in arguments
        else _computed_labels(arguments, frame)
    )
    return Flow(stream, flow.grain, (*flow.frames, frame), is_window=True, labels=labels)


def _window(arguments: Arguments, elements: Flow, windows: Windows) -> Flow:
    start_grain = elements.frames[-1].start_grain if elements.frames else elements.grain
    frame = Frame(windows, elements.grain, start_grain)
    return Flow(elements.stream, elements.grain, (frame,), True, _computed_labels(arguments, frame))


def _computed_labels(arguments: Arguments, frame: Frame) -> Labels | None:
    if "label" not in arguments:
        return None
    context, function = arguments.context, arguments.function("label")

    def read(point: Value) -> Value:
        alignment.same_zone(context, point, frame.grain)
        start = WindowStart(point, frame.windows, context.place)
        label = context.expect(context.call(function, [start]), Value, "a label", "give a number or text")
        return ForWindow(label, start, frame.windows)

    return Labels(read)


def _listed_labels(arguments: Arguments, frame: Frame, cutting: Cutting) -> Labels:
    windows, given = frame.windows, arguments.written("labels")
    if "label" in arguments or cutting.clip or cutting.empties == "drop":
        problem = "`labels:` does not go with `label:`, `edges: clip` or `empties: drop`"
        raise arguments.error(problem, "each marker must start exactly one window, with one label", "labels")
    if not isinstance(windows, ListedSegments):
        raise arguments.error(
            "these markers never end, so they cannot be listed", "use cycle or `label:`", "labels"
        )
    if len(windows.marks) and cutting.markers.gaps.touch(int(windows.marks[0]), int(windows.marks[-1]) + 1):
        hint = "give them one covering, with a claim after their binding if they are joined"
        raise arguments.error("the markers do not all lie in one covered stretch", hint, "markers")
    if isinstance(given, tree.CycleLabels):
        arguments.given["anchor"] = given.anchor
        labels = label_list(arguments.context, given.labels, arguments.environment)
        return _repeating(arguments, frame, labels, arguments.instant("anchor"))
    labels = label_list(arguments.context, given, arguments.environment)
    if len(labels) != len(windows.marks) or not labels:
        problem = f"there are {len(windows.marks)} windows, but {len(labels)} labels"
        raise arguments.error(problem, "give each marker one label", "labels")
    return replace(_repeating(arguments, frame, labels, int(windows.marks[0])), ordered=False)


def _repeating(arguments: Arguments, frame: Frame, labels: tuple[Constant, ...], anchor: Instant) -> Labels:
    context, windows = arguments.context, frame.windows
    if not labels:
        raise arguments.error("a cycle needs at least one label", "write them like [Day, Night]", "labels")
    if not len(windows.cut(arguments.work, anchor, anchor + 1)[0]):
        raise arguments.error(
            "the anchor lies in no window", "name a day whose window has the first label", "anchor"
        )
    first, values = windows.index_of(arguments.work, anchor), np.array([label.value for label in labels])

    def read(point: Value) -> Value:
        alignment.same_zone(context, point, frame.grain)
        return WindowLabel(point, windows, labels[0].kind, values, first, context.place)

    return Labels(read, labels, ordered=True)
