import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from stipt.app.limits import Limits, Shares
from stipt.errors import LimitReached
from tests.support.servers import eventually


def test_a_watch_is_made_waited_for_read_and_acknowledged(served):
    asked = {"probe": "done", "params": {"name": "a"}, "key": "a", "reply_to": ["inbox:bob"]}
    made = served.watch("ann", **asked)
    watch = made.json()["id"]
    assert (made.status_code, made.json()["requester"], made.json()["served"]) == (201, "ann", True)
    assert served.watch("ann", **asked).json()["id"] == watch
    assert served.call("ann", "GET", f"watches/{watch}/wait?for=50ms").json()["state"] == "waiting"
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(served.call, "ann", "GET", f"watches/{watch}/wait")
        (served.folder / "a.new").write_text("42 rows")
        (served.folder / "a.new").rename(served.folder / "a.done")
        assert waiting.result().json()["answer"] == "42 rows"
    for who in ("ann", "bob"):
        (report,) = (
            r for r in served.call(who, "GET", "inbox").json()["reports"] if r["watch"]["id"] == watch
        )
        assert served.call(who, "POST", "inbox/ack", json={"ids": [report["id"]]}).status_code == 200
        assert watch not in served.call(who, "GET", "inbox").text


def test_lists_are_paged(served):
    ids = [served.watch("boss", signal=True, requester="pager").json()["id"] for _ in range(3)]
    first = served.call("boss", "GET", "watches?requester=pager&limit=2").json()
    second = served.call("boss", "GET", f"watches?requester=pager&limit=2&after={first['next']}").json()
    assert ([each["id"] for each in first["watches"] + second["watches"]], second["next"]) == (
        ids[::-1],
        None,
    )
    assert served.call("boss", "GET", "jobs?limit=1").json()["next"] == "noisy"
    page = served.call("boss", "GET", "audit?job=pay&from=2090-01-01&to=2091-01-01&offset=10&limit=5").json()
    assert (page["summary"], len(page["rows"]), page["next"]) == ({"future": 12}, 2, None)


def test_the_caller_s_own_deadline_bounds_its_watch(served):
    asked = {"signal": True, "expires_on": "now |> shift(9, unit: year)"}
    limit = served.watch("ann", signal=True).json()["expires_at"]
    made = served.call("ann", "POST", "watches", json=asked, headers={"Stipt-Deadline": limit}).json()
    assert (made["expires_at"], made["deadline_basis"]) == (limit, "inherited")


@pytest.mark.parametrize("who", [None, "wrong", ""])
def test_without_a_valid_token_only_healthz_answers(served, who):
    for path in (
        "watches",
        "inbox",
        "jobs",
        "/metrics",
        "/openapi.json",
        "/mcp",
        "/",
        "jobs/pay/calendar.ics?key=x",
    ):
        refused = served.call(who, "GET", path)
        assert refused.status_code == 401 and "shop" not in refused.text
    assert served.call(who, "GET", "/healthz").json() == {"ok": True}


def test_a_requester_reaches_nothing_of_another_s_nor_any_job(served):
    watch = served.watch("ann", signal=True).json()["id"]
    for method, path in (("GET", ""), ("GET", "/wait"), ("POST", "/cancel"), ("POST", "/resolve")):
        assert served.call("bob", method, f"watches/{watch}{path}").status_code == 404
    assert served.call("bob", "POST", f"watches/{watch}/extend", json={"expires_in": "2h"}).status_code == 404
    assert watch not in served.call("bob", "GET", "watches").text
    served.call("ann", "POST", f"watches/{watch}/cancel")
    assert served.call("bob", "POST", f"inbox/{served.app.inbox('ann')[-1].id}/ack").status_code == 404
    for path in ("inbox?requester=ann", "watches?requester=ann", "jobs", "audit", "/metrics", "/jobs"):
        assert served.call("bob", "GET", path).status_code == 403
    assert served.watch("bob", signal=True, requester="ann").status_code == 403
    assert served.call("bob", "POST", "preview", json={"job": "pay"}).status_code == 403


@pytest.mark.parametrize("who", ["ann", "boss"])
def test_a_remote_caller_brings_no_command_file_url_or_destination(served, receiver, who):
    (served.folder / "days.csv").write_text("2031-05-06\n")
    own_table = 'premise P {{ tz: "UTC"\nt = external(kind: dates, source: "{}") }}\n@P\nt'
    sources = [own_table.format(source) for source in ("file:days.csv", f"{receiver.url}/days.csv")]
    for fields in (
        {"run": "touch owned"},
        {"file": "stipt.toml"},
        {"http": receiver.url},
        {"python": "os:getcwd"},
        {"probe": "done", "params": {"name": "a"}, "check": "touch owned"},
        {"probe": "done", "params": {"name": "a; touch owned #"}},
        {"probe": "done", "params": {"name": "../a"}},
        {"signal": True, "reply_to": ["private"]},
        {"signal": True, "expires_in": None, "expires_on": "bizDay", "calendar": "file:days.csv"},
        *({"signal": True, "expires_in": None, "expires_on": source} for source in sources),
    ):
        refused = served.watch(who, **fields)
        assert refused.status_code in (403, 422), fields
        assert refused.headers["content-type"] == "application/problem+json" and refused.json()["detail"]
    assert {
        served.call(who, "POST", "preview", json={"expression": each}).status_code for each in sources
    } == {422}
    assert not receiver.requests and not (served.folder / "owned").exists()
    assert served.watch(who, signal=True, reply_to=["team"]).status_code == 201


@pytest.mark.parametrize(
    "header", [{"Host": "evil.example"}, {"Origin": "https://evil.example"}, {"Sec-Fetch-Site": "cross-site"}]
)
def test_cross_site_and_wrong_host_requests_are_refused(served, header):
    assert served.call("boss", "POST", "jobs/pay/pause", headers=header).status_code == 403


def test_limits_on_bodies_previews_and_rates(served):
    assert served.watch("ann", signal=True, name="x" * 300_000).status_code == 413
    year = {
        "expression": "everyInstant |> strideBy(1s, from: 2020-01-01)",
        "from": "2026-01-01",
        "to": "2027-01-01",
    }
    assert "more than 10,000" in served.call("ann", "POST", "preview", json=year).json()["detail"]
    daily = {"cron": "0 9 * * *", "tz": "UTC", "from": "2026-01-01", "n": 1}
    assert served.call("ann", "POST", "preview", json=daily).json()["results"][0]["dates"] == [
        "2026-01-01T09:00"
    ]
    shares = Shares(Limits(rate=1, burst=3))
    with pytest.raises(LimitReached):
        for _ in range(4):
            with shares.request("ann", now=0):
                pass


def test_jobs_controls_feed_and_metrics(served):
    assert served.call("boss", "POST", "jobs/pay/pause").json()["state"] == "paused"
    assert served.call("boss", "POST", "jobs/pay/resume").json()["state"] == "active"
    assert served.call("boss", "GET", "jobs/pay/calendar.ics").text.count("BEGIN:VEVENT") in (12, 13)
    key = served.call("boss", "POST", "jobs/noisy/trigger").json()["deliveries"][0]["key"]
    eventually(lambda: served.app.logs(key)[0].state == "failed")
    metrics, logs = (served.call("boss", "GET", path).text for path in ("/metrics", "jobs/noisy/logs"))
    assert all(
        line in metrics
        for line in ("stipt_ok 0.0", 'stipt_deliveries{state="failed"} 1.0', "stipt_runway_days{")
    )
    assert "owned" in logs and not any(secret in logs for secret in served.secrets)
    assert served.call("boss", "POST", f"deliveries/{key}/dismiss").json() == {"dismissed": 1}


@pytest.mark.slow
def test_healthz_fails_while_the_loops_cannot_work(bare):
    with closing(sqlite3.connect(bare.folder / "stipt.db", isolation_level=None)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        eventually(lambda: bare.call(None, "GET", "/healthz").status_code == 503)
    eventually(lambda: bare.call(None, "GET", "/healthz").status_code == 200)
    bare.process.terminate()
    assert bare.process.wait() == 0


def test_schemathesis_finds_no_server_error(served):
    (served.folder / "schemathesis.toml").write_text('[parameters]\n"query.for" = "1ms"')
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{served.url}/openapi.json"]
    command += [
        "--header",
        f"Authorization: Bearer {served.tokens['boss']}",
        "--checks",
        "not_a_server_error",
    ]
    command += ["--seed", "1", "--max-examples", "15", "--phases", "fuzzing", "--generation-database", "none"]
    done = subprocess.run(command, cwd=served.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:]


def test_an_act_is_recorded_under_the_name_of_its_token_with_its_reason(served):
    watch = served.watch("ann", signal=True, reason="a release").json()["id"]
    assert (
        served.call("ann", "POST", f"watches/{watch}/cancel", json={"reason": "x" * 1001}).status_code == 422
    )
    served.call("boss", "POST", f"watches/{watch}/cancel", content='{"reason": "called off"}')
    page = served.call("boss", "GET", f"history?subject={watch}&limit=1").json()
    rest = served.call("boss", "GET", f"history?subject={watch}&after={page['next']}").json()
    assert [(each["event"], each["actor"], each["reason"]) for each in page["events"] + rest["events"]] == [
        ("created", "ann", "a release"),
        ("cancelled", "boss", "called off"),
    ]
    assert served.call("ann", "GET", "history").status_code == 403
    served.call("boss", "POST", "jobs/pay/pause", json={"reason": "a strike"})
    assert served.call("boss", "POST", "jobs/pay/resume", content="no JSON").status_code == 200
    acts = [(each.event, each.actor, each.reason) for each in served.app.history("pay")]
    assert ("paused", "boss", "a strike") in acts and acts[-1] == ("resumed", "boss", None)


def test_an_admin_runs_a_past_point_again_and_releases_a_gate(served):
    asked = {"at": "2026-01-01", "downstream": True, "reason": "again"}
    _, held = served.call("boss", "POST", "jobs/noisy/trigger", json=asked).json()["deliveries"]
    assert (held["job"], held["state"], held["message"]["date"]) == ("quiet", "waiting", "2026-01-01")
    assert served.call("boss", "POST", "jobs/noisy/trigger", json={"at": "2026-01-02"}).status_code == 422
    assert served.call("ann", "POST", f"deliveries/{held['key']}/release").status_code == 403
    assert served.call("boss", "POST", f"deliveries/{held['key']}/release").json()["state"] == "pending"
    assert served.call("boss", "POST", f"deliveries/{held['key']}/release").status_code == 409
    eventually(lambda: served.app.logs(held["key"])[0].state == "delivered")
    assert [each.actor for each in served.app.history(held["key"]) if each.event == "released"] == ["boss"]
    eventually(lambda: served.app.dismiss("noisy"))
