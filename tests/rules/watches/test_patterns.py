import re
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from stipt.errors import StiptError
from stipt.rules.watches import patterns
from stipt.rules.watches.patterns import check_pattern, matches, occurs_in


def refusal(pattern):
    with pytest.raises(StiptError) as raised:
        check_pattern(pattern)
    return raised.value


def test_a_pattern_may_occur_on_any_line():
    assert occurs_in(r"^\d+ rows$", "starting\n12 rows\nbye")
    assert not occurs_in(r"^\d+ rows$", "over 12 rows")


@pytest.mark.parametrize(
    "pattern", ["x{e}", "x{e<=1}", r"x\{e}", "x{2}", "x{,2}e", "x{2,}", "[{]e", r"\N{DIGIT ONE}", "x\ny", "X"]
)
def test_a_pattern_means_what_it_means_to_python(pattern):
    for text in ("x{e}", "x{e<=1}", "xx", "xe", "\\e", "y", "1", "x\ny"):
        assert occurs_in(pattern, text) is bool(re.search(pattern, text)), text


@pytest.mark.parametrize("pattern", ["(", r"\p{L}", "a{99999999999999999999}", "(?au)a", "(" * 2000], ids=len)
def test_what_python_cannot_compile_is_refused_and_not_quoted_in_full(pattern):
    assert refusal(pattern).message.startswith(f"{pattern[:100]!r} is not a regular expression: ")


@pytest.mark.parametrize(
    "pattern",
    [
        "a{100001}",
        "(a{400}){400}",
        "((a{50}){50}){50,}",
        "a{60000}b{60000}",
        "(a|b)" * 30 + "c{99999}",
        "(a{400})(?#){400}",
        "(?x)(a{400}) {400}",
    ],
    ids=len,
)
def test_a_pattern_that_is_huge_when_its_counts_are_written_out_is_refused(pattern):
    error = refusal(pattern)
    assert error.message.startswith(f"{pattern[:100]!r} repeats too much")
    assert "+ or *" in error.hint


@pytest.mark.parametrize(
    ("allowed", "too_long"),
    [
        ("a{100}", "a{101}"),
        ("(ab){50}", "(ab){50}c"),
        ("(a{10}){10}", "(a{10}){10}c"),
        ("(a{99})b{1}", "(a{99})b{2}"),
        ("(a{98})b{0}c", "(a{99})b{0}c"),
        ("[()]{100}", "[()]{101}"),
        (r"\({100}", r"\({101}"),
        ("a{100,999999}", "a{101,999999}"),
    ],
)
def test_the_limit_is_on_the_characters_that_a_pattern_has_to_match(monkeypatch, allowed, too_long):
    monkeypatch.setattr(patterns, "LONGEST_UNROLLED", 100)
    assert check_pattern(allowed) == allowed
    assert "repeats too much" in refusal(too_long).message


def test_a_bracket_in_a_comment_closes_no_group():
    assert occurs_in("(?x) done  # at last :)", "done")


def test_a_search_that_would_never_end_lets_other_threads_run_and_is_broken_off():
    with ThreadPoolExecutor(1) as thread:
        search = thread.submit(occurs_in, "^(a|aa)+$", "a" * 100 + "!")
        for _ in range(10):
            assert not wait([search], timeout=0.002).done
        assert isinstance(search.exception(), TimeoutError)


def test_a_value_matches_only_as_a_whole():
    assert matches(r"v\d+", "v12")
    assert not any(matches(r"v\d+", value) for value in ("v12a", "av12", "v12\n"))


def test_a_value_that_would_take_for_ever_to_match_does_not_match():
    assert not matches("(a|aa)+$|a+!", "a" * 100 + "!")
