from stipt.errors import ScheduleError
from stipt.plans.snapshot import Definition
from stipt.rules.reminders import Reminder, break_off, cancel, letter_of, next_due, next_point, take_turn
from tests.support.rules import Listed, at, cron, minutes

HOURLY = cron("0 * * * *")


def reminder(**fields):
    """Set at 08:30, and due at 09:00."""
    usual = {
        "id": "m_1",
        "requester": "agent",
        "text": "stand up",
        "data": None,
        "reply_to": '["chat", "inbox:agent"]',
        "unread_after": minutes(15),
        "language": "cron",
        "schedule": "0 * * * *",
        "tz": "UTC",
        "settings": None,
        "fingerprint": None,
        "meaning": "",
        "created_at": at("08:30"),
        "cursor": at("08:30"),
        "due_at": at("09:00"),
    }
    return Reminder(**usual | fields)


def test_a_reminder_on_time_says_its_text_and_no_more():
    before, after, text = take_turn(reminder(), HOURLY, at("09:00"))
    assert (before, text) == (reminder(), "Reminder for agent: stand up")
    assert (after.point, after.due_at, after.ended_at, after.late) == (at("09:00"), at("10:00"), None, False)
    assert not take_turn(reminder(), HOURLY, at("09:00:05")).after.late
    assert take_turn(reminder(), HOURLY, at("09:00:06")).after.late


def test_after_downtime_it_is_late_rather_than_missed_and_comes_once():
    _, after, text = take_turn(reminder(), HOURLY, at("2027-01-05T12:20"))
    assert text == "Reminder for agent: stand up\nIt was due 20m ago, at 2027-01-05T12:00:00+00:00."
    assert take_turn(after, HOURLY, at("2027-01-05T12:21")).text is None


def test_it_is_never_early_and_no_point_comes_twice():
    assert take_turn(reminder(), HOURLY, at("09:00") - 1).text is None
    after = take_turn(reminder(), HOURLY, at("09:00")).after
    for now in (at("08:59"), at("09:00"), at("09:00") + 1):
        assert take_turn(after, HOURLY, now) == (after, after, None)


def test_it_ends_with_its_last_point():
    _, after, text = take_turn(reminder(), Listed([at("09:00")]), at("09:01"))
    assert text and (after.due_at, after.ended_at) == (None, at("09:01"))


def test_a_point_that_new_data_has_taken_away_is_not_reported():
    _, after, text = take_turn(reminder(), Listed([at("11:00")]), at("09:00"))
    assert (text, after.due_at, after.ended_at) == (None, at("11:00"), None)
    assert take_turn(reminder(), Listed([]), at("09:00")).after.ended_at == at("09:00")


def test_two_reports_are_at_least_a_second_apart():
    close = Listed([at("09:00"), at("09:00") + 1])
    assert take_turn(reminder(), close, at("09:00")).after.due_at == at("09:00:01")


def test_a_point_past_the_calendar_says_so():
    plan = Listed([at("09:00")], uncovered=[at("09:00")])
    assert take_turn(reminder(), plan, at("09:00")).text.endswith("Its calendar does not cover this day.")


def test_a_schedule_that_fails_ends_it_aloud():
    _, after, text = break_off(reminder(), ScheduleError("too much work"), at("09:01"))
    assert (after.due_at, after.ended_at, after.point) == (None, at("09:01"), at("09:00"))
    assert text.endswith("This is the last, as its schedule fails: too much work")


def test_one_that_has_ended_is_not_cancelled():
    over = cancel(reminder(), "ann", at("08:40"))
    assert (over.due_at, over.ended_at, over.cancelled) == (None, at("08:40"), "ann")
    assert cancel(over, "bob", at("08:50")) == over


def test_a_report_takes_over_the_alert_of_the_one_that_it_replaces():
    first = letter_of(reminder(told_at=1), "text", None, at("09:00"))
    assert (first.to, first.read_by, first.alerted) == (("inbox:agent", "chat"), at("09:15"), False)
    second = letter_of(reminder(told_at=2), "text", (first.read_by, True), at("10:00"))
    assert (second.read_by, second.alerted) == (at("09:15"), True) and second.id != first.id
    assert letter_of(reminder(), "text", (None, False), at("10:00")).read_by == at("10:15")


def test_the_entry_that_it_should_have_is_its_next_point_from_the_cursor():
    now = at("12:00")
    assert next_due(reminder(due_at=None), HOURLY, now) == at("09:00")
    assert next_due(reminder(cursor=at("09:00") - 1, point=at("09:00") - 1), HOURLY, now) == at("09:00") + 999
    assert next_due(reminder(point=at("2036-01-01")), HOURLY, now) == at("09:00")


def test_one_with_no_point_left_keeps_its_turn_or_gets_one_now():
    assert next_due(reminder(), Listed([]), at("08:45")) == at("09:00")
    assert next_due(reminder(due_at=None), Listed([]), at("08:45")) == at("08:45")


def test_its_schedule_is_read_in_its_own_language_and_zone():
    assert reminder(tz="Asia/Tokyo").definition == Definition("cron", "0 * * * *", "Asia/Tokyo")


def test_a_point_just_after_the_cursor_is_reported():
    assert take_turn(reminder(cursor=at("09:00") - 1), HOURLY, at("09:00")).after.point == at("09:00")


def test_a_late_one_says_when_it_was_due_in_its_own_zone():
    text = take_turn(reminder(), Listed([at("09:00")], tz="Asia/Tokyo"), at("09:20")).text
    assert "2026-07-01T18:00:00+09:00" in text


def test_only_the_point_that_is_reported_can_be_past_the_calendar():
    plan = Listed([at("09:00"), at("09:00") + 1], uncovered=[at("09:00") + 1])
    assert "calendar" not in take_turn(reminder(), plan, at("09:00")).text


def test_it_ends_before_the_last_two_days_of_9999():
    daily = cron("0 0 * * *")
    assert next_point(daily, at("9999-12-28")) == at("9999-12-29")
    assert next_point(daily, at("9999-12-29")) is None


def test_breaking_off_is_a_turn_that_reports_all_up_to_now():
    before, after, _ = break_off(reminder(), ScheduleError("too much work"), at("09:01"))
    assert (before, after.cursor, after.told_at) == (reminder(), at("09:01"), at("09:01"))


def test_a_report_is_about_its_reminder_and_from_its_requester():
    letter = letter_of(reminder(), "stand up", None, at("09:00"))
    assert (letter.about, letter.sender, letter.event, letter.text) == (
        "m_1",
        "agent",
        "reminder",
        "stand up",
    )


def test_a_new_report_does_not_put_off_the_alert_for_one_that_is_unread():
    letter = letter_of(reminder(), "text", (at("09:15"), False), at("09:10"))
    assert (letter.read_by, letter.alerted) == (at("09:15"), False)
