"""Answers that are sent, keys that are used again, and watches that nothing has ended."""

import pytest

from stipt.errors import Conflict
from tests.support.cli import stipt
from tests.support.world import ANSWERS

NINE = "2026-03-02T09:00:00"


@pytest.mark.parametrize("answer", ["yes", None])
def test_an_answer_that_is_sent_is_taken_once_however_late_it_comes(world, answer):
    @world.story(NINE, beat="1h")
    async def _():
        watch = world.watch(signal=True, expires_in="1m", kind="approval")
        async with world.running():
            await world.sleep("2h")
        await world.sleep("30d")
        for _ in range(2):
            given = world.app.resolve(watch, answer=answer)
            assert (given.state, given.answer) == ("expired", answer)
            assert given.warnings[0].startswith("this answer is late")
        with pytest.raises(Conflict, match="already has a late answer"):
            world.app.resolve(watch, answer="no")
        assert world.events() == ["expired", "late_answer"]
        assert [each.finished for each in world.app.measure("approval").measurements] == [True]


def test_an_answer_does_not_replace_one_that_a_look_found_late(world):
    @world.story(NINE)
    async def _():
        watch = world.watch(expires_in="1m", linger="1h")
        async with world.running():
            await world.sleep("2m")
            ANSWERS["it"] = "found"
            await world.sleep("5m")
        with pytest.raises(Conflict):
            world.app.resolve(watch, answer="sent")
        assert world.app.show(watch).answer == "found"


def test_an_answer_after_a_deadline_that_no_runner_saw_is_late_and_its_giver_is_told(world):
    @world.story(NINE)
    async def _():
        watch = world.watch(signal=True, expires_in="1m")
        await world.sleep("6m")
        given = world.app.resolve(watch, answer="yes")
        assert given.late and given.warnings and "5m after the deadline" in given.reason


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"signal": True, "name": "pay 10"}, {"signal": True, "name": "pay 10,000"}),
        ({"signal": True, "name": "pay 10"}, {"signal": True, "name": None}),
        ({"signal": True}, {"run": "a signal"}),
        ({"run": "/srv/done"}, {"file": "/srv/done"}),
        ({"run": "job", "until": "done"}, {"run": "job", "until": "failed"}),
        ({"run": "job", "check": "./a"}, {"run": "job", "check": "./b"}),
        ({"http": "http://127.0.0.1:9"}, {"http": "http://127.0.0.1:9", "header": "Tenant: b"}),
    ],
)
def test_a_key_stands_for_one_request(world, first, second):
    @world.story(NINE)
    async def _():
        watch = world.watch(key="k", expires_in="1h", **first)
        world.app.resolve(watch, answer="yes")
        assert world.watch(key="k", expires_in="2h", every="1s", **first) == watch
        with pytest.raises(Conflict, match=r"waits for something else|has another name"):
            world.watch(key="k", expires_in="1h", **second)


def test_a_probe_s_name_is_only_a_label_and_its_folder_is_part_of_a_command(world, monkeypatch):
    @world.story(NINE)
    async def _():
        watch = world.watch(key="k", run="test -f done", name="one", expires_in="1h")
        assert world.watch(key="k", run="test -f done", name="two", expires_in="1h") == watch
        monkeypatch.chdir(world.folder.parent)
        with pytest.raises(Conflict):
            world.watch(key="k", run="test -f done", expires_in="1h")


def test_whoever_reads_a_watch_that_should_have_ended_sees_that_it_is_overdue(world):
    watches = []

    @world.story(NINE)
    async def _():
        watches.append(world.watch(signal=True, expires_in="1m", reply_to=["inbox:boss"]))
        assert world.app.show(watches[0]).warnings == []
        await world.sleep("11m")
        assert world.app.show(watches[0]).warnings == [
            "overdue: the deadline passed 10m ago, and nothing is looking"
        ]

    ledger = ("--database", world.database)
    assert "waiting (overdue, unserved)" in stipt("show", watches[0], *ledger).out
    assert "overdue" in stipt("watches", *ledger).out
    assert "overdue" not in stipt("inbox", "other", *ledger).err
    assert f"`stipt wait {watches[0]} --database " in stipt("inbox", "boss", *ledger).err
    assert stipt("wait", watches[0], "--json", *ledger).json["state"] == "expired"
