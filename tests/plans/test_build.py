import struct

import pytest

from stipt.errors import ScheduleError
from stipt.plans.build import build_plan, restore_plan
from stipt.plans.snapshot import Definition, Snapshot
from stipt.timeline.durations import DAY, HOUR
from stipt.timeline.zones import load_zone, zone_names


@pytest.mark.parametrize(
    ("language", "text"),
    [("rrule", "DTSTART;X=\udcff:20260105T090000"), ("kairos", "everyDay # \udcff")],
    ids=ascii,
)
def test_a_definition_that_cannot_be_stored_is_refused(language, text):
    with pytest.raises(ScheduleError, match="not valid Unicode"):
        build_plan(Definition(language, text, "UTC"))


def test_a_rule_may_be_folded_over_any_number_of_lines():
    text = "DTSTART:19700101T010000Z\n RRULE:FREQ=DAI" + "\n " * 99_000 + "LY"
    assert build_plan(Definition("rrule", text)).points(0, 2 * DAY).tolist() == [HOUR, DAY + HOUR]


def test_premises_derive_from_each_other_to_a_limited_depth():
    chain = "".join(f"premise P{n + 1} = P{n} with {{ a = 1 }}\n" for n in range(300))
    with pytest.raises(ScheduleError, match="derives from more than 200 others"):
        build_plan(Definition("kairos", f"premise P0 = Gregorian with {{ a = 1 }}\n{chain}everyDay", "UTC"))


def rules(changes=(), types=((3600, False),), footer=b"\n\n"):
    """TZif data. A change is a second and a type's number. A type is an offset and whether it is summer."""
    header = struct.Struct(">5s15x6l")
    return b"".join(
        (
            header.pack(b"TZif2", 0, 0, 0, 0, 0, 0),
            header.pack(b"TZif2", 0, 0, 0, len(changes), len(types), 4),
            *(struct.pack(">q", second) for second, _ in changes),
            bytes(number for _, number in changes),
            *(struct.pack(">l?x", *each) for each in types),
            b"ABC\0",
            footer,
        )
    )


def stored_plan(data):
    return restore_plan(Snapshot(Definition("cron", "0 2 * * *", "Here"), {"Here": data}))


def test_stored_zone_rules_decide_the_points():
    assert stored_plan(rules()).first(0, DAY) == HOUR


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(rules(footer=b"\nABC-1"), id="no last line end", marks=pytest.mark.timeout(20)),
        pytest.param(rules(types=[(90_000, False)]), id="offset"),
        pytest.param(rules(footer=b"\nABC-24\n"), id="closing offset"),
        pytest.param(rules([(5, 1), (4, 0)], [(0, False), (60, False)]), id="order"),
        pytest.param(rules([(2**62, 1)], [(0, False), (60, False)]), id="range"),
        pytest.param(rules([(1, 0), (2, 1)], [(60, True), (120, True), (0, False)]), id="only summer times"),
    ],
)
def test_damaged_zone_rules_are_refused(data):
    with pytest.raises(ScheduleError, match="the rules of the zone Here are damaged"):
        stored_plan(data)


def test_the_rules_of_every_packaged_zone_are_accepted():
    assert {load_zone(name).name for name in zone_names()} == zone_names()
