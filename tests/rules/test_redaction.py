import html
import json
import re
import shlex
from random import Random
from urllib.parse import quote, quote_plus

import pytest

from stipt.rules.redaction import Redactor, StreamRedactor, is_storable, printable, without_colour

SECRET = "hunter22"
redact = Redactor([SECRET])

AWKWARD = ["a/b+c=d", 'it\'s "a" <b> & c', "back\\slash\\\\es", "ab\tc\bd", "pä€s😀wörd", "!#$%*?"]
ESCAPINGS = {
    "as it is": str,
    "JSON": lambda text: json.dumps(text)[1:-1],
    "JSON in UTF-8": lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
    "JSON with escaped slashes": lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
    "JSON in JSON": lambda text: json.dumps(json.dumps(text)[1:-1])[1:-1],
    "JSON three times": lambda text: json.dumps(json.dumps(json.dumps(text)[1:-1])[1:-1])[1:-1],
    "Python text": lambda text: ascii(text)[1:-1],
    "Python bytes": lambda text: repr(text.encode())[2:-1],
    "URL": lambda text: quote(text, safe=""),
    "URL in a URL": lambda text: quote(quote(text, safe="")),
    "form": quote_plus,
    "HTML": html.escape,
    "XML": lambda text: html.escape(text).replace("&#x27;", "&apos;"),
    "HTML in ASCII": lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
    "Python's shell quoting": lambda text: shlex.quote(text).removeprefix("'").removesuffix("'"),
    "bash's shell quoting": lambda text: text.replace("'", "'\\''"),
}


@pytest.mark.parametrize("sign", ["\0", "\ud800", "\udfff"], ids=ascii)
def test_what_no_database_holds_is_replaced(sign):
    assert not is_storable(f"a{sign}b")
    assert printable(f"a{sign}b") == redact(f"a{sign}b") == "a\ufffdb"


def test_all_other_text_is_left_alone():
    text = "XX 給料日 😀\n\t\x01\ud7ff\ue000"
    assert is_storable(text) and printable(text) == Redactor()(text) == redact(text) == text


def test_a_secret_is_blanked_out_wherever_it_stands():
    assert redact("hunter22 or xhunter22x or hunter22") == "*** or x***x or ***"


def test_text_that_is_only_like_a_secret_is_left_alone():
    text = "hunter2 HUNTER22 abcd-ef abcd+e"
    assert Redactor([SECRET, "abcd.ef", "abcd+ef"])(text) == text


def test_a_backslash_in_a_secret_is_found_only_in_the_numbers_that_escaping_gives():
    found = [count for count in range(10) if Redactor(["ab\\cd"])("ab" + "\\" * count + "cd") == "***"]
    assert found == [1, 2, 4, 8]


def test_a_value_under_four_characters_is_no_secret():
    assert Redactor(["", "1", "off", "  on  ", "1234"])("1 off  on  1234") == "1 off  on  ***"


def test_a_secret_is_found_without_the_white_space_around_it():
    assert Redactor([" hunter22\n"])("Bearer hunter22.") == "Bearer ***."


def test_a_secret_of_several_lines_is_found_whole_or_line_by_line():
    key = Redactor(["first line\r\n\fsecond line"])
    assert key(json.dumps("first line\r\n\fsecond line")) == '"***"'
    assert key("> second line") == "> ***"


def test_a_secret_that_is_not_valid_unicode_is_found():
    assert Redactor(["pass\udcffword"])("(pass\udcffword)") == "(***)"


@pytest.mark.parametrize("escaping", ESCAPINGS)
def test_a_secret_is_found_however_it_was_escaped(escaping):
    for secret in AWKWARD:
        assert Redactor([secret])(f"({ESCAPINGS[escaping](secret)})") == "(***)"


@pytest.mark.parametrize(
    ("secrets", "text"),
    [
        (["abcdef", "defghi"], "abcdefghi"),
        (["abcdefghi", "cdef"], "abcdefghi"),
        (["abcd", "abcdef"], "abcdef"),
    ],
)
def test_secrets_that_overlap_leave_nothing_of_either(secrets, text):
    assert Redactor(secrets)(f"({text})") == "(***)"


def test_more_secrets_can_be_added_without_changing_the_original():
    text = "hunter22 swordfish"
    assert redact.plus(["swordfish"])(text) == "*** ***"
    assert redact.plus([SECRET])(text) == redact(text) == "*** swordfish"


def test_a_text_that_fits_is_not_marked_as_cut():
    assert redact.start("abcde", 5, "…") == redact.end("abcde", 5, "…") == "abcde"
    assert redact.start("abc", 5, "…") == redact.end("abc", 5, "…") == "abc"


def test_a_longer_text_keeps_its_start_or_its_end_and_is_marked():
    assert (redact.start("abcdef", 5, "…"), redact.end("abcdef", 5, "…")) == ("abcde…", "…bcdef")


def test_a_text_is_cut_by_its_bytes_and_never_inside_a_character():
    assert (redact.start("給料日", 7, "…"), redact.end("給料日", 7, "…")) == ("給料…", "…料日")


@pytest.mark.parametrize("inside", range(3, len(SECRET)))
def test_a_cut_through_a_secret_leaves_no_part_of_it(inside):
    assert redact.start("key=hunter22;", 4 + inside, "…") == "key=***…"
    assert redact.end("key=hunter22;", inside + 1, "…") == "…***;"


def test_a_secret_just_beyond_the_cut_leaves_no_trace():
    assert redact.start("hunter22 hunter22", 9, "…") == "*** …"
    assert redact.end("hunter22 hunter22", 9, "…") == "… ***"


def test_a_long_secret_is_recognised_far_beyond_a_cut_in_a_long_text():
    secret = "".join(map(str, range(1000)))
    text, long = f"{'a' * 200_000}{secret}{'b' * 200_000}", Redactor([secret])
    assert long.start(text, 200_010, "…") == f"{'a' * 200_000}***…"
    assert long.end(text, 200_010, "…") == f"…***{'b' * 200_000}"


def test_a_stretch_from_deep_in_a_long_text_ends_where_it_was_asked_to():
    assert redact.between(f"{'a' * 200_000}(hunter22) and more", 200_000, 200_010) == "(***)"


def test_a_line_is_short_and_has_no_breaks_and_no_secrets():
    assert redact.line(" refused:\n\thunter22  is wrong\n") == "refused: *** is wrong"
    assert Redactor(["open sesame"]).line("open\n\tsesame") == "***"
    assert redact.line("a" * 300) == "a" * 300
    assert redact.line("a" * 301) == "a" * 300 + "…"


@pytest.mark.parametrize("seed", range(30))
def test_a_stream_gives_no_secret_away_however_it_is_cut(seed):
    random, secret = Random(seed), "sé cret/1234"
    words = [secret, quote(secret), json.dumps(secret), "plain é", "\n", "\r", "x" * 700]
    text = "".join(random.choices(words, [3, 1, 1, 4, seed % 3, seed % 2, 1], k=60))
    redact, data, given = Redactor([secret]), text.encode(), []
    skipped = random.randrange(len(data)) * (seed % 5 == 0)
    stream, data = StreamRedactor(redact, in_the_middle=bool(skipped)), data[skipped:]
    while data:
        size = random.choice([1, 2, 7, 90, 900])
        given.append(stream.feed(data[:size]))
        data = data[size:]
    whole, streamed = (
        re.sub(r"\*+", "*", each) for each in (redact(text), "".join(given) + stream.feed(b"", last=True))
    )
    assert whole.endswith(streamed) if skipped else streamed == whole


def test_a_stream_holds_back_no_finished_line_and_with_no_secrets_nothing():
    assert StreamRedactor(Redactor(["hunter2"])).feed(b"one\ntwo\rhunt") == "one\ntwo\r"
    assert StreamRedactor(Redactor()).feed(b"working\0") == "working\ufffd"


def fed(stream, data, size=1):
    """All that a stream gives for data that comes `size` bytes at a time."""
    given = [stream.feed(data[at : at + size]) for at in range(0, len(data), size)]
    return "".join(given) + stream.feed(b"", last=True)


@pytest.mark.parametrize("end", ["\n", "\r"])
def test_a_stream_gives_all_of_its_finished_lines_at_once(end):
    assert StreamRedactor(redact).feed(f"one{end}two{end}hunt".encode()) == f"one{end}two{end}"


def test_a_stream_holds_back_enough_for_its_longest_secret():
    long = "".join(map(str, range(200)))
    assert set(fed(StreamRedactor(Redactor(["abcd", long])), long.encode())) == {"*"}


def test_a_stream_replaces_bytes_that_are_no_text_and_a_last_character_that_is_cut_short():
    assert fed(StreamRedactor(redact), b"a\xffb\xc3") == "a\ufffdb\ufffd"


@pytest.mark.parametrize("size", [1, 1000])
def test_a_stream_that_is_joined_in_the_middle_drops_the_rest_of_that_line_and_no_more(size):
    assert fed(StreamRedactor(redact, in_the_middle=True), b"ter22 was it\none\ntwo", size) == "one\ntwo"


@pytest.mark.parametrize("size", [1, 1000])
def test_of_a_long_line_it_drops_only_as_much_as_a_secret_may_take_up(size):
    line = b"x" * redact.reach + b"the rest"
    assert fed(StreamRedactor(redact, in_the_middle=True), line, size) == "the rest"


def test_colour_is_taken_out():
    assert without_colour("\x1b[1;31mred\x1b[0m \x1b]0;title\aok\x1b(B\x1b") == "red ok"
