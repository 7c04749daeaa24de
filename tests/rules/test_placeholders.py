from datetime import UTC, datetime

import pytest

from stipt.errors import StiptError
from stipt.rules.placeholders import Values, check_template, fill

VALUES = Values(
    "shop",
    "load",
    "{job}",
    "f_1",
    "2027-05-04T05:00:00+00:00",
    datetime(2027, 5, 4, 5, tzinfo=UTC),
    datetime(2027, 4, 30, 5, tzinfo=UTC),
)


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{app} {job} {key} {time} {scheduled_at}", "shop load f_1 05:00 2027-05-04T05:00:00+00:00"),
        ("{date} {previous_date}", "2027-05-04 2027-04-30"),
        ("{date:%Y%m%d_%H:%M} {previous_date:%a %-d %b}", "20270504_05:00 Fri 30 Apr"),
        ("{label}", "{job}"),
        ('{{{job}}} {"a": 1} {} {job.name}', '{load} {"a": 1} {} {job.name}'),
        ("{{job}} {a b} {job:%Y} {date:>9}", "{job} {a b} {job:%Y} {date:>9}"),
    ],
)
def test_placeholders_are_filled_in_once_and_other_braces_stay(template, text):
    check_template(template)
    assert fill(template, VALUES.text) == text


def test_a_first_point_has_no_previous_date():
    assert fill("[{previous_date}{previous_date:%Y}]", VALUES._replace(previous=None).text) == "[]"


@pytest.mark.parametrize(
    ("template", "message", "hint"),
    [
        ("{lable}", "unknown placeholder {lable}", "`label`"),
        ("{zzz}", "unknown placeholder {zzz}", "{previous_date}, {time}, and {{ or }} for a brace"),
        ("{date:%s}", "the format of {date:%s} has an unknown % code", "{date:%Y%m%d}"),
        ("{date:%9999Y}", "unknown % code", "strftime"),
    ],
)
def test_what_does_not_exist_or_depends_on_the_host_is_refused(template, message, hint):
    with pytest.raises(StiptError) as refusal:
        check_template(template)
    assert message in refusal.value.message and hint in refusal.value.hint
