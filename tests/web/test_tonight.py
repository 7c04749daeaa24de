"""The chains on their time axis, in headless Chromium."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from stipt import Schedule
from tests.support.dashboard import form_of, post, post_at_once
from tests.support.served import CONFIG, TOKENS, serve
from tests.support.servers import eventually

DESTINATIONS = """
[destinations.loader]
run = "test -e quick || sleep 600"
[destinations.reporter]
run = "echo done >> reports"
"""

pytestmark = pytest.mark.slow


@pytest.fixture
def night(tmp_path):
    with serve(tmp_path, CONFIG + DESTINATIONS) as server:
        soon = Schedule.at((datetime.now(UTC) + timedelta(seconds=4)).replace(microsecond=0), tz="UTC")
        server.app.put_job("load", soon, to=["loader"], wait_for={"signal": True}, wait_until="1h")
        server.app.put_job("report", after=["load"], to=["reporter"], finish_by="2h")
        eventually(lambda: server.app.logs("load") and server.app.logs("report"))
        yield server


def press(page, step, label, confirm=None):
    row = page.locator(".steps li", has=page.get_by_role("link", name=step))
    row.get_by_role("button", name=label).click()
    page.locator(".question-form").get_by_role("button", name=confirm or label).click()


def test_a_chain_is_released_killed_and_run_again_from_its_picture(page, night):
    page.goto(f"{night.url}/?token={TOKENS['boss']}")
    expect(page.locator("#tonight")).to_contain_text("Under way report")
    page.get_by_role("link", name="on a time axis").click()
    page.get_by_label("A job of the chain").fill("load")
    page.get_by_role("button", name="Show", exact=True).click()
    expect(page.locator(".holds")).to_contain_text("the rest waits for this")
    expect(page.locator(".holds .lead a")).to_have_text("load")
    assert page.locator(".steps .bar-due").count() == 1
    press(page, "load", "Release")
    expect(page.locator(".holds .bar-running")).to_be_visible()
    press(page, "load", "Kill")
    expect(page.locator(".night h2")).to_contain_text("Held up")
    expect(page.locator(".holds .bar-failed")).to_be_visible()
    assert "It goes no further until somebody acts" in page.locator(".night").inner_text()
    night.app.trigger("noisy")
    eventually(lambda: night.app.logs("noisy")[0].state == "failed")
    problems = night.call("boss", "GET", "/").text.partition('class="problems"')[2]
    assert problems.index("it holds up") < problems.index("noisy")
    asked = night.call("boss", "GET", "/do/trigger?subject=load&at=2026-01-05T05:00:00%2B01:00").text
    assert "Run load for Mon 5 Jan 2026 05:00" in asked and "after it: report" in asked
    (night.folder / "quick").touch()
    press(page, "load", "Run again, with what follows", "Trigger")
    eventually(lambda: night.app.logs("load")[0].origin == "manual")
    if night.app.logs("load")[0].state == "waiting":
        press(page, "load", "Release")
    expect(page.locator(".night h2")).to_contain_text("Done")
    expect(page.locator(".night")).to_contain_text("before its deadline")
    assert (night.folder / "reports").read_text() == "done\n"


def test_a_check_in_job_that_holds_up_its_chain_is_marked_done_once(night):
    soon = Schedule.at((datetime.now(UTC) + timedelta(seconds=3)).replace(microsecond=0), tz="UTC")
    night.app.put_job("backup", soon, checkin=True, finish_by="1h")
    night.app.put_job("copy", after=["backup"], to=["team"])
    eventually(lambda: night.app.logs("backup") and night.app.logs("copy"))
    night.app.checkin("backup", fail=True)
    form = form_of(night, "/tonight?q=backup", "checkin") | {"sure": "yes"}
    assert sum("is recorded as done" in each for each in post_at_once(night, "checkin", form, 4)) == 1
    eventually(lambda: night.app.logs("copy")[0].state == "delivered")
    assert [each.state for each in night.app.logs("backup")] == ["delivered"]


def test_a_stale_run_again_does_not_repeat_what_somebody_has_mended(night):
    night.app.release("load")
    eventually(lambda: night.app.logs("load")[0].state == "sending")
    (killed,) = night.app.kill("load")
    eventually(lambda: night.app.logs("load")[0].state == "failed")
    form = form_of(night, "/tonight?q=load", "trigger") | {"sure": "yes"}
    (night.folder / "quick").touch()
    night.app.resend(killed.key)
    assert "has already resent it" in post(night, "trigger", form).text
    assert len(night.app.logs("load")) == 1


def test_a_viewer_sees_the_chain_without_buttons_and_a_requester_does_not_see_it(page, night):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{night.url}/?token={TOKENS['vic']}")
    page.goto(f"{night.url}/tonight?q=load")
    expect(page.locator(".steps li")).to_have_count(2)
    assert page.locator(".night button").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert night.call("ann", "GET", "/tonight").status_code == 403


def test_what_is_asked_of_the_page_is_answered_or_refused_in_words(night):
    def ask(**query):
        return night.call("boss", "GET", "/tonight", params=query)

    assert "No chain here" in ask(q=night.markup).text and night.markup not in ask(q=night.markup).text
    assert "report" in ask(q="LOA").text
    assert {ask(on=day).status_code for day in ("0001-01-01", "1970-01-01", "9999-12-31")} <= {200, 422}
    assert "not a date" in ask(on="soon").text
    assert ask(offset=10**30).status_code == 200
