import itertools
import os
import re
import subprocess
import sys
from datetime import date
from random import Random
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from stipt import Schedule, StiptError
from stipt.kairos.gaps import merged
from stipt.schedule import plan_of
from stipt.timeline.instants import to_datetime
from stipt.timeline.zones import load_zone, zone_names
from tests.kairos.programs import program

SEEDS = int(os.environ.get("STIPT_TEST_SEEDS", "120"))
LO, HI = date(2024, 10, 1), date(2027, 3, 1)


def window(schedule):
    zone = plan_of(schedule).zone
    return [zone.day_start((day - date(1970, 1, 1)).days) for day in (LO, HI)]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_program_gives_what_a_day_by_day_reading_does(seed):
    random = Random(seed)
    text, days = program(random)
    # A shift by months keeps elapsed time, which is whole days only where the clock never changes.
    zones = (
        ["Asia/Tokyo", "UTC"] if "shift" in text else ["America/Santiago", "Europe/Amsterdam", "Pacific/Apia"]
    )
    schedule = Schedule.kairos(text, tz=random.choice(zones))
    expected = [day for day in days if LO <= day < HI]
    points = schedule.between(LO, HI)
    assert [point.date() for point in points] == expected, text
    lo, hi = window(schedule)
    ends = points.epoch_ms[[0, -1]].tolist() if expected else [None, None]
    assert [plan_of(schedule).first(lo, hi), plan_of(schedule).last(lo, hi)] == ends


@pytest.mark.parametrize("seed", range(SEEDS))
def test_splitting_a_window_changes_neither_points_nor_annotations(seed):
    random = Random(seed)
    text = program(random, covered=False)[0] + random.choice(
        ["", " |> at(T02:30)", " |> shift(7, unit: hour)"]
    )

    def ask(plan, edges):
        results = [plan.evaluate(lo, hi).results[0] for lo, hi in itertools.pairwise(edges)]
        spans = merged((each.start, each.end) for result in results for each in result.annotations)
        return np.concatenate([result.points for result in results]).tolist(), spans

    schedule = Schedule.kairos(text, tz="Asia/Tokyo")
    lo, hi = window(schedule)
    whole = ask(plan_of(schedule), [lo, hi])
    cuts = [random.randrange(lo, hi) for _ in range(6)] + random.sample(whole[0], min(len(whole[0]), 3))
    assert ask(plan_of(schedule), [lo, *sorted(cuts), hi]) == whole, text
    assert ask(plan_of(Schedule.kairos(text, tz="Asia/Tokyo")), [lo, *sorted(cuts), hi]) == whole


def test_the_host_s_zone_and_locale_change_nothing():
    command = [sys.executable, "-m", "stipt", "list", "--json", "--from", "2026-01-01", "--to", "2027-01-01"]
    command += ["-e", "monthEnd |> roll(Preceding, on: bizDay) |> at(T02:30)"]
    command += ["--tz", "Europe/Amsterdam", "--calendar", "holidays:NL"]
    hosts = [
        {"TZ": "UTC", "LC_ALL": "C"},
        {"TZ": "Pacific/Kiritimati", "LC_ALL": "ja_JP.UTF-8", "PYTHONTZPATH": ""},
    ]
    first, second = (subprocess.check_output(command, env=os.environ | host) for host in hosts)
    assert first == second
    assert b"2026-12-31T02:30" in first


def test_offsets_equal_those_of_zoneinfo_in_every_zone():
    random = Random(1)
    for name in sorted(zone_names()):
        zone = load_zone(name)
        instants = [random.randrange(-4 * 10**12, 4 * 10**12) for _ in range(12)] + [25 * 10**13]
        instants += [
            zone.era(each)[0] + step for each in instants for step in (-1, 0) if zone.era(each)[0] > -(10**13)
        ]
        assert isinstance(zone.tzinfo, ZoneInfo)
        expected = [to_datetime(each, zone.tzinfo).utcoffset().total_seconds() * 1000 for each in instants]
        assert zone.offsets(np.array(instants)).tolist() == expected, name


WHOLE = """premise Shop { tz: "Europe/Paris"; source: "shop"
  shut = [2026-01-01, 2026-08-03..2026-08-07] covering: 2026..2026
  nonWorking = shut | (everyDay |> filter(d => weekday(d) == Sun))
  sessionOpens = everyDay |> at(T09:00); sessionCloses = everyDay |> at(T18:00)
}
premise Own = Gregorian with { tz: "Europe/Paris"; wkst: Mon; calendar: Shop
  half = year split (y => y mod 2 == 0 ? [6, 6] : [5, 7]) by: month label: (p => monthNo(p))
  run = day span (n => 3 + n mod 2) phase: 2
  crew = run cycle [A, B] anchor: 2026-01-01
  terms = [2026-01-05, 2026-04-06] covering: 2026..2026 labels: [Winter, Spring]
  term = day |> segmentBy(terms, edges: drop, empties: error, labels: [1, 2])
} |> rephase(3, on: year, unit: month)
@Own axis: bizDay
pay(n) = within(half) |> nth(n) |> roll(Preceding) |> shift(-1)
(everyDay |> pay(3)) | (term(2) |> filter(d => crew(d) == A and labelOrdinal(weekday, d) < 3) |> snapTo(run))
everyInstant |> strideBy(5h, from: 2026-01-01) |> filter(t => isOpen(t)) |> take(9, from: 2026-02-01)
bizClose |> shift(1, unit: term) |> within(run) |> last |> snapTo(day) |> rebase(to: "UTC")
"""
ODD = [
    "0",
    "-1",
    "0.5",
    "99999999999",
    "[]",
    '""',
    "T25:00",
    "9999-12-31",
    "0001-01-01",
    "1d",
    "chronos",
    "¥",
    "Own",
]


@pytest.mark.parametrize("seed", range(SEEDS // 10))
def test_mutated_text_gives_points_or_a_located_error(seed):
    random, refused = Random(seed), 0
    tokens = re.findall(r'\s+|"[^"]*"|[\w:.-]+|\|>|=>|==|.', WHOLE)
    words = [token for token in tokens if token.strip()]
    for _ in range(60):
        mutant = list(tokens)
        for place in random.sample(
            [n for n, token in enumerate(tokens) if token.strip()], random.choice([1, 1, 2])
        ):
            alike = [word for word in words if word[0].isalpha() == tokens[place][0].isalpha()]
            mutant[place] = random.choice(
                [random.choice(alike), random.choice(alike), random.choice(ODD), ""]
            )
        try:
            plan_of(Schedule.kairos("".join(mutant))).evaluate(1767225600000, 1777225600000, explain=True)
        except StiptError as error:
            refused += 1
            assert re.match(r"<expression>:\d+:\d+: ", error.message) and "^" in error.message
            assert error.hint
    assert refused
