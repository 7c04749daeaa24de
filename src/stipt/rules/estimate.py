"""A deadline from the durations of earlier work of the same kind."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from stipt.timeline.durations import LONGEST, SECOND, Duration, roughly

HISTORY = 100
"""How many of the newest measurements count."""
RECENT = 15
"""How many of the newest are also judged by themselves, so that work that has slowed is soon given longer."""
SHORTEST_ALLOWANCE = SECOND

_TAIL = Fraction(5, 100)
_MARGINS = ((10, 1.5), (5, 2.0), (2, 3.0), (1, 4.0))
"""From how many measurements on each margin applies."""
_UNSEEN_TAIL = 2
"""The further margin while the slowest waits expired, so that nobody knows how long they would have taken."""
_MOST_BEYOND_FINISHED = 20
"""The most to allow, as a multiple of the longest finished run.

Work that has stopped finishing at all must not push its deadline out for ever.
"""


class Measurement(NamedTuple):
    took: Duration
    finished: bool = True
    """False for a wait that expired: the work took at least this long."""
    size: float | None = None


class Estimate(NamedTuple):
    allow: Duration
    tail: Duration
    """The time within which 95% finished, or else the longest wait."""
    reason: str


def estimate(kind: str, history: Sequence[Measurement], size: float | None = None) -> Estimate | None:
    """How long to allow. `history` is oldest first. There is no estimate without a measurement."""
    scaled = size is not None and any(each.size for each in history)
    samples = _scaled_to(size, history) if size and scaled else history
    if not samples:
        return None
    overall = _estimate(samples[-HISTORY:], f"{{}} {kind} run{'s' * (len(samples) > 1)}")
    recent = _estimate(samples[-RECENT:], f"the last {{}} {kind} runs")
    allow, tail, reason = recent if recent.allow > overall.allow else overall
    if finished := [each.took for each in samples if each.finished]:
        limit = max(_MOST_BEYOND_FINISHED * max(finished), tail)
        if allow > limit:
            allow, reason = limit, f"{reason}, held to {roughly(limit)}"
    reason += f"; scaled to size {size:g}" if scaled else ""
    return Estimate(min(max(allow, SHORTEST_ALLOWANCE), LONGEST), tail, reason)


def _scaled_to(size: float, history: Sequence[Measurement]) -> list[Measurement]:
    return [
        each._replace(took=round(min(each.took * size / each.size, LONGEST))) for each in history if each.size
    ]


def _estimate(samples: Sequence[Measurement], counted: str) -> Estimate:
    margin = next(margin for least, margin in _MARGINS if len(samples) >= least)
    subject = counted.format(len(samples))
    if (tail := _kaplan_meier_tail(samples)) is not None:
        return Estimate(
            round(tail * margin), tail, f"95% of {subject} took under {roughly(tail)}; × {margin:g}"
        )
    longest, margin = max(each.took for each in samples), margin * _UNSEEN_TAIL
    reason = f"the slowest of {subject} had not finished after {roughly(longest)}; × {margin:g}"
    return Estimate(round(longest * margin), longest, reason)


def _kaplan_meier_tail(samples: Sequence[Measurement]) -> Duration | None:
    """The first time at which under 5% are still running. An expired wait counts only while it lasted."""
    running = Fraction(1)
    ordered = sorted(samples, key=lambda each: (each.took, not each.finished))
    for index, sample in enumerate(ordered):
        if sample.finished:
            running *= 1 - Fraction(1, len(ordered) - index)
            if running < _TAIL:
                return sample.took
    return None
