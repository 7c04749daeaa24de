import pytest

from stipt.rules.watches.states import Change
from stipt.rules.watches.steps import end
from tests.support.rules import at, watch


@pytest.mark.parametrize(
    ("known", "quoted"),
    [
        ({"answer": "yes", "observation": "12 rows", "note": "reading"}, " Answer: yes"),
        ({"observation": "12 rows", "note": "reading"}, " Last observation: 12 rows"),
        ({"note": "reading"}, " Last note: reading"),
        ({}, ""),
    ],
)
def test_an_ending_quotes_the_answer_or_else_the_last_observation_or_else_the_last_note(known, quoted):
    _, text = end(watch(**known), Change.WORK_FAILED, "it broke", at("21:00")).report
    assert text == f"Watch w_1 (import) failed: it broke.{quoted}"


def test_a_quote_that_is_cut_says_so_however_much_white_space_it_had():
    answer = "".join(f"\n        {number}," for number in range(100))
    _, text = end(watch(answer=answer), Change.WORK_FAILED, "it broke", at("21:00")).report
    assert text.endswith(" 50, 51, 52…")
