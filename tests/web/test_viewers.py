"""A viewer reads what an admin reads, changes nothing, and sees no key."""

import json
import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from stipt import App, StiptError
from tests.mcp.test_tools import connect
from tests.support.browser import run_beside_it
from tests.support.served import CONFIG, serve
from tests.support.servers import eventually

OWN_KEY = "a-key-from-the-config"
JOBS = f"""
[jobs.backup]
cron = "0 0 1 1 *"
tz = "UTC"
checkin = true
[jobs.mirror]
cron = "0 0 1 1 *"
tz = "UTC"
checkin = "{OWN_KEY}"
[jobs.leaky]
cron = "0 0 1 1 *"
tz = "UTC"
run = "cat leak; exit 1"
"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("served"), CONFIG + JOBS) as server:
        yield server


@pytest.fixture(scope="module")
def leak(served):
    """Every kind of key, copied to each place that takes text. Gives the keys, and the places."""
    app = served.app
    called = served.watch("ann", callback=True).json()
    urls = [
        called["callback_url"],
        served.ask_a_person()[1],
        *(job.ping_url for job in app.jobs() if job.checkin),
    ]
    feed = re.search(r'"([^"]*calendar\.ics\?key=(\w+))"', served.call("boss", "GET", "/jobs/pay").text)
    keys = [url.rpartition("/")[2] for url in urls]
    text = " ".join(["marker", *urls, *keys, feed[1], quote(f"{urls[0]} {keys[1]}", safe=""), urls[0][:-2]])
    (served.folder / "leak").write_text(text)
    (fired,) = app.trigger("leaky", reason=text)
    eventually(lambda: app.logs(fired.key)[0].state == "failed")
    asked = app.watch(
        requester="ann", ask="inbox:vic", question=text, data={keys[0]: [text]}, expires_in="1h"
    )
    reminder = app.remind(text, requester="ann", delay="1h")
    names = {"name": "leaky", "key": fired.key, "id": asked.id, "when": fired.scheduled_at.isoformat()}
    return [*(key[:-2] for key in keys), feed[2]], names | {"called": called["id"], "reminder": reminder.id}


def test_it_reads_every_route_and_page_that_an_admin_does_less_the_keys(served, leak):
    keys, names = leak
    routes = served.call("vic", "GET", "/openapi.json").json()["paths"]
    paths = [
        path.replace("reminders/{id}", "reminders/{reminder}") for path in routes if "get" in routes[path]
    ]
    paths += ["/", "/jobs/backup", "/jobs/{name}", "/jobs/{name}/why", "/watches", "/watches/{id}"]
    seen_by_admin, marked = "", 0
    for path in [*paths, "/api/v1/watches/{called}"]:
        asked = {"when": names["when"], "for": "1ms"}
        admin, viewer = (
            served.call(who, "GET", path.format(**names), params=asked) for who in ("boss", "vic")
        )
        assert viewer.status_code == admin.status_code == 200, path
        assert [key for key in keys if key in viewer.text] == [], path
        assert "marker" in viewer.text or "marker" not in admin.text, path
        seen_by_admin, marked = seen_by_admin + admin.text, marked + ("marker" in viewer.text)
    assert all(key in seen_by_admin for key in keys) and marked >= 9
    assert viewer.json() == admin.json() | {"callback_url": None}
    admin, viewer = (served.call(who, "GET", "jobs/backup").json() for who in ("boss", "vic"))
    assert viewer == admin | {"ping_url": None} != admin


def test_its_tools_show_no_key(served, leak):
    keys, names = leak

    async def story():
        async with connect(served, "http", "vic") as client:
            why = await client.call_tool("why", {"job": "leaky", "when": names["when"]})
            shown = await client.call_tool("show", {"id": names["called"]})
            return [why, await client.call_tool("watches"), await client.call_tool("inbox")], shown

    results, shown = run_beside_it(story())
    for text in (result.model_dump_json() for result in results):
        assert "marker" in text and [key for key in keys if key in text] == []
    assert json.loads(shown.content[0].text)["callback_url"] is None


def test_whatever_is_not_a_read_is_refused_before_it_is_routed(served):
    for method in ("POST", "PUT", "PATCH", "DELETE"):
        for path in ("/api/v1/a/route/of/tomorrow", "/do/pause"):
            refused = served.call("vic", method, path, data={"subject": "pay"})
            assert refused.status_code == 403 and "only reads" in refused.text


def test_its_pages_have_no_buttons(served, leak, page):
    _, names = leak
    page.goto(served.url)
    page.get_by_label("Token").fill(served.tokens["vic"])
    page.get_by_role("button").click()
    expect(page.locator("h1")).to_contain_text("attention")
    for path in ("/", "/jobs/leaky", "/jobs/backup", "/inbox", f"/watches/{names['id']}"):
        assert page.goto(served.url + path).ok
        assert "/do/" in served.call("boss", "GET", path).text
        assert page.locator("main").locator("[method=post], details, a[href*='.ics']").count() == 0


def test_a_token_is_not_both(tmp_path):
    (tmp_path / "stipt.toml").write_text('[tokens]\nx = { token = "t", admin = true, viewer = true }')
    with pytest.raises(StiptError, match="cannot be both"):
        App.from_file(tmp_path / "stipt.toml")
