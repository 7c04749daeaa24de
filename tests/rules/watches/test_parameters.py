import subprocess

import pytest

from stipt.errors import StiptError
from stipt.rules.watches.parameters import (
    check_values,
    fields_in,
    fill,
    names_in,
    variable,
    with_names,
    with_variables,
)

VALUE_HINT = "use up to 200 letters, digits, `_`, `-` and `.`, not starting with `-` or `.`"


def refusal(wanted, given):
    try:
        return check_values("export", wanted, given)
    except StiptError as error:
        return error.message, error.hint


def test_the_parameters_are_the_names_in_braces_in_any_template():
    assert names_in(["/jobs/{id}/{Part_2}", "{id} {_x}"]) == {"id", "Part_2", "_x"}


@pytest.mark.parametrize("text", ["${HOME}", "{{id}}", "{1}", "{}", "{a b}", '{"id": 1}', "{naïve}"])
def test_other_braces_are_no_parameters(text):
    assert names_in([text]) == set()


def test_filling_leaves_the_environment_alone_and_undoes_doubled_braces():
    assert fill("${HOME}/{id}/{{id}}/{{Id}}", {"id": "42"}.get) == "${HOME}/42/{id}/{Id}"


@pytest.mark.parametrize("value", ["7", "_", "run-42.csv", "給料", "a" * 200])
def test_a_plain_value_is_accepted(value):
    assert refusal({"id"}, {"id": value}) is None


@pytest.mark.parametrize("value", ["", "-rf", "..", "a/b", "a b", "a;b", "$a", "a\n", "a\0"])
def test_a_value_that_could_be_an_option_a_path_or_syntax_is_refused(value):
    message = f"{value!r} cannot be the value of the parameter `id`"
    assert refusal({"id"}, {"id": value}) == (message, VALUE_HINT)


def test_a_value_that_is_too_long_is_refused_and_not_quoted_in_full():
    message = f"'{'a' * 200}' cannot be the value of the parameter `id`"
    assert refusal({"id"}, {"id": "a" * 201}) == (message, VALUE_HINT)


@pytest.mark.parametrize(
    ("wanted", "hint"),
    [({"batch"}, "did you mean `batch`?"), (["id", "day"], "it takes day, id"), (set(), "it takes none")],
)
def test_an_unknown_parameter_is_refused_with_what_the_probe_takes(wanted, hint):
    assert refusal(wanted, {"bach": "1"}) == ("the probe `export` has no parameter 'bach'", hint)


def test_a_missing_parameter_is_named():
    message = "the probe `export` needs the parameter `day`"
    assert refusal(["id", "zone", "day"], {"id": "1"}) == (message, None)


def test_a_command_finds_a_parameter_in_a_variable_named_after_it():
    assert variable("id") == "STIPT_PARAM_id"


@pytest.mark.parametrize(
    ("word", "printed"),
    [
        ("a{id}b", "a%b"),
        ('"a {id} b"', "a % b"),
        ("'$a {id} b'", "$a % b"),
        ("\"it's {id}, isn't it\"", "it's %, isn't it"),
        (r'"\"{id}\""', '"%"'),
        (r"\'{id}\'", "'%'"),
        ('"a\\\n{id}"', "a%"),
        ("'{{id}}'", "{id}"),
    ],
)
def test_a_value_reaches_a_shell_as_one_word_of_text_however_its_place_is_quoted(word, printed):
    value = "two  words; $(echo run) * ' \""
    script = with_variables(f"printf '<%s>' {word}")
    output = subprocess.check_output(["/bin/sh", "-c", script], env={variable("id"): value}, text=True)
    assert output == f"<{printed.replace('%', value)}>"


@pytest.mark.parametrize(
    ("template", "fields", "named"),
    [
        ("{job}/{date}.csv", {"job", "date"}, "{job}/{date}.csv"),
        ("{date:%Y-%m}", {"date:%Y-%m"}, "{date_3a_25Y_2d_25m}"),
        ("{previous_date:%d日}", {"previous_date:%d日"}, "{previous_date_3a_25d_65e5}"),
        ("{{date}} ${HOME} {a: 1} {été} {né}", set(), "{{date}} ${HOME} {a: 1} {été} {né}"),
    ],
)
def test_each_placeholder_of_a_job_s_probe_becomes_a_parameter_with_a_plain_name(template, fields, named):
    assert (fields_in([template]), with_names(template)) == (fields, named)


@pytest.mark.parametrize("value", ["feature/login", "a..b/c", "v1.2", "a/" * 100])
def test_a_probe_s_own_pattern_allows_more(value):
    check_values("ci", ["branch"], {"branch": value}, {"branch": r"[\w./-]+"})


@pytest.mark.parametrize("value", ["a b", "main\n", "x" * 201])
def test_the_whole_value_must_match_the_pattern(value):
    with pytest.raises(StiptError) as refused:
        check_values("ci", ["branch"], {"branch": value}, {"branch": r"[\w./-]+"})
    assert refused.value.hint == r"use up to 200 characters that match [\w./-]+"


@pytest.mark.parametrize(
    "value", ["", "-rf", "/etc", "~root", "{HOME}", "../x", "a/../b", "a/.", "..", "${HOME}", "a$", "a\nb"]
)
def test_no_pattern_lets_a_value_become_an_option_leave_its_folder_or_read_the_environment(value):
    with pytest.raises(StiptError) as refused:
        check_values("ci", ["branch"], {"branch": value}, {"branch": "(?s).*"})
    assert refused.value.hint.startswith("no value is empty")
