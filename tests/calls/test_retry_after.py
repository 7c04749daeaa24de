import time

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from stipt.calls.retry_after import read_retry_after
from stipt.timeline.durations import LONGEST, SECOND
from tests.support.world import at

NOW = at("2027-11-06T08:48:37")


@pytest.fixture(params=["UTC0", "JST-9", "PST8"])
def host_zone(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    "value",
    ["60", "Sat, 06 Nov 2027 08:49:37 GMT", "Saturday, 06-Nov-27 08:49:37 GMT", "Sat Nov  6 08:49:37 2027"],
)
def test_seconds_and_each_form_of_date_mean_the_same_on_every_host(value, host_zone):
    assert read_retry_after(value, NOW) == 60 * SECOND


@pytest.mark.parametrize(
    ("value", "wait"),
    [
        ("9" * 20, LONGEST),
        ("9" * 5000, LONGEST),
        ("0" * 5000 + "7", 7 * SECOND),
        ("Fri, 31 Dec 9999 23:59:59 GMT", LONGEST),
        ("Sun, 06 Nov 1994 08:49:37 GMT", 0),
        *((value, None) for value in ("", "-5", "1.5", "1e9", "inf", "soon", "²", "٣٠", "\udcff")),
        (f"Sat, 06 Nov {'9' * 30} 08:49:37 GMT", None),
        ("Sat, 31 Nov 2027 08:49:37 GMT", None),
    ],
    ids=lambda value: ascii(value)[:32],
)
def test_an_odd_value_is_bounded_or_ignored(value, wait):
    assert read_retry_after(value, NOW) == wait


WORDS = [
    "Sat,",
    "Nov",
    "06",
    "06-Nov-27",
    "2027",
    "0001",
    "9999",
    "08:49:37",
    "1.2.3",
    "GMT",
    "-2359",
    ",",
    "-",
]


@given(st.text() | st.lists(st.sampled_from(WORDS) | st.integers().map(str), max_size=7).map(" ".join))
@example("Fri, 31 Dec 9999 23:59:59 -2359")
def test_no_value_raises_or_leaves_the_bounds(value):
    assert 0 <= (read_retry_after(value, NOW) or 0) <= LONGEST
