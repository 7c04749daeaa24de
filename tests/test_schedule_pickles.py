import copy
import inspect
import os
import pickle
import pickletools
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from stipt import Schedule, StiptError
from stipt.timeline.zones import load_zone

WINDOW = date(2027, 1, 1), date(2028, 2, 1)
FAIRS = """
premise Fairs {
  tz: "Europe/Amsterdam"
  fairs = external(kind: dates, labels: [Spring, Autumn], source: "file:fairs.csv")
}
@Fairs
fairs
"""
MAKERS = {
    "cron": lambda: Schedule.cron("30 2 * * sun", tz="Europe/Amsterdam"),
    "rrule": lambda: Schedule.rrule("DTSTART;TZID=America/New_York:20270104T090000\nRRULE:FREQ=WEEKLY"),
    "kairos": lambda: Schedule.kairos("monthEnd |> at(T09:00)", tz="Europe/Amsterdam"),
    "calendar": lambda: Schedule.kairos(
        "bizDay", tz="Asia/Tokyo", calendar=["holidays:JP", "file:fairs.csv"]
    ),
    "table": lambda: Schedule.kairos(FAIRS),
}


@pytest.fixture(autouse=True)
def fairs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "fairs.csv"
    path.write_text("date,name\n2027-04-01,Spring\n2027-10-01,Autumn\n")
    return path


@pytest.fixture(params=MAKERS)
def schedule(request):
    return MAKERS[request.param]()


def facts(points):
    notes = [(each.start.isoformat(), each.end.isoformat(), each.source) for each in points.annotations]
    return [each.isoformat() for each in points], points.labels, notes, list(map(tuple, points.coverage))


def elsewhere(folder, value, expression):
    """The expression, in a process whose tzdata has one zone: an Amsterdam with the rules of Tokyo."""
    zones = folder / "tzdata/zoneinfo/Europe"
    zones.mkdir(parents=True)
    (zones / "Amsterdam").write_bytes(load_zone("Asia/Tokyo").rules)
    (folder / "tzdata/zones").write_text("Europe/Amsterdam\n")
    (folder / "tzdata/__init__.py").touch()
    program = f"""
import pickle, sys
sys.modules.update(holidays=None, aiohttp=None)
{inspect.getsource(facts)}
WINDOW, value = pickle.load(sys.stdin.buffer)
pickle.dump({expression}, sys.stdout.buffer)
"""
    child = subprocess.run(
        [sys.executable, "-c", program],
        input=pickle.dumps((WINDOW, value)),
        capture_output=True,
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder), "TZ": "Pacific/Apia"},
    )
    assert child.returncode == 0, child.stderr.decode()
    return pickle.loads(child.stdout)


def test_pickles_give_the_same_in_a_process_without_the_tables_or_the_zones(tmp_path, fairs):
    schedules = [make() for make in MAKERS.values()]
    slices = [each.between(*WINDOW)[::-2] for each in schedules]
    fairs.unlink()
    whole, sliced, back = elsewhere(
        tmp_path,
        (schedules, slices),
        "([(s.fingerprint, facts(s.between(*WINDOW))) for s in value[0]], [*map(facts, value[1])], value)",
    )
    assert whole == [(each.fingerprint, facts(each.between(*WINDOW))) for each in schedules]
    assert sliced == [facts(each) for each in slices]
    assert sliced[-1][1] == ["Autumn"]
    assert back == (schedules, slices)


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))]
)
def test_a_duplicate_is_equal_and_as_immutable(schedule, duplicate):
    twin = duplicate(schedule)
    assert (twin, hash(twin), repr(twin)) == (schedule, hash(schedule), repr(schedule))
    for points in (schedule.between(*WINDOW), schedule.between(WINDOW[0], WINDOW[0])):
        assert facts(duplicate(points)) == facts(points)
        assert not duplicate(points).epoch_ms.flags.writeable


def test_a_pickle_names_no_class_but_the_public_one(schedule):
    points = schedule.between(*WINDOW)
    facts(points)  # What this caches must stay out too.
    for value in (schedule, points):
        operations = pickletools.genops(pickle.dumps(value, protocol=3))
        named = [argument for operation, argument, _ in operations if operation.name == "GLOBAL"]
        assert named == [f"stipt.schedule {type(value).__name__}"]


def test_a_pickle_that_was_kept_still_loads():
    schedule, points = pickle.loads(Path(__file__).with_name("schedule.pickle").read_bytes())
    assert schedule.fingerprint == "38b9b79169c812ad6ff143d0f6c1f352820cbfaeaf9349564561bd2d20df1a95"
    expected = ["2027-04-01T00:00:00+02:00", "2027-10-01T00:00:00+02:00"]
    assert facts(schedule.between(*WINDOW))[:2] == facts(points)[:2] == (expected, ["Spring", "Autumn"])


def test_a_pickle_that_was_altered_is_refused():
    with pytest.raises(StiptError, match="does not match its fingerprint"):
        pickle.loads(pickle.dumps(MAKERS["cron"]()).replace(b"30 2 * *", b"30 3 * *"))


class Named(Schedule):
    pass


@pytest.mark.parametrize("duplicate", [copy.copy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_subclass_keeps_its_type_and_its_attributes(duplicate):
    daily = Named.cron("@daily", tz="UTC")
    daily.name = "backup"
    twin = duplicate(daily)
    assert (type(twin), twin.name, twin) == (Named, "backup", daily)


@pytest.mark.parametrize("kind", ["cron", "rrule", "kairos"])
def test_a_repr_that_is_a_call_makes_an_equal_schedule(kind):
    assert eval(repr(MAKERS[kind]())) == MAKERS[kind]()


def test_a_repr_names_the_calendar_and_the_tables():
    days, table = MAKERS["calendar"](), MAKERS["table"]()
    assert repr(days) == (
        "<Schedule kairos 'bizDay' tz='Asia/Tokyo' calendar='holidays:JP, file:fairs.csv'"
        f" fingerprint={days.fingerprint[:12]}>"
    )
    assert repr(table).endswith(f"tables='Fairs.fairs' fingerprint={table.fingerprint[:12]}>")


def test_the_repr_of_a_long_text_is_short_and_still_tells_schedules_apart():
    one, other = (Schedule.kairos("everyDay" + " " * 100_000 + end, tz="UTC") for end in ("", "| monthEnd"))
    assert len(repr(one)) < 200
    assert "…" in repr(one)
    assert repr(one) != repr(other)


def test_a_repr_is_no_call_where_that_would_read_other_zone_rules(tmp_path):
    shown = elsewhere(tmp_path, [MAKERS["cron"](), MAKERS["rrule"]()], "[*map(repr, value)]")
    assert [each.split()[:2] for each in shown] == [["<Schedule", "cron"], ["<Schedule", "rrule"]]
