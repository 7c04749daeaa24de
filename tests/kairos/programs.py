"""Random programs over days, each with what a plain day-by-day reading of it gives."""

from bisect import bisect_left, bisect_right
from datetime import date, timedelta
from itertools import groupby

FIRST, LAST = date(2016, 1, 1), date(2036, 1, 1)
"""The oracle knows these days only, so it is asked about the middle of them."""
DAYS = [FIRST + timedelta(n) for n in range((LAST - FIRST).days)]
NAMES = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
STARTS = {
    "week": lambda d: d - timedelta(d.weekday()),
    "month": lambda d: d.replace(day=1),
    "quarter": lambda d: date(d.year, (d.month - 1) // 3 * 3 + 1, 1),
}


def some_day(random):
    return date(2025, 1, 1) + timedelta(random.randrange(730))


def predicate(random, depth=2):
    n, k = random.randrange(2, 6), random.randrange(7)
    if depth and random.random() < 0.4:
        (a, f), (b, g) = predicate(random, depth - 1), predicate(random, depth - 1)
        return random.choice([
            (f"({a} or {b})", lambda d: f(d) or g(d)),
            (f"({a} and not ({b}))", lambda d: f(d) and not g(d)),
            (f"(monthNo(d) > 6 ? {a} : {b})", lambda d: f(d) if d.month > 6 else g(d)),
        ])  # fmt: skip
    return random.choice([
        (f"weekday(d) == {NAMES[k]}", lambda d: d.weekday() == k),
        (f"weekday(d) != {NAMES[k]}", lambda d: d.weekday() != k),
        (f"dayNo(d) mod {n} == 1", lambda d: d.day % n == 1),
        (f"dayNo(d) * {n} > monthNo(d) + 20", lambda d: d.day * n > d.month + 20),
        (f"ordinalIn(day, week, d) in [1, {k + 1}]", lambda d: d.weekday() in (0, k)),
        (f"epochOrdinal(day, d) mod {n} == 0", lambda d: (d - date(1970, 1, 1)).days % n == 0),
        (f"ISOWeek.isoWeekNo(d) mod {n} == 0", lambda d: d.isocalendar().week % n == 0),
        ("ISOWeek.isoYearNo(d) == yearNo(d)", lambda d: d.isocalendar().year == d.year),
        (f"Fiscal.fiscalMonthNo(d) != {n}", lambda d: (d.month - 4) % 12 + 1 != n),
    ])  # fmt: skip


def axis(random):
    """One with no long gaps."""
    off = random.sample(range(7), random.randrange(1, 6))
    text = f"(everyDay |> filter(x => not (weekday(x) in [{', '.join(NAMES[k] for k in off)}])))"
    return text, [d for d in DAYS if d.weekday() not in off]


def source(random, covered):
    if random.random() < 0.75:
        return "everyDay", DAYS
    days = sorted({some_day(random) for _ in range(random.randrange(1, 40))})
    return f"([{', '.join(map(str, days))}] covering: {'..' if covered else '2025..2026'})", days


def program(random, depth=3, covered=True):
    """The text and its days. Unless `covered`, its tables run out, and the days are not to be trusted."""
    if depth == 0:
        return source(random, covered)
    text, days = program(random, depth - 1, covered)
    stage = random.choice(
        [_filter, _select, _roll, _modified, _step, _shift, _snap, _count, _combine, _coincide, _segment]
    )
    suffix, result = stage(random, days, lambda: program(random, depth - 1, covered))
    return f"({text} {suffix})", sorted(set(result))


def _filter(random, days, other):
    text, holds = predicate(random)
    return f"|> filter(d => {text})", filter(holds, days)


def _pick(random, days, key):
    word, index = random.choice([("first", 0), ("last", -1), ("nth(2)", 1), ("nth(5)", 4)])
    groups = [list(group) for _, group in groupby(days, key)]
    return word, [group[index] for group in groups if len(group) > index]


def _select(random, days, other):
    window = random.choice(list(STARTS))
    word, picked = _pick(random, days, STARTS[window])
    return f"|> within({window}) |> {word}", picked


def _segment(random, days, other):
    text, markers = axis(random)
    word, picked = _pick(random, days, lambda d: bisect_right(markers, d))
    return f"|> segmentBy({text}, edges: drop, empties: keep) |> {word}", picked


def _rolled(days, on, forwards):
    places = (bisect_left(on, d) if forwards else bisect_right(on, d) - 1 for d in days)
    return [place for place in places if 0 <= place < len(on)]


def _roll(random, days, other):
    (text, on), forwards = axis(random), random.random() < 0.5
    convention = "Following" if forwards else "Preceding"
    return f"|> roll({convention}, on: {text})", [on[place] for place in _rolled(days, on, forwards)]


def _modified(random, days, other):
    (text, on), forwards = axis(random), random.random() < 0.5

    def land(day):
        tries = (on[place] for way in (forwards, not forwards) for place in _rolled([day], on, way))
        return next((each for each in tries if each.month == day.month), day)

    return f"|> roll(Modified{'Following' if forwards else 'Preceding'}, on: {text}, of: month)", map(
        land, days
    )


def _step(random, days, other):
    (text, on), n = axis(random), random.randrange(-9, 10)
    moved = [on[place + n] for place in _rolled(days, on, True) if 0 <= place + n < len(on)]
    return f"|> roll(Following, on: {text}) |> shift({n}, unit: {text})", moved


def _shift(random, days, other):
    n, unit = random.randrange(-3, 4), random.choice(["day", "week", "month"])

    def move(d):
        if unit != "month":
            return d + timedelta(n * (7 if unit == "week" else 1))
        year, month = divmod(d.year * 12 + d.month - 1 + n, 12)
        return date(year, month + 1, 1) + timedelta(d.day - 1)

    return f"|> shift({n}, unit: {unit})", map(move, days)


def _snap(random, days, other):
    window = random.choice(list(STARTS))
    return f"|> snapTo({window})", map(STARTS[window], days)


def _count(random, days, other):
    n, anchor = random.randrange(1, 6), some_day(random)
    later = [d for d in days if d >= anchor]
    return random.choice([
        (f"|> stride({n}, from: {anchor})", later[::n]),
        (f"|> take({n}, from: {anchor})", later[:n]),
        (f"|> takeLast({n}, until: {anchor})", [d for d in days if d <= anchor][-n:]),
        (f"|> since({anchor})", later),
        (f"|> before({anchor})", [d for d in days if d < anchor]),
    ])  # fmt: skip


def _combine(random, days, other):
    text, others = other()
    ours, theirs = set(days), set(others)
    return random.choice(
        [(f"| {text}", ours | theirs), (f"& {text}", ours & theirs), (f"\\ {text}", ours - theirs)]
    )


def _coincide(random, days, other):
    (text, others), window = other(), random.choice(list(STARTS))
    held = set(map(STARTS[window], others))
    return f"|> filter(d => coincides({text}, {window}, d))", [d for d in days if STARTS[window](d) in held]
