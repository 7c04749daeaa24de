from datetime import UTC, date, datetime, timedelta

import pytest

from stipt.config.jobs import FiringSettings, JobSettings
from stipt.config.settings import DestinationSettings, validate
from stipt.errors import StiptError

JOB = {"cron": "0 9 * * *", "tz": "UTC", "to": "feed"}


def test_one_name_stands_for_a_list_of_one():
    job = validate(
        JobSettings, {"kairos": "bizDay", "tz": "UTC", "to": "feed", "calendar": "holidays:NL"}, ""
    )
    assert (job.to, job.calendar) == (("feed",), ("holidays:NL",))


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (date(2026, 3, 1), date(2026, 3, 1)),
        ("2026-03-01", date(2026, 3, 1)),
        ("2026-03-01 00:00", datetime(2026, 3, 1)),
        ("2026-03-01T09:00Z", datetime(2026, 3, 1, 9, tzinfo=UTC)),
    ],
)
def test_a_start_is_a_date_or_an_instant_as_it_was_written(written, read):
    assert validate(FiringSettings, {"starts_at": written}, "").starts_at == read


@pytest.mark.parametrize("mode", ["python", "json"])
def test_dumped_settings_validate_to_the_same(mode):
    given = {
        "lookback": timedelta(minutes=90),
        "ends_at": "2027-01-01T09:00+01:00",
        "data": [date(2026, 1, 1)],
    }
    job = validate(JobSettings, JOB | given, "")
    assert validate(JobSettings, job.model_dump(mode=mode), "") == job


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"lookbak": "1h"}, r"(?s)^job `pay`: lookbak: unknown key.*did you mean `lookback`"),
        ({"lookback": 3600}, "lookback: 3600 is not a duration"),
        ({"timeout": "0s"}, "timeout: it must be longer than zero"),
        ({"overlap": "skipp"}, "did you mean `skip`"),
        ({"cron": None}, "no schedule"),
        ({"rrule": "FREQ=DAILY"}, "both `cron` and `rrule`"),
        ({"tz": None}, "no time zone"),
        ({"tz": None, "cron": None, "kairos": "everyDay"}, "no time zone"),
        ({"to": []}, "no destination"),
        ({"cwd": "/srv"}, "cwd: this key only goes with `run`"),
        ({"run": []}, "run: a command is"),
        ({"run": "true", "env": {"A=B": "c"}}, "environment variable"),
        ({"message": "{lable}"}, "message: .*lable"),
        ({"starts_at": "soon"}, "starts_at: 'soon' is not a date"),
        ({"starts_at": "2026-02-01", "ends_at": "2026-01-01"}, "ends_at: it is before"),
        ({"data": {"x": float("nan")}}, "data"),
        ({"data": object()}, "data"),
    ],
)
def test_a_faulty_job_gets_one_message_that_names_the_key(change, cause):
    with pytest.raises(StiptError, match=cause):
        validate(JobSettings, JOB | change, "job `pay`")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "no kind"),
        ({"file": "a", "run": "b"}, "both `file` and `run`"),
        ({"file": "a", "secret": "b"}, "secret: this key only goes with `webhook`"),
        ({"webhook": "example.com/hook"}, "starts with https://"),
        ({"webhook": "${URL}", "headers": {"X-Team": "a\r\nX-Other: b"}}, "HTTP header"),
        ({"python": "tasks.pay"}, "package.module:function"),
        ({"file": "a", "idempotent": "perhaps"}, "expected true or false"),
    ],
)
def test_a_faulty_destination_gets_one_message_that_names_the_key(settings, cause):
    with pytest.raises(StiptError, match=cause):
        validate(DestinationSettings, settings, "")
