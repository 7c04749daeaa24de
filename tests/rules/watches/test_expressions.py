import pytest

from stipt.errors import StiptError
from stipt.rules.watches import expressions
from stipt.rules.watches.expressions import check_expression, evaluate, holds


def refusal(expression):
    with pytest.raises(StiptError) as raised:
        check_expression(expression)
    return raised.value.message, raised.value.hint


@pytest.fixture
def few_steps(monkeypatch):
    monkeypatch.setattr(expressions, "MOST_STEPS", 1000)


def test_an_expression_gives_what_jmespath_does():
    value = {"jobs": [{"id": 1, "rows": 0}, {"id": 2, "rows": 9}]}
    assert evaluate("jobs[?rows > `0`].{id: id, both: [id, rows]}", value) == [{"id": 2, "both": [2, 9]}]


def test_zero_holds_and_false_null_and_empty_do_not():
    assert all(holds("@", value) for value in (True, 0, "no", [0], {"a": None}))
    assert not any(holds("@", value) for value in (False, None, "", [], {}))


@pytest.mark.usefixtures("few_steps")
def test_each_evaluation_has_the_whole_limit_and_no_more():
    for _ in range(3):
        assert evaluate("[*].id", [{"id": 1}] * 900) == [1] * 900
    with pytest.raises(TimeoutError):
        evaluate("[*].id", [{"id": 1}] * 1000)


@pytest.mark.usefixtures("few_steps")
@pytest.mark.parametrize("doubling", ["[@, @]", "{a: @, b: @}"])
def test_an_expression_cannot_double_a_value_again_and_again(doubling):
    with pytest.raises(TimeoutError):
        evaluate(" | ".join([doubling] * 12), 0)


@pytest.mark.usefixtures("few_steps")
@pytest.mark.parametrize("large", ["a" * 12_000, [0] * 700, [[0] * 700, [0]]], ids=["text", "list", "nested"])
def test_a_large_value_may_be_read_freely_but_repeating_it_costs_by_its_size(large):
    assert evaluate("@ | @ | [@]", large) == [large]
    with pytest.raises(TimeoutError):
        evaluate("[@, @]", large)


@pytest.mark.parametrize(
    "expression",
    [
        "state == 'done' && rows > `0`",
        "done == total",
        "\"job-state\" == 'done'",
        "'done' == \"job-state\"",
        "length(rows[1:]) > `0`",
        "not_null(a)",
        "not_null(a, b, c)",
        "a" * 1000,
    ],
    ids=lambda expression: expression[:30],
)
def test_a_good_expression_is_given_back(expression):
    assert check_expression(expression) == expression


def test_an_expression_has_at_most_a_thousand_characters():
    assert refusal("a" * 1001) == ("an expression is at most 1000 characters long", None)


@pytest.mark.parametrize("expression", ["rows > 0", "", "(" * 1000], ids=len)
def test_what_cannot_be_parsed_is_refused_with_an_example(expression):
    assert refusal(expression) == (
        f"{expression!r} is not a JMESPath expression",
        "text goes in single quotes and numbers in backticks: state == 'done' && rows > `0`",
    )


@pytest.mark.parametrize(
    ("expression", "quoted", "meant"),
    [
        ('state == "done"', '"done"', "state == 'done'"),
        ('"done" == job.state', '"done"', "'done' == job.state"),
        ('ok && jobs[?state != "完了"]', '"完了"', "ok && jobs[?state != '完了']"),
    ],
)
def test_text_in_double_quotes_is_refused_with_what_was_meant(expression, quoted, meant):
    assert refusal(expression) == (
        f"JMESPath reads {quoted} as the name of a field",
        f"text goes in single quotes: {meant}",
    )


@pytest.mark.parametrize("word", ["true", "false", "null"])
def test_a_bare_true_false_or_null_is_refused(word):
    assert refusal(f"done == {word}") == (
        f"JMESPath reads {word} as the name of a field",
        f"write it in backticks: `{word}`",
    )


def test_an_unknown_function_is_refused_with_the_nearest_name():
    expected = ("JMESPath has no function `lenght`", "did you mean `length`?")
    assert refusal("lenght(rows)") == expected


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("length(a, b)", "`length` takes 1 argument(s), not 2"),
        ("contains(a)", "`contains` takes 2 argument(s), not 1"),
        ("not_null()", "`not_null` takes 1 argument(s), not 0"),
    ],
)
def test_a_function_with_the_wrong_number_of_arguments_is_refused(expression, message):
    assert refusal(expression) == (message, None)


def test_a_filter_over_the_largest_observation_is_within_the_limit():
    rows = [{"state": "done"}] * (2**20 // len('{"state":"done"},'))
    assert not holds("[?state != 'done']", rows)
