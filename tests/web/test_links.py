"""The page that answers a question, in a phone's browser, and callbacks."""

import pytest
from playwright.sync_api import expect

from tests.support.served import CONFIG, serve
from tests.support.servers import eventually


@pytest.fixture
def phone(page):
    page.set_viewport_size({"width": 360, "height": 640})
    return page


def test_a_person_answers_with_no_sign_in_and_all_stays_text(phone, served):
    question, choices = f"{served.markup}\n{'x' * 300}", ["yes", served.markup]
    watch, link = served.ask_a_person(question=question, choices=choices, data="private context")
    phone.goto(served.url + link)
    expect(phone.locator(".question")).to_have_text(question)
    expect(phone.locator(".due")).to_contain_text("left")
    assert phone.evaluate("document.documentElement.scrollWidth") <= 360
    assert "private context" not in phone.content()
    phone.get_by_label("Your name or a comment").fill("Kim")
    phone.get_by_role("button", name=served.markup).click()
    expect(phone.get_by_role("status")).to_contain_text(f"This question has been answered {served.markup}")
    assert phone.title() == "A question from ann" and phone.get_by_role("button").count() == 0
    answered, act = served.app.show(watch), served.app.history(watch)[-1]
    assert (answered.answer, answered.answered_by, act.reason) == (served.markup, "link:team", "Kim")


def test_a_page_that_was_open_says_that_the_question_has_been_withdrawn(phone, served):
    watch, link = served.ask_a_person()
    phone.goto(served.url + link)
    phone.get_by_label("Your answer").fill("go")
    served.app.cancel(watch, reason="a private reason")
    phone.get_by_role("button", name="Send the answer").click()
    expect(phone.get_by_role("alert")).to_contain_text("yours was not taken")
    expect(phone.get_by_role("status")).to_contain_text("withdrawn")
    assert "a private reason" not in phone.content()


def test_an_expired_question_says_so_and_takes_a_late_answer(phone, served):
    watch, link = served.ask_a_person(expires_in="2s")
    eventually(lambda: served.app.show(watch).state == "expired")
    phone.goto(served.url + link)
    expect(phone.get_by_role("status")).to_contain_text("has expired")
    phone.get_by_label("Your answer").fill("two\nlines")
    phone.get_by_role("button", name="Send a late answer").click()
    expect(phone.get_by_role("status")).to_contain_text("answered, after it had expired")
    assert served.app.show(watch).answer == "two\nlines"


def test_a_person_may_decline(phone, served):
    watch, link = served.ask_a_person()
    phone.goto(served.url + link)
    phone.get_by_role("button", name="I cannot answer this").click()
    expect(phone.get_by_role("status")).to_contain_text("declined")
    assert served.app.show(watch).state == "failed"


def test_a_link_preview_answers_nothing(served):
    watch, link = served.ask_a_person(choices=["yes"])
    called = served.watch("ann", callback=True).json()
    for path in (link, called["callback_url"].removeprefix(served.url)):
        for method in ("GET", "HEAD"):
            assert served.call(None, method, path, params={"answer": "yes"}).status_code == 200
    assert served.call(None, "POST", link, data={"answer": "no"}).status_code == 422
    assert {served.app.show(each).state for each in (watch, called["id"])} == {"waiting"}


@pytest.mark.parametrize(
    ("body", "answer"), [(b'{"ok": 1}', '{"ok": 1}'), (b"\xff\0", "\ufffd\ufffd"), (b"", "")], ids=repr
)
def test_any_body_resolves_a_callback_and_its_repeat_changes_nothing(served, body, answer):
    made = served.watch("ann", callback=True).json()
    path = made["callback_url"].removeprefix(served.url)
    for _ in range(2):
        assert served.call(None, "POST", path, content=body).json() == {"state": "completed", "late": False}
    assert served.call(None, "POST", path, content=b"another").status_code == 409
    assert served.app.show(made["id"]).answer == answer


@pytest.mark.slow
def test_a_link_is_on_the_public_url_and_outlives_a_restart_and_stays_out_of_the_log(tmp_path):
    config = 'public_url = "https://stipt.example/in"\n' + CONFIG
    with serve(tmp_path, config) as first:
        watch, url = first.ask_a_person()
    assert url.startswith("https://stipt.example/in/answer/")
    with serve(tmp_path, config) as second:
        path, browser = url.removeprefix("https://stipt.example/in"), {"Origin": "https://stipt.example"}
        assert second.call(None, "POST", path, data={"answer": "go"}, headers=browser).status_code == 303
        assert second.app.show(watch).answer == "go"
    assert url[-32:] not in (tmp_path / "run.log").read_text()
