from stipt.rules.messages import encode, make_key


def test_keys_never_change_as_ledgers_and_receivers_remember_them():
    assert make_key("r", "w_1", "expired", 1782943200000, "agent") == "r_5a1e775f3fb0b776578adec0"
    assert make_key("f", "給料日", None) == "f_37e19ef06ae09ac49232f356"


def test_parts_do_not_run_together_in_a_key():
    parts = [("ab", "c"), ("a", "bc"), ("abc",), ("abc", None), ("abc", "None"), ("abc", ""), (1,), ("1",)]
    assert len({make_key("f", *each) for each in parts}) == len(parts)


def test_a_key_can_be_made_of_text_that_is_not_valid_unicode():
    assert make_key("f", "cut \ud83d").isascii()


def test_a_message_is_one_line_of_json_that_keeps_its_letters_and_its_order():
    assert encode({"text": "給料日\n", "data": None}) == '{"text": "給料日\\n", "data": null}'


def test_a_message_holds_nothing_that_a_database_would_refuse():
    assert encode({"text": "cut \ud83d\0"}) == '{"text": "cut \ufffd\\u0000"}'
