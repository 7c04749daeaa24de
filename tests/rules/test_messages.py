import pytest

from stipt.errors import StiptError
from stipt.rules.messages import check_template, encode, fill, make_key


def refusal(template):
    with pytest.raises(StiptError) as raised:
        check_template(template)
    return raised.value.message, raised.value.hint


def test_keys_never_change_as_ledgers_and_receivers_remember_them():
    assert make_key("r", "w_1", "expired", 1782943200000, "agent") == "r_5a1e775f3fb0b776578adec0"
    assert make_key("f", "給料日", None) == "f_37e19ef06ae09ac49232f356"


def test_parts_do_not_run_together_in_a_key():
    parts = [("ab", "c"), ("a", "bc"), ("abc",), ("abc", None), ("abc", "None"), ("abc", ""), (1,), ("1",)]
    assert len({make_key("f", *each) for each in parts}) == len(parts)


def test_a_key_can_be_made_of_text_that_is_not_valid_unicode():
    assert make_key("f", "cut \ud83d").isascii()


def test_the_first_unknown_placeholder_is_refused_with_the_nearest_name():
    template = "{app} {job} {label} {key} {scheduled_at} {date} {time} {{braces}} {lable}"
    assert refusal(template) == ("unknown placeholder {lable}", "did you mean `label`?")


def test_a_placeholder_that_is_like_no_other_gets_the_whole_list():
    hint = "use {app}, {job}, {label}, {key}, {scheduled_at}, {date}, {time}, and {{ or }} for a brace"
    assert refusal("{xyz}") == ("unknown placeholder {xyz}", hint)


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{job} and {job}", "report and report"),
        ("{{job}}", "{job}"),
        ("{{{job}}}", "{report}"),
        ('{"a": 1} {} {job.name}', '{"a": 1} {} {job.name}'),
    ],
)
def test_placeholders_are_filled_and_other_braces_are_text(template, text):
    assert fill(template, {"job": "report"}) == text


def test_braces_inside_a_value_stay_text():
    assert fill("{label}", {"label": "{job} {{", "job": "report"}) == "{job} {{"


def test_a_message_is_one_line_of_json_that_keeps_its_letters_and_its_order():
    assert encode({"text": "給料日\n", "data": None}) == '{"text": "給料日\\n", "data": null}'


def test_a_message_holds_nothing_that_a_database_would_refuse():
    assert encode({"text": "cut \ud83d\0"}) == '{"text": "cut \ufffd\\u0000"}'
