from stipt.rules.deliveries.states import NEVER_TAKEN, OPEN, WENT_WRONG, State


def test_states_keep_the_names_that_are_stored_and_shown():
    assert list(State) == ["pending", "sending", "delivered", "failed", "expired", "skipped", "unknown"]


def test_every_ending_has_gone_wrong_unless_it_was_delivered_or_skipped_on_purpose():
    assert set(State) - set(OPEN) - set(WENT_WRONG) == {State.DELIVERED, State.SKIPPED}
    assert set(NEVER_TAKEN) == {State.SKIPPED, State.EXPIRED}
