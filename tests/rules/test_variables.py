import json

from stipt.rules.messages import encode
from stipt.rules.variables import variables_of, waited_for


def test_a_command_gets_its_firings_dates_and_first_file():
    message = {
        "job": "load",
        "label": "a\0b",
        "scheduled_at": "2027-05-04T00:30:00+01:00",
        "previous_at": "2027-04-30T00:30:00+01:00",
        "waited_for": waited_for("w_1", ["/in/a", "/in/b"]),
    }
    assert message["waited_for"] == {"id": "w_1", "paths": ["/in/a", "/in/b"]}
    assert variables_of(message) == {
        "STIPT_JOB": "load",
        "STIPT_LABEL": "a\ufffdb",
        "STIPT_SCHEDULED_AT": "2027-05-04T00:30:00+01:00",
        "STIPT_DATE": "2027-05-04",
        "STIPT_PREVIOUS_AT": "2027-04-30T00:30:00+01:00",
        "STIPT_PREVIOUS_DATE": "2027-04-30",
        "STIPT_FILE": "/in/a",
    }


def test_what_a_message_lacks_is_empty():
    assert set(variables_of({"waited_for": waited_for("w_1", [])}).values()) == {""}
    assert set(variables_of({}).values()) == {""}


def test_a_name_that_is_not_utf_8_survives_the_message():
    message = json.loads(encode({"waited_for": waited_for("w_1", ["/in/100% caf\udce9", "/in/b"])}))
    assert variables_of(message)["STIPT_FILE"] == "/in/100% caf\udce9"
