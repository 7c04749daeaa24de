"""What the history holds of calls and of acts, and how it is told."""

import csv
import io
import json
from pathlib import Path

import pytest

from stipt import App, Schedule, StiptError
from stipt.app.base import context_of
from stipt.services import history
from tests.support.cli import stipt
from tests.support.history import KEY, against, tampering

PAY = """
[jobs.pay]
cron = "0 9 1 1 *"
tz = "Europe/Amsterdam"
run = "if [ -e mended ]; then echo paid; else echo no funds; exit 2; fi"
[destinations.auditor]
file = "seals.jsonl"
[seal]
signing_key = "${SEAL_KEY}"
to = ["auditor"]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, database):
    monkeypatch.chdir(tmp_path)
    for name, value in (("LOGNAME", "ann"), ("SEAL_KEY", KEY.text), ("STIPT_DATABASE", database)):
        monkeypatch.setenv(name, value)
    Path("stipt.toml").write_text(PAY)


def events(*arguments):
    return stipt("history", *arguments, "--json").json["events"]


def test_a_resend_hides_neither_the_failure_nor_who_asked_for_it():
    key = stipt("trigger", "pay", "--json").json["deliveries"][0]["key"]
    stipt("run", "--once")
    (failed,) = stipt("logs", key, "--json").json["deliveries"]
    Path("mended").touch()
    stipt("resend", key, "--reason", "funds are in")
    stipt("run", "--once")
    (delivered,) = stipt("logs", key, "--json").json["deliveries"]
    calls = delivered["calls"]
    assert [(each["outcome"], each["exit_code"], each["output"]) for each in calls] == [
        ("failed", 2, "no funds\n"),
        ("delivered", 0, "paid\n"),
    ]
    assert (
        delivered["lateness_ms"] == failed["lateness_ms"]
        and delivered["started_at"] == calls[0]["started_at"]
    )
    (row,) = stipt("audit", "--json").json["rows"]
    assert row["calls"] == [
        {name: call[name] for name in ("started_at", "finished_at", "outcome", "exit_code")} for call in calls
    ]
    assert [(each["event"], each["actor"]) for each in events(key)] == [
        *(("triggered", "ann"), ("started", None), ("failed", None)),
        *(("resent", "ann"), ("started", None), ("delivered", None)),
    ]
    told = stipt("logs", "pay").out
    places = [
        told.index(words) for words in ("failed  exit code 2", "no funds", "by ann: funds are in", "paid")
    ]
    assert places == sorted(places)
    assert "resent  by ann: funds are in" in stipt("why", "pay", delivered["scheduled_at"]).out


def test_every_command_that_changes_something_records_its_actor_and_reason():
    def do(*command):
        found = stipt(*command, "--reason", f"for {command[0]}", "--json")
        assert found.code == 0, found.err
        return found.json

    do("pause", "pay"), do("resume", "pay")
    key = do("trigger", "pay")["deliveries"][0]["key"]
    do("backfill", "pay", "--from", "2025-01-01", "--to", "2025-01-02")
    stipt("run", "--once")
    do("dismiss", key), do("resend", key), do("test", "auditor"), do("measure", "--kind", "k", "--took", "1s")
    one, other = (do("watch", "--signal", "--expires-in", "1h", "--requester", "bob")["id"] for _ in range(2))
    do("extend", one, "--expires-in", "2h"), do("resolve", one)
    assert do("cancel", other)["reason"] == "cancelled by ann: for cancel"
    do("ack", stipt("inbox", "bob", "--json").json["reports"][0]["id"])
    do("seal"), do("prune", "--before", "2020-01-01"), do("move", "--to", "moved.db")
    acts = {
        (each["reason"], each["event"]) for each in events("--database", "moved.db") if each["actor"] == "ann"
    }
    named = """pause paused, resume resumed, trigger triggered, backfill backfilled, dismiss dismissed,
        resend resent, test tested, measure measured, watch created, extend extended, resolve completed,
        cancel cancelled, ack acknowledged, seal sealed, prune pruned, move moved"""
    assert {(f"for {command}", event) for command, event in map(str.split, named.split(","))} <= acts


def test_python_records_them_too_and_what_changes_nothing_is_no_event():
    with App.from_file() as app:
        app.put_job("extra", Schedule.cron("0 9 * * *", tz="UTC"), to="auditor", reason="a new customer")
        for _ in range(2):
            app.pause("extra", reason="  ")
        app.remove_job("extra", reason="she left")
        assert [
            (each.event, each.actor, each.reason) for each in app.history("extra") if each.about == "revision"
        ] == [
            ("published", "ann", "a new customer"),
            ("superseded", "ann", None),
            ("paused", "ann", None),
            ("removed", "ann", "she left"),
        ]
        first, second, *_ = app.history()
        assert app.history(after=first.number, limit=1) == [second]
        assert app.history(end=first.at) == [] != app.history(start=first.at)
        assert tampering(app) == []


def test_a_reason_stays_text_holds_no_secret_and_is_refused_if_too_long():
    reason = f'=HYPERLINK("x")\n\x1b[31m, {KEY.text} {KEY.text[-44:]} \0'
    with App.from_file() as app:
        with pytest.raises(StiptError, match="longer than 1,000"):
            app.pause("pay", reason="x" * 1001)
        assert app.history() == []
        app.pause("pay", reason=reason)
    kept = '=HYPERLINK("x")\n\x1b[31m, *** *** \ufffd'
    assert events("pay")[-1]["reason"] == kept
    rows = list(csv.DictReader(io.StringIO(stipt("history", "--csv").out)))
    assert rows[-1]["reason"] == f"'{kept}" and json.loads(rows[-1]["facts"])["paused"]
    assert len(stipt("history").out.splitlines()) == len(rows) and "\x1b" not in stipt("history").out


def test_empty_looks_are_no_events():
    third_time = "echo >> looks; test $(wc -l < looks) -ge 3"
    watch = ("--run", third_time, "--every", "10ms", "--expires-in", "1m")
    ended = stipt("watch", *watch, "--wait", "--json").json
    assert ended["looks"] == 3
    assert [each["event"] for each in events(ended["id"])] == ["created", "completed"]


def test_an_unknown_subject_is_an_error_with_a_hint():
    code, out, err = stipt("history", "pya", "--json")
    assert (code, out) == (1, "") and "did you mean `pay`" in err


def test_seal_prints_the_checkpoint_and_sends_it_without_a_runner_and_nothing_else():
    key = stipt("trigger", "pay", "--json").json["deliveries"][0]["key"]
    code, out, err = stipt("seal")
    (message,) = map(json.loads, Path("seals.jsonl").read_text().splitlines())
    assert (code, message) == (0, {"type": "seal", "key": message["key"], "text": out}) and "delivered" in err
    with App.from_file() as app:
        assert against(app, out) == [] and app.logs(key)[0].state == "pending"


def test_a_seal_that_is_not_taken_says_so_and_is_left_to_the_runner():
    Path("stipt.toml").write_text(PAY.replace('file = "seals.jsonl"', 'run = "exit 1"'))
    code, out, err = stipt("seal")
    assert code == 1 and out.startswith("stipt/stipt/") and "stipt resend s_" in err


@pytest.mark.parametrize("command", [["check"], ["run", "--once"], ["seal"]])
def test_a_damaged_signing_key_is_refused_and_not_shown(monkeypatch, command):
    monkeypatch.setenv("SEAL_KEY", KEY.text[:-2])
    code, out, err = stipt(*command)
    assert code == 1 and "seal.signing_key" in out + err and KEY.text[-30:-5] not in out + err


def test_a_new_pair_of_keys_seals_a_program_s_history(database):
    keys, received = stipt("keygen", "shop.example").json, []
    with App("shop", database=database, seal={"signing_key": keys["signing_key"], "to": "vault"}) as app:
        app.destination("vault")(received.append)
        Path("seal.txt").write_text(app.seal().text)
        assert [(each.type, each.text) for each in received] == [("seal", Path("seal.txt").read_text())]
        assert app.audit(seal="seal.txt", verifier_key=keys["verifier_key"]).ok


def test_a_reader_that_stops_early_leaves_no_cursor_to_be_closed_later(caplog):
    with App.from_file("stipt.toml") as app:
        app.pause("pay"), app.resume("pay")
        with history.events(context_of(app), None, None, None) as found:
            next(found)
    del found
    assert caplog.text == ""
